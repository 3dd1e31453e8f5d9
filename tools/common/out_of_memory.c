// Each library gives up in its own way: GLib logs a fatal error or aborts, libdw exits with 1, which would
// read as a broken budget, and Jansson drops values without a word.
#include "common/out_of_memory.h"

#include "common/command.h"

#include <errno.h>
#include <glib.h>
#include <jansson.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_running;

static void give_up(void) {
    static const char message[] = "neap: out of memory. Use a machine with more, or a shorter recording.\n";
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    quick_exit(EXIT_UNUSABLE);
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *data) {
    if (strstr(message, "allocat") || strstr(message, "overflow"))
        give_up();
    g_log_default_handler(domain, level, message, data);
}

static void on_exit_or_abort(void) {
    if (is_running && errno == ENOMEM)
        give_up();
}

static void on_abort(int number) {
    on_exit_or_abort();
    raise(number);
}

int run_with_memory_guard(int (*run)(int argc, char **argv), int argc, char **argv) {
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION, on_glib_error,
                      NULL);
    json_set_alloc_funcs(g_malloc, g_free);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort, .sa_flags = (int)SA_RESETHAND}, NULL);
    atexit(on_exit_or_abort);
    is_running = true;
    int status = run(argc, argv);
    is_running = false;
    return status;
}
