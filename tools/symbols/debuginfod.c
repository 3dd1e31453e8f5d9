#include "symbols/debuginfod.h"

#include "common/terminal.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

// libdebuginfod gives up on a server that sends less than 100 KiB in DEBUGINFOD_TIMEOUT seconds, but not on
// one that never takes the connection. That one is given up here, a little later.
enum { LEAST_BYTES = 100 << 10, LATER_SECONDS = 3 };
#define USUAL_TIMEOUT "5"

typedef int progress_function(void *client, long done, long total);

static struct {
    bool was_started, has_told, has_stalled;
    void *client; // kept, with its connections, until the process ends
    int (*find)(void *client, const char *build_id, int size, char **path);
    gint64 patience;      // 0 for no limit; all times are in microseconds
    gint64 waited, began; // in the earlier requests; the present one's start
    gint64 progress_time; // when it had brought `progress` bytes
    long progress;
} servers;

static int watch(void *client, long done, long total) {
    (void)client, (void)total;
    gint64 now = g_get_monotonic_time();
    if (!servers.has_told && servers.waited + now - servers.began >= G_USEC_PER_SEC) {
        g_autofree char *urls = printable(g_getenv("DEBUGINFOD_URLS"));
        complain("waiting for debug information from %s. Unset DEBUGINFOD_URLS to go without.", urls);
        servers.has_told = true;
    }
    if (done - servers.progress >= LEAST_BYTES) {
        servers.progress = done;
        servers.progress_time = now;
    }
    servers.has_stalled |= servers.patience && now - servers.progress_time > servers.patience;
    return servers.has_stalled;
}

// The library is loaded on demand, as libdw and gdb do it: with curl behind it, it would slow every start.
static void start(void) {
    servers.was_started = true;
    const char *urls = g_getenv("DEBUGINFOD_URLS");
    void *library = urls && *urls ? dlopen("libdebuginfod.so.1", RTLD_NOW) : NULL;
    if (!library)
        return;
    g_setenv("DEBUGINFOD_TIMEOUT", USUAL_TIMEOUT, FALSE);
    g_setenv("DEBUGINFOD_RETRY_LIMIT", "0", FALSE);
    gint64 seconds = MIN(g_ascii_strtoll(g_getenv("DEBUGINFOD_TIMEOUT"), NULL, 10), G_MAXINT);
    servers.patience = seconds > 0 ? (seconds + LATER_SECONDS) * G_USEC_PER_SEC : 0;

    void *(*begin)(void);
    void (*set_progress)(void *client, progress_function *);
    *(void **)&begin = dlsym(library, "debuginfod_begin");
    *(void **)&set_progress = dlsym(library, "debuginfod_set_progressfn");
    *(void **)&servers.find = dlsym(library, "debuginfod_find_debuginfo");
    servers.client = begin();
    if (servers.client)
        set_progress(servers.client, watch);
}

char *debuginfod_fetch(const char *build_id) {
    if (!servers.was_started)
        start();
    if (!servers.client || servers.has_stalled || build_id[strspn(build_id, "0123456789abcdef")])
        return NULL;
    servers.began = servers.progress_time = g_get_monotonic_time();
    servers.progress = 0;
    char *path = NULL;
    int descriptor = servers.find(servers.client, build_id, 0, &path);
    servers.waited += g_get_monotonic_time() - servers.began;
    servers.has_stalled |= descriptor == -ETIME;
    if (descriptor < 0)
        return NULL;
    close(descriptor);
    return path;
}

bool debuginfod_has_stalled(void) {
    return servers.has_stalled;
}
