// A build system replaces a library by a new file, and a descriptor keeps the old one. But a game may also
// copy each build over the same file, so a library that has names to lose is copied, away from the
// recording's thread.
#include "analysis/keep_names.h"

#include "analysis/calls.h"
#include "analysis/pass.h"
#include "symbols/elf_file.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILES = 256, MAX_COPIED_BYTES = 512 << 20 };

typedef struct {
    int original, copy; // descriptors; the copy is -1 if there is none
    off_t size;
    pthread_t copier;
} held_file;

static held_file held[MAX_FILES];
static unsigned held_count;
static off_t copied_bytes;

static bool has_symbols(int descriptor) {
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    bool has_table = elf_find_section(elf, ".symtab") != NULL;
    elf_end(elf);
    return has_table;
}

static void *copy_file(void *argument) {
    const held_file *file = argument;
    for (off_t at = 0;
         at < file->size && sendfile(file->copy, file->original, &at, (size_t)(file->size - at)) > 0;)
        continue;
    return NULL;
}

// The thread takes no signals: they are the recorder's to pass on.
static void start_copy(held_file *file) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    file->copy = memfd_create("neap-module", MFD_CLOEXEC);
    if (file->copy >= 0 && pthread_create(&file->copier, NULL, copy_file, file) != 0) {
        close(file->copy);
        file->copy = -1;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    copied_bytes += file->size;
}

void keep_module(const char *path, bool is_executable) {
    struct stat status;
    if (held_count == MAX_FILES || is_system_module(path) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return;
    held_file *file = &held[held_count];
    *file = (held_file){.original = open(path, O_RDONLY | O_CLOEXEC), .copy = -1, .size = status.st_size};
    if (file->original < 0)
        return;
    held_count++;
    // Linux lets no one write to a running executable.
    if (!is_executable && file->size <= MAX_COPIED_BYTES - copied_bytes && has_symbols(file->original))
        start_copy(file);
}

static bool is_users_own(const trace_reader *reader, uint32_t module) {
    return module < trace_get_info(reader)->module_count &&
           !is_system_module(trace_get_module(reader, module).path);
}

static void name_places(const char *path, const GPtrArray *files) {
    g_autoptr(trace_reader) reader =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? trace_open(path, NULL) : NULL;
    if (!reader)
        return;
    trace_pass pass = {.reader = reader, .title = "Keeping the names"};
    for (trace_event event; pass_next(&pass, &event);)
        continue;
    g_clear_error(&pass.error);

    call_namer *namer = call_namer_new(reader, NULL, files, path, false);
    for (uint32_t i = 0; i < trace_get_info(reader)->stack_count; i++) {
        trace_stack stack = trace_get_stack(reader, i);
        for (uint32_t depth = 0; depth < stack.depth; depth++)
            if (is_users_own(reader, stack.places[depth].module))
                call_namer_name(namer, stack.places[depth]);
    }
    call_namer_free(namer);
    progress_clear();
}

void keep_names(const char *path) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (held_file *file = held; file < held + held_count; file++) {
        if (file->copy >= 0) {
            pthread_join(file->copier, NULL);
            g_ptr_array_add(files, g_strdup_printf("/proc/self/fd/%d", file->copy));
        }
        g_ptr_array_add(files, g_strdup_printf("/proc/self/fd/%d", file->original));
    }
    if (held_count > 0)
        name_places(path, files);
    for (; held_count > 0; held_count--) {
        close(held[held_count - 1].original);
        if (held[held_count - 1].copy >= 0)
            close(held[held_count - 1].copy);
    }
}
