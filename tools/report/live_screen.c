// Live memory on a terminal: a few lines for the first screen, and all of it for --live.
#include "analysis/growth.h"
#include "analysis/live.h"
#include "analysis/words.h"
#include "common/terminal.h"
#include "report/lines.h"
#include "report/outputs.h"

enum { SITES = 5 };

static words peak_time(const profile *run, live_measure peak) {
    uint32_t frame = run->peak_frames[peak];
    words result = {"in the shutdown"};
    if (run->frames->len == 0)
        return (words){"in the whole run"};
    if (frame >= run->frames->len && !run->has_exit)
        return (words){"after the last frame"};
    if (frame < run->frames->len)
        g_snprintf(result.text, sizeof result.text, "in frame %u", frame);
    return result;
}

// False if the peak of the whole run is that of the frames after the start-up.
static bool has_higher_run_peak(const profile *run) {
    return run->summary.frames == 0 || run->live.held[LIVE_RUN_PEAK].bytes > run->live.held[LIVE_PEAK].bytes;
}

// A frame's rate in the time that people plan by, at the recording's pace. Empty if that is not known.
static words rate_a_minute(const profile *run, double bytes_a_frame) {
    words result = {""};
    if (run->summary.ns.total > 0)
        g_snprintf(result.text, sizeof result.text, " (%s a minute)",
                   AS_BYTES(bytes_a_frame * 60e9 / per_frame(run, run->summary.ns.total)));
    return result;
}

// ---- The first screen ----

static void put_peak_line(const profile *run, live_measure peak, FILE *out) {
    g_autoptr(GPtrArray) holders = live_holders(run, peak);
    if (holders->len == 0)
        return;
    const site *owner = g_ptr_array_index(holders, 0);
    uint64_t bytes = run->live.held[peak].bytes;
    fprintf(out, "%9s  at the peak %s, %s held by ", AS_BYTES(bytes), peak_time(run, peak).text,
            AS_PERCENT(owner->live.held[peak].bytes, bytes));
    put_site_name(run, owner, out);
}

static void put_growth_line(const profile *run, FILE *out) {
    g_autoptr(GPtrArray) steady = live_holders(run, LIVE_STEADY), grown = live_holders(run, LIVE_GROWTH);
    if (steady->len > 0) {
        const site *first = g_ptr_array_index(steady, 0);
        fprintf(out, "%s%9s  more each frame%s%s, steadily%s, at ", style(out, STYLE_RED),
                AS_BYTES(first->live.steady_rate), rate_a_minute(run, first->live.steady_rate).text,
                style(out, STYLE_PLAIN), do_others_shrink(run) ? " while others shrink" : "");
        put_site_name(run, first, out);
    } else if (live_growth(&run->live) > 0 && grown->len > 0) {
        const site *first = g_ptr_array_index(grown, 0);
        fprintf(out, "%9s  more at the end, %s, at ", AS_BYTES(live_growth(&first->live)),
                run->summary.frames < GROWTH_PARTS ? "in too few frames to tell a leak" : "but not steadily");
        put_site_name(run, first, out);
    }
}

static void put_live_heading(const profile *run, const char *ending, FILE *out) {
    g_autofree char *detail = run->summary.frames == 0
                                  ? g_strdup(ending)
                                  : g_strdup_printf(": from %s to %s in frames %u to %u%s",
                                                    AS_BYTES(run->live.held[LIVE_BEFORE].bytes),
                                                    AS_BYTES(run->live.held[LIVE_AFTER].bytes),
                                                    run->startup_frames, run->frames->len - 1, ending);
    put_heading(out, "Live memory", detail);
}

void put_live_summary(const profile *run, FILE *out) {
    if (run->live.held[LIVE_RUN_PEAK].bytes == 0)
        return;
    put_live_heading(run, "; --live has the details", out);
    bool is_chosen = run->options.has_first && run->summary.frames > 0;
    put_peak_line(run, is_chosen ? LIVE_PEAK : LIVE_RUN_PEAK, out);
    put_growth_line(run, out);
}

