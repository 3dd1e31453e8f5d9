// What both parts of the demo share: runs the same frames with malloc, mimalloc and neap, and prints what
// they cost.
//
// A raw worst frame is mostly the machine's noise. So the versions take turns for several rounds, each in a
// fresh process, and a frame's time is the least that it took in any round.
#ifndef NEAP_DEMO_COMPARISON_H
#define NEAP_DEMO_COMPARISON_H

#include <argp.h>
#include <neap/telemetry.h>

typedef enum {
    WITH_MALLOC,
    WITH_MIMALLOC,
    WITH_NEAP_POINTERS, ///< neap's allocators under the malloc version's layout of data
    WITH_NEAP,
    VERSION_COUNT
} version;

extern const char *const version_names[VERSION_COUNT];

enum { MAX_WATCHED = 4, MAX_ROUNDS = 1000 };

/// What one version's rounds came to.
typedef struct {
    uint32_t rounds, frames;
    uint64_t heap_calls, page_faults; ///< in all rounds
    uint64_t raw_worst_ns;
    uint64_t checksum;
    unsigned advice_count;
    neap_advice advice[MAX_WATCHED];
    char names[MAX_WATCHED][NEAP_NAME_SIZE];
    uint64_t best_ns[]; ///< for each frame
} outcome;

/// An outcome of no rounds yet, in memory that child processes share. It lasts until the program ends.
outcome *outcome_create(uint32_t frames);

/// Adds the frames that `telemetry` keeps, which must be as many as the outcome's. Exits if the checksum is
/// not that of the earlier rounds.
void outcome_add_round(outcome *result, const neap_telemetry *telemetry, uint64_t checksum);

/// Runs one round and adds it to `result`.
typedef void round_runner(version which, const void *context, outcome *result);

/// Runs each version whose outcome is not NULL. Exits if a round does.
void run_rounds(round_runner *run, const void *context, uint32_t rounds, outcome *results[VERSION_COUNT]);

/// A column for each outcome that is not NULL, and how they compare. Sorts their `best_ns`, and exits if
/// their checksums differ.
void print_comparison(outcome *results[VERSION_COUNT]);

/// The capacity advice, if the version was played and watched any allocator.
void print_advice(const outcome *result);

/// A decimal option from `least` to `most`. Anything else ends the program with a usage error.
uint32_t parse_count(struct argp_state *state, const char *option, const char *text, uint32_t least,
                     uint32_t most);

/// Prints the program's name and the message to stderr, and exits with 1.
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

static inline void *need_block(void *block) {
    if (!block)
        fail("out of memory");
    return block;
}

static inline void need_ok(neap_result result) {
    if (result != NEAP_OK)
        fail("%s", neap_result_text(result));
}

#endif
