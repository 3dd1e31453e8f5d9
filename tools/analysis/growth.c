#include "analysis/growth.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

enum {
    STEPS = GROWTH_PARTS - 1,
    QUARTER = GROWTH_PARTS / 4,
    LEAST_RISES = 4,
    LOAD_FACTOR = 4, // a rise of more than this many usual ones is a load
    LEAST_DOUBLINGS = 3
};

void growth_init(growth_record *record) {
    for (unsigned part = 0; part < GROWTH_PARTS; part++)
        record->floors[part] = UINT64_MAX;
}

void growth_note(growth_record *record, uint64_t bytes, uint32_t first, uint32_t last, uint32_t frames) {
    record->latest = bytes;
    uint64_t last_part = (uint64_t)last * GROWTH_PARTS / frames;
    for (uint64_t part = (uint64_t)first * GROWTH_PARTS / frames; part <= last_part; part++)
        record->floors[part] = MIN(record->floors[part], bytes);
}

// How the floor moves from each part to the next.
typedef struct {
    double steps[STEPS];
    double usual_rise, risen, fallen;
    unsigned rises, first_rise, last_rise;
    unsigned longest_pause; // in steps, between two rises
} course;

static int compare_doubles(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static course course_of(const growth_record *record) {
    course seen = {0};
    double rises[STEPS] = {0};
    for (unsigned i = 0; i < STEPS; i++) {
        double step = seen.steps[i] = (double)record->floors[i + 1] - (double)record->floors[i];
        if (step <= 0) {
            seen.fallen -= step;
            continue;
        }
        if (seen.rises == 0)
            seen.first_rise = i;
        else
            seen.longest_pause = MAX(seen.longest_pause, i - seen.last_rise - 1);
        seen.risen += step;
        seen.last_rise = i;
        rises[seen.rises++] = step;
    }
    qsort(rises, seen.rises, sizeof *rises, compare_doubles);
    seen.usual_rise = rises[seen.rises / 2];
    return seen;
}

// The gain of steps `first` up to `end`, in which a load counts as a usual rise.
static double gain_without_loads(const course *seen, unsigned first, unsigned end) {
    double gain = 0;
    for (unsigned i = first; i < end; i++)
        gain += seen->steps[i] > LOAD_FACTOR * seen->usual_rise ? seen->usual_rise : seen->steps[i];
    return gain;
}

static double first_frame_of(unsigned part, uint32_t frames) {
    return ceil((double)part * frames / GROWTH_PARTS);
}

static bool has_stopped(const course *seen, const growth_record *record) {
    unsigned pause = STEPS - 1 - seen->last_rise + (record->latest <= record->floors[STEPS]);
    return pause > seen->longest_pause + 1;
}

// In bytes a frame. A leak may begin late, but it must keep up to the end.
static double leak_rate(const course *seen, const growth_record *record, uint32_t frames) {
    if (seen->rises < LEAST_RISES || has_stopped(seen, record))
        return 0;
    unsigned first = seen->first_rise - MIN(seen->first_rise, seen->longest_pause); // a rise follows a pause
    double gain = gain_without_loads(seen, seen->first_rise, STEPS),
           least = gain / (STEPS - first) * QUARTER / 3;
    bool keeps_up = gain_without_loads(seen, STEPS - 2 * QUARTER, STEPS - QUARTER) >= least &&
                    gain_without_loads(seen, STEPS - QUARTER, STEPS) >= least;
    if (!keeps_up || seen->fallen > gain / 10)
        return 0;
    return gain / (first_frame_of(STEPS, frames) - first_frame_of(first, frames));
}

// In bytes a part. An array that is appended to for ever doubles, at ever longer intervals.
static double array_rate(const course *seen, const growth_record *record) {
    uint64_t first = record->floors[1], last = record->floors[STEPS];
    bool keeps_doubling = seen->fallen == 0 && seen->rises >= LEAST_DOUBLINGS && first > 0 &&
                          last / first >= 4 && seen->last_rise >= STEPS / 2 && seen->longest_pause > 0;
    return keeps_doubling ? (double)(last - record->floors[0]) / STEPS : 0;
}

double growth_steady_rate(const growth_record *record, uint32_t frames, bool gained_blocks) {
    if (frames < GROWTH_PARTS)
        return 0;
    course seen = course_of(record);
    double rate = gained_blocks ? 0 : array_rate(&seen, record);
    return rate > 0 ? rate * GROWTH_PARTS / frames : leak_rate(&seen, record, frames);
}

uint64_t growth_slack(const growth_record *record, uint32_t frames) {
    if (frames < GROWTH_PARTS)
        return 0;
    course seen = course_of(record);
    if (seen.rises < LEAST_RISES || seen.fallen <= seen.risen / 10)
        return 0;
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (unsigned part = 0; part < GROWTH_PARTS; part++) {
        lowest = MIN(lowest, record->floors[part]);
        highest = MAX(highest, record->floors[part]);
    }
    double without_falls = MAX(0, seen.usual_rise * GROWTH_PARTS - seen.risen) + seen.fallen;
    return (uint64_t)MIN(MIN(without_falls, 2 * (double)(highest - lowest)), 0x1p63);
}
