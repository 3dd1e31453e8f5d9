#include "analysis/pass.h"

#include "common/terminal.h"
#include "symbols/names.h"

#include <sys/stat.h>
#include <unistd.h>

enum { PROGRESS_WIDTH = 40 };

static bool is_progress_shown;

void progress_show(const char *title, double share) {
    if (!isatty(STDERR_FILENO))
        return;
    fprintf(stderr, "\r%3d%% %-*s", (int)(100 * share), PROGRESS_WIDTH - 5, title);
    is_progress_shown = true;
}

void progress_clear(void) {
    if (is_progress_shown)
        fprintf(stderr, "\r%*s\r", PROGRESS_WIDTH, "");
    is_progress_shown = false;
}

bool pass_begin(trace_pass *pass, const char *path, const trace_choice *choice, const char *title) {
    *pass = (trace_pass){.title = title};
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
        complain("%s is a pipe or a device. A trace is read twice: save it to a file first.",
                 intern_printable(path));
        return false;
    }
    pass->reader = trace_open(path, &pass->error);
    if (pass->reader)
        trace_choose(pass->reader, choice);
    return pass->reader || pass_end(pass);
}

bool pass_end(trace_pass *pass) {
    progress_clear();
    g_clear_pointer(&pass->reader, trace_close);
    if (!pass->error)
        return true;
    complain("%s", intern_printable(pass->error->message));
    g_clear_error(&pass->error);
    return false;
}
