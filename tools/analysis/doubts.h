// Whether a trace can vouch for its frames, and if not, why.
#ifndef NEAP_TOOLS_DOUBTS_H
#define NEAP_TOOLS_DOUBTS_H

#include "analysis/profile.h"

/// Adds a note for each thing that the trace lacks. One that bears on the frames up to `last` is a doubt too.
void add_doubts(profile *run, uint64_t last);

#endif
