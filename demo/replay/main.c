// replay: a real game's allocations, with malloc, with mimalloc, and with a frame arena beside malloc.
#include "mimalloc_entries.h"
#include "replay.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_LOADING_FRAMES = 30 };

typedef struct {
    const char *path;
    uint32_t skip, rounds;
    bool has_skip;
} settings;

static const struct argp_option options[] = {
    {"skip", 's', "N", 0, "Leave out N frames of loading (default 30; 0 in a trace of under 60)", 0},
    {"rounds", 'r', "N", 0, "Keep each frame's best time of N rounds (default 12)", 0},
    {0},
};

static error_t parse_option(int key, char *text, struct argp_state *state) {
    settings *chosen = state->input;
    switch (key) {
    case 's':
        chosen->skip = parse_count(state, "--skip", text, 0, UINT32_MAX);
        chosen->has_skip = true;
        return 0;
    case 'r':
        chosen->rounds = parse_count(state, "--rounds", text, 1, MAX_ROUNDS);
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num > 0)
            return ARGP_ERR_UNKNOWN;
        chosen->path = text;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const char *default_path(void) {
    const char *path = getenv("TRACE");
    return path && *path ? path : NEAP_TRACES "/openttd.trace.gz";
}

static uint32_t loading_frames(const settings *chosen, uint32_t frame_count) {
    if (frame_count == 0)
        fail("%s: no frames: each must end with a line \"e\"", chosen->path);
    if (!chosen->has_skip)
        return frame_count >= 2 * USUAL_LOADING_FRAMES ? USUAL_LOADING_FRAMES : 0;
    if (chosen->skip >= frame_count)
        fail("%s: --skip leaves none of its %" PRIu32 " frames", chosen->path, frame_count);
    return chosen->skip;
}

int main(int argc, char **argv) {
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "[TRACE]",
        .doc =
            "Replays a heap trace with malloc, with mimalloc, and with the blocks that die in their frame in "
            "an arena."
            "\vTRACE is in the format of traces/README.md. Without it, the environment variable TRACE names "
            "one, or else it is OpenTTD's.",
    };
    settings chosen = {.path = default_path(), .rounds = 12};
    argp_parse(&parser, argc, argv, 0, NULL, &chosen);

    static text_trace trace;
    if (!text_trace_read(&trace, chosen.path))
        fail("%s: %s", chosen.path, trace.error);
    replay_plan plan = {.trace = &trace, .loading_frames = loading_frames(&chosen, trace.frame_count)};
    replay_needs needs = measure_needs(&plan);
    plan.arena_size = (size_t)needs.arena_advice;

    uint32_t frames = trace.frame_count - plan.loading_frames;
    printf("Allocator time in %s: %" PRIu32 " frames after %" PRIu32
           " of loading, each frame's best of %" PRIu32 "\n",
           basename(chosen.path), frames, plan.loading_frames, chosen.rounds);
    outcome *results[VERSION_COUNT] = {
        [WITH_MALLOC] = outcome_create(frames),
        [WITH_MIMALLOC] = load_mimalloc() ? outcome_create(frames) : NULL,
        [WITH_NEAP] = outcome_create(frames),
    };
    run_rounds(replay_round, &plan, chosen.rounds, results);
    print_comparison(results);
    printf("%" PRIu64 " of %" PRIu64 " blocks die in their frame and go to the arena.\n", needs.frame_blocks,
           needs.blocks);
    printf("The fullest frame takes %" PRIu64 " bytes: give the arena %" PRIu64 ".\n", needs.arena_peak,
           needs.arena_advice);
    text_trace_free(&trace);
    return 0;
}
