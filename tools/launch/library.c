#include "library.h"

#include "common/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

char *library_find(const char *what, const char *path_from_command, bool will_exec) {
    g_autofree char *command = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(command ? command : "");
    g_autofree char *path = g_canonicalize_filename(path_from_command, command ? folder : NULL);
    int descriptor = open(path, will_exec ? O_RDONLY : O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        const char *cause = g_strerror(errno);
        g_autofree char *name = printable(path);
        complain("cannot find %s %s: %s", what, name, cause);
        return NULL;
    }
    // LD_PRELOAD has no way to quote its separators, or the start of a $TOKEN. The descriptor stays open.
    if (strpbrk(path, " :$"))
        return g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
    close(descriptor);
    return g_steal_pointer(&path);
}

void prepend_to_variable(const char *variable, const char *item) {
    const char *old = g_getenv(variable);
    g_autofree char *list = g_strconcat(item, old && *old ? ":" : NULL, old, NULL);
    g_setenv(variable, list, TRUE);
}
