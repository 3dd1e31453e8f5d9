#include "analysis/spread.h"

#include <glib.h>
#include <stdlib.h>

static int compare_values(const void *a, const void *b) {
    return compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}

static spread spread_from(uint64_t least, const uint64_t *values, size_t stride, uint32_t first,
                          uint32_t end) {
    spread result = {.worst_frame = first};
    if (first >= end)
        return result;
    uint64_t count = 0;
    uint64_t *sorted = g_new(uint64_t, end - first);
    for (uint32_t frame = first; frame < end; frame++) {
        uint64_t value = values[frame * (stride / sizeof *values)];
        if (value >= least)
            sorted[count++] = value;
        result.total += value;
        if (value > result.worst) {
            result.worst = value;
            result.worst_frame = frame;
        }
    }
    if (count > 0) {
        qsort(sorted, count, sizeof *sorted, compare_values);
        result.median = sorted[(count - 1) / 2];
        result.p99 = sorted[(count * 99 - 1) / 100];
    }
    g_free(sorted);
    return result;
}

spread spread_of(const uint64_t *values, size_t stride, uint32_t first, uint32_t end) {
    return spread_from(0, values, stride, first, end);
}

spread spread_of_known(const uint64_t *values, size_t stride, uint32_t first, uint32_t end) {
    return spread_from(1, values, stride, first, end);
}
