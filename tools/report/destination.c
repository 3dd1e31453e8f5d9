#include "report/destination.h"

#include "common/terminal.h"
#include "symbols/names.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *draft; // NULL if the file is written in place; lasts as long as the signal handlers

static void remove_draft(void) {
    unlink(draft);
}

static void on_signal(int number) {
    remove_draft();
    raise(number);
}

static void remove_draft_on_signals(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND}, old;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
}

// -1 for what a rename should not replace: a link, a device, a pipe or a read-only file.
static int open_draft(const char *path) {
    struct stat old;
    bool exists = lstat(path, &old) == 0;
    if (exists && (!S_ISREG(old.st_mode) || access(path, W_OK) != 0))
        return -1;
    g_autofree char *name = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(name, O_WRONLY, 0666);
    if (descriptor < 0)
        return -1;
    draft = g_steal_pointer(&name);
    remove_draft_on_signals();
    at_quick_exit(remove_draft);
    if (exists)
        fchmod(descriptor, old.st_mode);
    return descriptor;
}

static bool is_binary(const char *path) {
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    char head[1024];
    size_t size = fread(head, 1, sizeof head, file);
    fclose(file);
    return memchr(head, 0, size) != NULL;
}

static void complain_of_errno(const char *path) {
    const char *reason = g_strerror(errno);
    complain("cannot write %s: %s", intern_printable(path), reason);
}

FILE *destination_open(const char *path) {
    if (is_binary(path)) {
        complain("%s is a trace or another binary file, and would be lost. Name another file to write.",
                 intern_printable(path));
        return NULL;
    }
    int descriptor = open_draft(path);
    FILE *out = descriptor >= 0 ? fdopen(descriptor, "w") : fopen(path, "w");
    if (!out)
        complain_of_errno(path);
    return out;
}

bool destination_close(FILE *out, const char *path, bool is_whole) {
    bool has_failed = ferror(out);
    if (fclose(out) != 0 || has_failed || (is_whole && draft && rename(draft, path) != 0)) {
        complain_of_errno(path);
        is_whole = false;
    }
    if (!is_whole && draft)
        unlink(draft);
    return is_whole;
}
