// The second reading of a trace: keeps the live blocks, and hands each event to the listeners.
#ifndef NEAP_TOOLS_MEASURE_H
#define NEAP_TOOLS_MEASURE_H

#include "analysis/profile.h"

/// Has the listeners fill in a profile that has its survey, its sites and its start-up, and the counts of
/// `stacks`. It reads `end` frames, and the shutdown too if they are all. False, after a message, if the file
/// no longer reads as it did in the survey.
bool measure_profile(profile *run, const char *path, site_stack *stacks, uint32_t end);

#endif
