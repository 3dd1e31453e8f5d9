// The first screen's parts on what to do.
#ifndef NEAP_TOOLS_REPORT_ADVICE_SCREEN_H
#define NEAP_TOOLS_REPORT_ADVICE_SCREEN_H

#include "analysis/next_step.h"
#include "analysis/plan.h"

void put_next_step(const next_step *step, FILE *out);

/// Lists up to `count` sites with their advice, the rare ones only if `with_rare`, and sums up the rest.
void put_steady_sites(const profile *run, const program_plan *plan, unsigned count, bool with_rare,
                      FILE *out);

void put_bursts(const profile *run, const program_plan *plan, unsigned count, FILE *out);

#endif
