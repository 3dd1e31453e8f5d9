// Pairs the functions that hold live memory in two runs.
#ifndef NEAP_TOOLS_COMPARE_HOLDERS_H
#define NEAP_TOOLS_COMPARE_HOLDERS_H

#include "compare/changes.h"

/// All the sites of one function, or one site without a name. A side where it is absent has zeros.
typedef struct {
    side_holder largest; ///< of its sites, by the figure that was asked for; the new side's if it has any
    double amounts[2][HELD_FIGURES];
    bool is_on[2];
} holder_change;

/// Every holder of either side, those whose `figure` rose most first. The caller unrefs the array.
GArray *paired_holders(const side sides[2], held_figure figure);

static inline double holder_rise(const holder_change *which, held_figure figure) {
    return which->amounts[NEW][figure] - which->amounts[OLD][figure];
}

/// Whether the change in what it held at the peak is more than that of a site that one side does not list.
bool is_peak_change_known(const side sides[2], const holder_change *which);

#endif
