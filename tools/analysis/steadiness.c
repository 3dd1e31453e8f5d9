#include "analysis/steadiness.h"

#include <glib.h>

void tally_add(frame_tally *tally, uint64_t value) {
    for (uint64_t *kept = tally->highest; kept <= tally->highest + BURST_FRAMES; kept++) {
        uint64_t lower = MIN(*kept, value);
        *kept = MAX(*kept, value);
        value = lower;
    }
    tally->sum += (double)value;
    tally->squares += (double)value * (double)value;
}

steady_part tally_steady_part(const frame_tally *tally, uint32_t frames) {
    uint64_t ceiling = tally->highest[MIN(BURST_FRAMES, frames / 4)];
    double sum = tally->sum, squares = tally->squares;
    for (unsigned i = 0; i <= BURST_FRAMES; i++) {
        double value = (double)MIN(tally->highest[i], ceiling);
        sum += value;
        squares += value * value;
    }
    return (steady_part){sum, MAX(0, squares - sum * sum / MAX(frames, 1))};
}
