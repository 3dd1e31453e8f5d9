// Sorts a trace's stacks into call sites.
#ifndef NEAP_TOOLS_ATTRIBUTE_H
#define NEAP_TOOLS_ATTRIBUTE_H

#include "analysis/site.h"
#include "analysis/survey.h"

/// Appends each site, without figures or stacks, to `sites`. Returns a site_stack without counts for each of
/// the survey's stacks; free them with g_free.
site_stack *attribute_stacks(const trace_survey *survey, call_namer *namer, GArray *sites);

/// The site that a stack would belong to, with that as its only stack and without figures.
site site_of_stack(const trace_survey *survey, call_namer *namer, uint32_t stack);

#endif
