#include "harness.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch, *last_out, *last_err;
static json_t *last_json;

int enter_scratch(void **state) {
    (void)state;
    g_free(scratch);
    scratch = g_dir_make_tmp("neap-report-XXXXXX", NULL);
    g_unsetenv("DEBUGINFOD_URLS");
    g_setenv("G_DEBUG", "fatal-criticals", TRUE);
    return scratch && g_setenv("XDG_CACHE_HOME", scratch, TRUE) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int leave_scratch(void **state) {
    (void)state;
    return nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

outcome run_program(const char *const *argv) {
    g_clear_pointer(&last_out, g_free);
    g_clear_pointer(&last_err, g_free);
    int status = 0;
    require(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &last_out, &last_err,
                         &status, NULL));
    if (!WIFEXITED(status))
        fail_msg("%s ended by signal %d: %s", argv[0], WTERMSIG(status), last_err);
    assert_lacks(last_err, "Sanitizer"); // whose exit status is also that of a broken budget
    return (outcome){WEXITSTATUS(status), last_out, last_err};
}

outcome shell(const char *line) {
    return run_program((const char *const[]){"sh", "-c", line, NEAP_COMMAND, NULL});
}

json_t *json_of(outcome run) {
    if (run.status != 0)
        fail_msg("exit status %d: %s", run.status, run.err);
    json_error_t error;
    json_decref(last_json);
    last_json = json_loads(run.out, JSON_REJECT_DUPLICATES, &error);
    if (!last_json)
        fail_msg("no JSON: %s", error.text);
    return last_json;
}

json_t *at(json_t *root, const char *path) {
    g_auto(GStrv) steps = g_strsplit(path, ".", 0);
    for (char **step = steps; *step; step++)
        root = json_is_array(root) ? json_array_get(root, strtoul(*step, NULL, 10))
                                   : json_object_get(root, *step);
    if (!root)
        fail_msg("the JSON has no %s", path);
    return root;
}

const char *text_at(json_t *root, const char *path) {
    const char *text = json_string_value(at(root, path));
    return text ? text : "(null)";
}

json_t *site_in(json_t *report, const char *function) {
    json_t *sites = at(report, "sites");
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const char *name = text_at(json_array_get(sites, i), "function");
        if (strcmp(name, function) == 0)
            return json_array_get(sites, i);
        g_string_append_printf(names, " %s", name);
    }
    fail_msg("no site is in %s; they are in%s", function, names->str);
    return NULL;
}

char *read_file(const char *path) {
    char *text = NULL;
    require(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

void write_file(const char *path, const char *text) {
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

bool has(const char *text, const char *part, bool expected) {
    bool is_there = strstr(text, part) != NULL;
    if (is_there != expected)
        fprintf(stderr, "\"%s\" is %s:\n%.2000s\n", part, is_there ? "in" : "not in", text);
    return is_there == expected;
}

void assert_refused(outcome run, const char *reason) {
    assert_has(run.err, reason);
    assert_string_equal(run.out, "");
    assert_int_equal(run.status, 2);
}
