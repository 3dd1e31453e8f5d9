// Each library gives up in its own way: GLib logs a fatal error or aborts, libdw exits with 1, which would
// read as a broken budget, Jansson drops values without a word, and some follow the null pointer.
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

void give_up_if_out_of_memory(void) {
    if (is_running && errno == ENOMEM)
        give_up();
}

static void on_crash(int number) {
    give_up_if_out_of_memory();
    raise(number);
}

// A sanitizer's handler stays. Ours has a stack of its own, because GLib recurses without end when it cannot
// allocate its message.
static void catch_crash(int number) {
    static char stack[1 << 16];
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND | SA_ONSTACK}, old;
    if (sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL) {
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
        sigaction(number, &action, NULL);
    }
}

int run_with_memory_guard(int (*run)(int argc, char **argv), int argc, char **argv) {
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION, on_glib_error,
                      NULL);
    json_set_alloc_funcs(g_malloc, g_free);
    catch_crash(SIGABRT);
    catch_crash(SIGSEGV);
    atexit(give_up_if_out_of_memory);
    is_running = true;
    int status = run(argc, argv);
    is_running = false;
    return status;
}
