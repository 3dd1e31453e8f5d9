#include "check/verdict.h"

#include "common/command.h"
#include "common/terminal.h"

int put_verdict(bool is_over) {
    printf("%s%s%s  ", style(stdout, is_over ? STYLE_RED : STYLE_GREEN), is_over ? "OVER" : "ok  ",
           style(stdout, STYLE_PLAIN));
    return is_over ? EXIT_OVER_BUDGET : 0;
}
