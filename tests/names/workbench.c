#include "workbench.h"

#include <string.h>

int enter_workbench(void **state) {
    int failure = enter_scratch(state);
    g_unsetenv("DEBUGINFOD_URLS");
    g_setenv("PROGRAMS", TEST_FOLDER "/programs", TRUE);
    return failure ? failure : shell("cp \"$PROGRAMS\"/* .").status;
}

void must(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    outcome run = shell(line);
    if (run.status != 0)
        fail_msg("%s: %s", line, run.err);
}

void record_game(const char *arguments) {
    must("\"$0\" record -o game.neap --frame-function sched_yield -- ./game %s", arguments);
}

void forget_names(void) {
    must("rm -rf neap");
}

void assert_site(json_t *report, const char *function, const char *file) {
    const char *scope = strrchr(function, ':');
    g_autofree char *source = read_file(file),
                    *mark = g_strconcat("at: ", scope ? scope + 1 : function, NULL);
    const char *end = strstr(source, mark);
    require(end);
    unsigned line = 1;
    for (const char *c = source; c < end; c++)
        line += *c == '\n';
    json_t *site = site_in(report, function);
    assert_true(g_str_has_suffix(text_at(site, "file"), file));
    assert_number(site, "line", line);
}

const char *notes_of(json_t *report) {
    static char *text;
    free(text);
    return text = json_dumps(at(report, "notes"), 0);
}
