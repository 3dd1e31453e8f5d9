#include "resident.h"

#include "preload/linux/board.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

int resident_open(int32_t pid) {
    g_autofree char *own_pid = g_file_read_link("/proc/self", NULL);
    if (!own_pid || g_ascii_strtoll(own_pid, NULL, 10) != getpid()) // the /proc of another pid namespace
        return -1;
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid);
    return open(path, O_RDONLY | O_CLOEXEC);
}

uint64_t resident_bytes(int descriptor) {
    char text[64] = {0};
    const char *second = pread(descriptor, text, sizeof text - 1, 0) > 0 ? strchr(text, ' ') : NULL;
    uint64_t bytes = second ? g_ascii_strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
    return bytes - MIN(bytes, sizeof(channel) + STATE_BYTES);
}
