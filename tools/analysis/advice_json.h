// The parts of the JSON report that say what to do. docs/advice.md and docs/callers.md describe them.
#ifndef NEAP_TOOLS_ADVICE_JSON_H
#define NEAP_TOOLS_ADVICE_JSON_H

#include "analysis/profile.h"

#include <jansson.h>

/// Sets a site's `advice`, `burst` and `own_call`.
void add_site_advice(json_t *object, const profile *run, const site *which);

/// Sets the report's `verdict`, `shared_arena`, `slowest` and `crowded`.
void add_report_advice(json_t *report, const profile *run);

#endif
