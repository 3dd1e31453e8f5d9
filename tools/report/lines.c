#include "report/lines.h"

#include "analysis/words.h"
#include "common/terminal.h"

void put_title_line(const profile *run, FILE *out) {
    fprintf(out, "%s%s%s: %s", style(out, STYLE_BOLD), run->command, style(out, STYLE_PLAIN),
            AS_COUNT_OF(profile_played_frames(run), "frame"));
    if ((run->options.has_first || run->options.has_last) && run->summary.frames > 0)
        fprintf(out, ", of which %u to %u", run->startup_frames, run->frames->len - 1);
    fputc('\n', out);
}

void put_heading(FILE *out, const char *title, const char *detail) {
    fprintf(out, "\n%s%s%s%s\n", style(out, STYLE_BOLD), title, style(out, STYLE_PLAIN), detail);
}

void put_site_name(const profile *run, const site *which, FILE *out) {
    const char *source = call_source(&which->at), *caller = profile_named_caller(run, which);
    fprintf(out, "%s%s%s%s", style(out, STYLE_BOLD), call_name(&which->at), style(out, STYLE_PLAIN),
            style(out, STYLE_DIM));
    if (*source)
        fprintf(out, "  %s", source);
    if (caller)
        fprintf(out, "  under %s", caller);
    if (which->via)
        fprintf(out, "  via %s", which->via);
    fprintf(out, "%s\n", style(out, STYLE_PLAIN));
}

void put_site_line(const profile *run, const site *which, const char *figure, FILE *out) {
    fprintf(out, "%9s  ", figure);
    put_site_name(run, which, out);
}
