// How one figure varies from frame to frame.
#ifndef NEAP_TOOLS_SPREAD_H
#define NEAP_TOOLS_SPREAD_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t median, p99; ///< by nearest rank: the least value that 50% or 99% of the frames do not exceed
    uint64_t worst, total;
    uint32_t worst_frame; ///< the first of equals
} spread;

/// Of frames `first` up to `end`. Frame 0's figure is at `values`, and each lies `stride` bytes after the
/// last.
spread spread_of(const uint64_t *values, size_t stride, uint32_t first, uint32_t end);

/// The same without the frames whose figure is 0, which stands for "not known".
spread spread_of_known(const uint64_t *values, size_t stride, uint32_t first, uint32_t end);

/// -1, 0 or 1, for sorting.
static inline int compare_numbers(uint64_t left, uint64_t right) {
    return (left > right) - (left < right);
}

#endif
