// The forms that `neap report` writes. Failed writes are left on the stream for the caller to find.
#ifndef NEAP_TOOLS_OUTPUTS_H
#define NEAP_TOOLS_OUTPUTS_H

#include "analysis/profile.h"
#include "analysis/stack_meter.h"

#include <jansson.h>

/// One terminal screen, with the `top` busiest call sites; for 0, the few that fit.
void write_screen(const profile *run, unsigned top, FILE *out);

/// The first screen's lines on the peak and on growth.
void put_live_summary(const profile *run, FILE *out);

/// All that is known of live memory, with the `top` sites for each question; for 0, a few.
void write_live(const profile *run, unsigned top, FILE *out);

/// The verdict, and the advice for the `top` sites of each kind with the lines to write; for 0, a few.
void write_advice(const profile *run, unsigned top, FILE *out);

typedef struct {
    weight_kind by;
    bool is_bottom_up;
} tree_view;

/// The call tree's `top` heaviest nodes; for 0, all but the slight ones.
void write_callers(const profile *run, tree_view view, unsigned top, FILE *out);

/// A line for each path through the call tree, with its weight.
void write_folded(const profile *run, tree_view view, FILE *out);

/// The HTML page around its data; empty in a build without the chart libraries.
extern const unsigned char report_page[];

/// Needs a report_page, and a profile with its history. It reads the trace at `path` again for each other
/// allocator that reported its blocks: false, after a message, if that fails.
bool write_html(const profile *run, const char *path, FILE *out);

/// The page's own data, beside the report's JSON.
void dump_history_json(const profile *run, json_dump_callback_t put, void *data);

/// Chrome's trace events: a slice for each frame, and counters.
void write_perfetto(const profile *run, FILE *out);

/// The trace at `path` in the format of traces/README.md. False, after a message, if it cannot be read.
bool write_text(const char *path, const profile_options *options, FILE *out);

#endif