// ---- --live ----

static void put_holders(const profile *run, live_measure measure, unsigned top, FILE *out) {
    g_autoptr(GPtrArray) holders = live_holders(run, measure);
    double unlisted = 0;
    for (unsigned i = 0; i < holders->len; i++) {
        const site *holder = g_ptr_array_index(holders, i);
        if (i >= top) {
            unlisted += live_amount(&holder->live, measure);
            continue;
        }
        uint64_t blocks = holder->live.held[measure < LIVE_SETS ? measure : LIVE_AFTER].blocks;
        fprintf(out, "%9s  %16s  ", AS_BYTES(live_amount(&holder->live, measure)),
                AS_COUNT_OF(blocks, "block"));
        put_site_name(run, holder, out);
    }
    if (holders->len > top)
        fprintf(out, "%9s  at %s, which --top shows\n", AS_BYTES(unlisted),
                AS_COUNT_OF(holders->len - top, "more site"));
}

static void put_set(const profile *run, live_measure set, const char *title, unsigned top, FILE *out) {
    holding all = run->live.held[set];
    bool is_peak = set == LIVE_PEAK || set == LIVE_RUN_PEAK;
    g_autofree char *detail =
        g_strdup_printf(": %s in %s%s%s", AS_BYTES(all.bytes), AS_COUNT_OF(all.blocks, "block"),
                        is_peak ? ", " : "", is_peak ? peak_time(run, set).text : "");
    put_heading(out, title, all.blocks > 0 ? detail : ": nothing");
    put_holders(run, set, top, out);
}

static void put_steady_growth(const profile *run, unsigned top, FILE *out) {
    double rate = run->live.steady_rate;
    g_autofree char *detail = NULL;
    if (run->summary.frames < GROWTH_PARTS)
        detail = g_strdup_printf(": not known, because it takes %d frames to tell", GROWTH_PARTS);
    else if (rate > 0)
        detail = g_strdup_printf(": %s a frame%s", AS_BYTES(rate), rate_a_minute(run, rate).text);
    put_heading(out, "Steady growth", detail ? detail : ": none");
    put_holders(run, LIVE_STEADY, top, out);
    if (rate > 0 && do_others_shrink(run))
        fprintf(out,
                "  Other sites shrank by over half as much, so these blocks may only replace older ones.\n");
}

static void put_resident_size(const profile *run, FILE *out) {
    spread resident = run->summary.resident_bytes;
    if (resident.worst > 0)
        fprintf(out,
                "  The whole process had at most %s resident, after frame %u, with %s of the heap live.\n",
                AS_BYTES(resident.worst), resident.worst_frame,
                AS_BYTES(profile_frame(run, resident.worst_frame)->live_bytes));
}

void write_live(const profile *run, unsigned top, FILE *out) {
    top = top ? top : SITES;
    put_title_line(run, out);
    if (run->summary.frames > 0) {
        put_live_heading(run, "", out);
        put_resident_size(run, out);
        put_set(run, LIVE_PEAK, "Peak", top, out);
    }
    if (has_higher_run_peak(run))
        put_set(run, LIVE_RUN_PEAK, run->summary.frames > 0 ? "Higher peak outside these frames" : "Peak",
                top, out);
    if (run->summary.frames > 0) {
        put_steady_growth(run, top, out);
        put_set(run, LIVE_KEPT, "Allocated in these frames and still live", top, out);
        put_set(run, LIVE_FREED, "Allocated before these frames and freed in them", top, out);
    }
    if (run->has_exit)
        put_set(run, LIVE_NEVER_FREED, "Never freed", top, out);
    else if (run->frames->len == profile_played_frames(run))
        put_heading(out, "Never freed", ": not known, because the recording ended before the program did");
}
