// combat: one headless battle, played with malloc, with mimalloc and with neap.
#include "comparison.h"
#include "mimalloc_entries.h"
#include "workers.h"

#include <inttypes.h>
#include <strings.h>

typedef struct {
    uint32_t frames, warm_up, rounds;
    uint64_t wave_start;
    version only; // VERSION_COUNT for all
} settings;

enum { MAX_FRAMES = 1000000 };

static const scene *const scenes[VERSION_COUNT] = {&scene_with_malloc, &scene_with_mimalloc,
                                                   &scene_with_neap_pointers, &scene_with_neap};

static const struct argp_option options[] = {
    {"frames", 'f', "N", 0, "Measure N frames (default 1200)", 0},
    {"warm-up", 'u', "N", 0, "Play N frames before those (default 180)", 0},
    {"wave", 'w', "FRAME", OPTION_ARG_OPTIONAL, "Overflow the projectiles, from FRAME (default 300)", 0},
    {"rounds", 'r', "N", 0, "Keep each frame's best time of N rounds (default 5)", 0},
    {"only", 'o', "VERSION", 0, "Play one version, once, in this process", 0},
    {0},
};

static version parse_version(struct argp_state *state, const char *name) {
    version which = 0;
    while (which < VERSION_COUNT && strcasecmp(name, version_names[which]) != 0)
        which++;
    if (which == VERSION_COUNT)
        argp_error(state, "--only takes malloc, mimalloc, neap-pointers or neap");
    return which;
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    settings *chosen = state->input;
    switch (key) {
    case 'f':
        chosen->frames = parse_count(state, "--frames", text, 1, MAX_FRAMES);
        return 0;
    case 'u':
        chosen->warm_up = parse_count(state, "--warm-up", text, 0, MAX_FRAMES);
        return 0;
    case 'w':
        chosen->wave_start = text ? parse_count(state, "--wave", text, 0, MAX_FRAMES) : 300;
        return 0;
    case 'r':
        chosen->rounds = parse_count(state, "--rounds", text, 1, MAX_ROUNDS);
        return 0;
    case 'o':
        chosen->only = parse_version(state, text);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void play_frames(const scene *played, world *battle, neap_telemetry *telemetry, uint32_t count) {
    neap_telemetry_reset(telemetry);
    for (uint32_t i = 0; i < count; i++) {
        world_begin_frame(battle);
        played->update(battle);
        world_end_frame(battle, workers_run(), played->damage_of);
        neap_telemetry_end_frame(telemetry);
    }
}

static void play_round(version which, const void *context, outcome *result) {
    static world battle;
    const settings *chosen = context;
    const scene *played = scenes[which];
    neap_telemetry telemetry;
    need_ok(neap_telemetry_init(&telemetry, chosen->frames, MAX_WATCHED, NULL));
    world_init(&battle, chosen->wave_start);
    played->start(&telemetry);
    workers_start(played, &battle);

    play_frames(played, &battle, &telemetry, chosen->warm_up);
    play_frames(played, &battle, &telemetry, chosen->frames);
    outcome_add_round(result, &telemetry, battle.checksum);

    workers_stop();
    played->stop(&battle);
    neap_telemetry_destroy(&telemetry);
}

int main(int argc, char **argv) {
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .doc =
            "Plays one headless battle with malloc, with mimalloc and with neap, and compares their frames."
            "\vA VERSION is malloc, mimalloc, neap, or neap-pointers, which has neap's allocators and the "
            "malloc version's layout of data.",
    };
    settings chosen = {
        .frames = 1200, .warm_up = 180, .rounds = 5, .wave_start = NO_WAVE, .only = VERSION_COUNT};
    argp_parse(&parser, argc, argv, 0, NULL, &chosen);

    printf("Combat%s: %d workers, %" PRIu32 " frames after %" PRIu32 " of warm-up",
           chosen.wave_start != NO_WAVE ? " with an overflow wave" : "", WORKERS, chosen.frames,
           chosen.warm_up);
    outcome *results[VERSION_COUNT] = {0};
    if (chosen.only == VERSION_COUNT) {
        printf(", each frame's best of %" PRIu32 "\n", chosen.rounds);
        for (version which = 0; which < VERSION_COUNT; which++)
            if (which != WITH_MIMALLOC || load_mimalloc())
                results[which] = outcome_create(chosen.frames);
        run_rounds(play_round, &chosen, chosen.rounds, results);
    } else {
        printf("\n");
        if (chosen.only == WITH_MIMALLOC && !load_mimalloc())
            fail("--only mimalloc needs mimalloc");
        results[chosen.only] = outcome_create(chosen.frames);
        play_round(chosen.only, &chosen, results[chosen.only]);
    }
    print_comparison(results);
    print_advice(results[WITH_NEAP]);
    return 0;
}
