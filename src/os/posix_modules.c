// The modules of tracing.h: ELF files on Linux and the BSDs, and Mach-O files on macOS.
#include "tracing.h"
#include "unwinding.h"

#if defined(NEAP_OS_POSIX) && defined(__APPLE__)
#include <mach-o/dyld.h>
#include <mach-o/loader.h>
#include <stdio.h>
#include <string.h>

static void read_load_commands(const struct mach_header *header, os_module *found) {
    const unsigned char *at = (const unsigned char *)header + sizeof(struct mach_header_64);
    for (uint32_t i = 0; i < header->ncmds; i++) {
        const struct load_command *command = (const void *)at;
        const struct segment_command_64 *segment = (const void *)at;
        const struct uuid_command *identity = (const void *)at;
        if (command->cmd == LC_SEGMENT_64 && strcmp(segment->segname, SEG_TEXT) == 0) {
            found->start = found->bias + (uintptr_t)segment->vmaddr;
            found->end = found->start + (uintptr_t)segment->vmsize;
        } else if (command->cmd == LC_UUID) {
            found->build_id_size = sizeof identity->uuid;
            memcpy(found->build_id, identity->uuid, sizeof identity->uuid);
        }
        at += command->cmdsize;
    }
}

bool neap_os_find_module(uintptr_t address, os_module *found) {
    const struct mach_header *header;
    for (uint32_t i = 0; (header = _dyld_get_image_header(i)) != NULL; i++) {
        *found = (os_module){.bias = (uintptr_t)_dyld_get_image_vmaddr_slide(i)};
        read_load_commands(header, found);
        if (address ? address - found->start < found->end - found->start : header->filetype == MH_EXECUTE) {
            const char *path = _dyld_get_image_name(i);
            (void)snprintf(found->path, sizeof found->path, "%s", path ? path : "");
            return true;
        }
    }
    return false;
}

static uint64_t removed_images;

static void count_removed_image(const struct mach_header *header, intptr_t slide) {
    (void)header, (void)slide;
    __atomic_fetch_add(&removed_images, 1, __ATOMIC_RELAXED);
}

// The loader has no way to take a listener off.
void neap_os_count_unloads(bool is_on) {
    static bool is_listening;
    if (is_on && !is_listening)
        _dyld_register_func_for_remove_image(count_removed_image);
    is_listening |= is_on;
}

uint64_t neap_os_unloads(void) {
    return __atomic_load_n(&removed_images, __ATOMIC_RELAXED);
}

#elif defined(NEAP_OS_POSIX)
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#if NEAP_HAS_OWN_UNWINDER
#include <sys/syscall.h>
extern long syscall(long, ...); // NOLINT(readability-redundant-declaration): a unity build may hide it
#endif

#if UINTPTR_MAX > UINT32_MAX
typedef Elf64_Phdr elf_segment;
#else
typedef Elf32_Phdr elf_segment;
#endif

// struct dl_phdr_info and dl_iterate_phdr, which glibc declares only with _GNU_SOURCE.
typedef struct {
    uintptr_t bias;
    const char *name;
    const elf_segment *segments;
    uint16_t segment_count;
    unsigned long long loads, unloads;
} elf_object;
typedef int elf_object_visitor(const elf_object *object, size_t size, void *user);
extern int neap_os_visit_objects(elf_object_visitor *visit, void *user) __asm__("dl_iterate_phdr");
extern ssize_t readlink(const char *, char *, size_t); // NOLINT(readability-redundant-declaration): likewise

static void read_build_id(const unsigned char *notes, const elf_segment *segment, os_module *found) {
    enum { BUILD_ID_NOTE = 3 };
    size_t slack = segment->p_align == 8 ? 7 : 3;
    Elf32_Nhdr note; // the same in both classes
    for (size_t at = 0; at + sizeof note <= segment->p_filesz;) {
        memcpy(&note, notes + at, sizeof note);
        size_t value = (at + sizeof note + note.n_namesz + slack) & ~slack;
        if (value + note.n_descsz > segment->p_filesz)
            return;
        if (note.n_type == BUILD_ID_NOTE && note.n_namesz == 4 && note.n_descsz <= sizeof found->build_id &&
            memcmp(notes + at + sizeof note, "GNU", 4) == 0) {
            found->build_id_size = note.n_descsz;
            memcpy(found->build_id, notes + value, note.n_descsz);
        }
        at = (value + note.n_descsz + slack) & ~slack;
    }
}

// The loader knows a library by the name that it was asked for, and the executable often by none.
static void find_module_path(const char *name, bool is_executable, os_module *found) {
    char *path = found->path;
    if (is_executable && readlink("/proc/self/exe", path, sizeof found->path - 1) > 0)
        return;
    bool is_relative = name[0] != '/' && strchr(name, '/') && getcwd(path, sizeof found->path - 1);
    size_t length = is_relative ? strlen(path) : 0;
    (void)snprintf(path + length, sizeof found->path - length, "%s%s", is_relative ? "/" : "", name);
}

typedef struct {
    uintptr_t address;
    unsigned visited;
    os_module *found; // or NULL
    const void *unwind_index;
} module_search;

static int take_if_sought(const elf_object *object, size_t size, void *user) {
    (void)size;
    module_search *search = user;
    bool is_executable = search->visited++ == 0;
    const elf_segment *last = object->segments + object->segment_count;
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (const elf_segment *segment = object->segments; segment < last; segment++) {
        uintptr_t from = object->bias + segment->p_vaddr, to = from + segment->p_memsz;
        start = segment->p_type == PT_LOAD && from < start ? from : start;
        end = segment->p_type == PT_LOAD && to > end ? to : end;
    }
    if (search->address != 0 && (search->address < start || search->address >= end))
        return 0;

    os_module *found = search->found;
    if (found) {
        *found = (os_module){.start = start, .end = end, .bias = object->bias};
        find_module_path(object->name ? object->name : "", is_executable, found);
    }
    for (const elf_segment *segment = object->segments; segment < last; segment++) {
        const unsigned char *bytes = (const unsigned char *)(object->bias + segment->p_vaddr);
        if (segment->p_type == PT_NOTE && found)
            read_build_id(bytes, segment, found);
        else if (segment->p_type == PT_GNU_EH_FRAME)
            search->unwind_index = bytes;
    }
    return 1;
}

bool neap_os_find_module(uintptr_t address, os_module *found) {
    int kept = errno;
    bool is_found =
        neap_os_visit_objects(take_if_sought, &(module_search){.address = address, .found = found}) != 0;
    errno = kept;
    return is_found;
}

#if NEAP_HAS_OWN_UNWINDER
const void *neap_os_unwind_index(uintptr_t address) {
    module_search search = {.address = address};
    if (address != 0)
        (void)neap_os_visit_objects(take_if_sought, &search);
    return search.unwind_index;
}

// The kernel copies the signal set in before it finds that `how` is invalid, and changes nothing.
bool neap_os_is_readable(uintptr_t address) {
    int kept = errno;
    bool is_readable =
        syscall(SYS_rt_sigprocmask, -1L, address, NULL, sizeof(uint64_t)) != 0 && errno == EINVAL;
    errno = kept;
    return is_readable;
}
#endif

void neap_os_count_unloads(bool is_on) {
    (void)is_on;
}

static int take_unloads(const elf_object *object, size_t size, void *unloads) {
    *(uint64_t *)unloads = size >= sizeof *object ? object->unloads : 0;
    return 1;
}

uint64_t neap_os_unloads(void) {
    uint64_t unloads = 0;
    (void)neap_os_visit_objects(take_unloads, &unloads);
    return unloads;
}
#endif
