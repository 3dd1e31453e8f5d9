#include "descendants.h"

#include "clock.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// The fields of /proc/PID/stat, counted from the one after the name.
enum { STATE = 0, PARENT = 1, START_TICKS = 19 };

typedef struct {
    candidate process;
    int32_t parent;
} entry;

// /proc counts from the boot, on a clock that runs on while the machine sleeps.
static uint64_t from_boot_ticks(uint64_t ticks) {
    struct timespec since_boot;
    clock_gettime(CLOCK_BOOTTIME, &since_boot);
    uint64_t ahead = (uint64_t)since_boot.tv_sec * 1000000000 + (uint64_t)since_boot.tv_nsec - monotonic_ns();
    return (ticks + 1) * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK)) - ahead;
}

// False for what is no process, or one that has ended. A name may hold spaces and parentheses.
static bool read_entry(const char *pid, entry *read) {
    g_autofree char *path = g_strdup_printf("/proc/%s/stat", pid), *line = NULL;
    if (!g_ascii_isdigit(*pid) || !g_file_get_contents(path, &line, NULL, NULL))
        return false;
    char *name = strchr(line, '('), *name_end = strrchr(line, ')');
    if (!name || !name_end || !name_end[1])
        return false;
    *name_end = '\0';
    g_auto(GStrv) fields = g_strsplit(name_end + 2, " ", START_TICKS + 2);
    if (g_strv_length(fields) <= START_TICKS || *fields[STATE] == 'Z')
        return false;
    *read = (entry){{.pid = (int32_t)strtol(pid, NULL, 10),
                     .start_ns = from_boot_ticks(strtoull(fields[START_TICKS], NULL, 10)),
                     .name = g_intern_string(name + 1)},
                    (int32_t)strtol(fields[PARENT], NULL, 10)};
    return true;
}

// Each entry is taken once, so pids that were reused during the listing cannot make a loop.
static void move_children(GArray *rest, int32_t parent, GArray *found) {
    for (unsigned i = rest->len; i-- > 0;)
        if (g_array_index(rest, entry, i).parent == parent) {
            g_array_append_val(found, g_array_index(rest, entry, i).process);
            g_array_remove_index_fast(rest, i);
        }
}

// The recorder is a subreaper, so orphans stay below it.
GArray *list_descendants(void) {
    g_autoptr(GArray) rest = g_array_new(FALSE, FALSE, sizeof(entry));
    g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        entry next;
        if (read_entry(name, &next))
            g_array_append_val(rest, next);
    }
    GArray *found = g_array_new(FALSE, FALSE, sizeof(candidate));
    move_children(rest, getpid(), found);
    for (unsigned i = 0; i < found->len; i++)
        move_children(rest, g_array_index(found, candidate, i).pid, found);
    return found;
}
