// Who holds the live memory of a profile.
#ifndef NEAP_TOOLS_LIVE_H
#define NEAP_TOOLS_LIVE_H

#include "analysis/profile.h"

#include <jansson.h>

/// How many sites a report lists for each measure.
enum { LIVE_LISTED = 20 };

/// In bytes, or for LIVE_STEADY in bytes a frame.
double live_amount(const live_figures *live, live_measure measure);

/// The sites whose amount is above 0, the largest first, as site *. The caller unrefs the array.
GPtrArray *live_holders(const profile *run, live_measure measure);

/// A site also grows steadily while its blocks take the place of those that another site loaded.
static inline bool do_others_shrink(const profile *run) {
    return (double)live_growth(&run->live) < run->live.steady_rate * run->summary.frames / 2;
}

/// Sets `is_listed`, by site, for each that live_json names.
void live_mark_listed(const profile *run, bool *is_listed);

/// The report's `live`.
json_t *live_json(const profile *run);

#endif
