// Pairs the call sites of two runs, which may be of different builds.
#ifndef NEAP_TOOLS_COMPARE_CHANGES_H
#define NEAP_TOOLS_COMPARE_CHANGES_H

#include "compare/side.h"

enum { OLD, NEW };

/// The sites of one line of source, or of one function that has no lines, or one site without a name. A side
/// where it is absent has no allocations.
typedef struct {
    side_site sides[2]; ///< `at` is the busiest of them
} change;

/// Those whose allocations or bytes a frame differ, by at least `share` of the larger, the largest difference
/// in allocations first. The caller unrefs the array.
GArray *changed_sites(const side sides[2], double share);

#endif
