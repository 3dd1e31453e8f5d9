// Tells which differences between two runs could as well be chance. docs/diff.md states the rules.
#ifndef NEAP_TOOLS_DIFF_NOISE_H
#define NEAP_TOOLS_DIFF_NOISE_H

#include "compare/changes.h"

typedef enum {
    DECIDED_BY_PROGRAM, ///< such as allocations and bytes
    DECIDED_BY_MACHINE  ///< times and page faults, which its other work changes
} figure_kind;

typedef struct {
    bool in_median, in_worst;
} noise_verdict;

/// `before` and `after` are one figure of the two sides.
noise_verdict figure_noise(const side sides[2], const side_spread *before, const side_spread *after,
                           figure_kind kind);

/// True if both its allocations and its bytes are within noise.
bool is_site_noise(const side sides[2], const change *which);

/// `before` and `after` are the HELD_FIGURES amounts of a function, or of the whole program.
bool is_held_noise(const side sides[2], const double before[], const double after[], held_figure figure);

#endif
