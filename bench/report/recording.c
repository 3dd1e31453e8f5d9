#include "recording.h"

#include "game.h"
#include "trace/reader.h"
#include "trace/writer.h"

enum { STACKS = 4096, DEPTH = 16, CODE_START = 0x8000, CODE_SIZE = 0x10000 };

typedef struct {
    trace_writer *writer;
    GRand *random;
} recorder;

static uint32_t random_below(recorder *state, int32_t limit) {
    return (uint32_t)g_rand_int_range(state->random, 0, limit);
}

static void write_stacks(recorder *state) {
    uint32_t module = trace_write_module(state->writer, (trace_module){NEAP_COMMAND, "", ""});
    for (int i = 0; i < STACKS; i++) {
        trace_place places[DEPTH];
        for (int depth = 0; depth < DEPTH; depth++)
            places[depth] = (trace_place){module, CODE_START + 16 * random_below(state, CODE_SIZE / 16)};
        trace_write_stack(state->writer, (trace_stack){places, DEPTH});
    }
}

// The text trace has neither stacks nor times. Each size gets eight stacks, and each call up to 255 ns.
static void write_call(game_action action, uint32_t block, uint64_t size, void *context) {
    recorder *state = context;
    uint32_t noise = g_rand_int(state->random);
    trace_call call = {.stack = 1 + (uint32_t)((size * 8 + (noise >> 29)) % STACKS), .ns = noise & 255};
    uint64_t address = 16 * ((uint64_t)block + 1);
    if (action == GAME_ALLOC)
        trace_write_alloc(state->writer, call, address, size, 0);
    else if (action == GAME_RESIZE)
        trace_write_resize(state->writer, call, address, address, size);
    else if (action == GAME_FREE)
        trace_write_free(state->writer, (trace_call){.ns = call.ns}, address);
    else
        trace_write_frame(state->writer, &(trace_frame){.ns = 16000000 + (noise >> 12)});
}

void recording_write(const char *path, uint64_t allocs) {
    FILE *file = fopen(path, "w");
    if (!file)
        g_error("cannot write %s", path);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    recorder state = {trace_writer_new(file, (const char *const[]){"openttd", NULL}), random};
    write_stacks(&state);
    game_play(allocs, write_call, &state);
    if (trace_writer_finish(state.writer, TRACE_EXITED, 0) != 0 || fclose(file) != 0)
        g_error("cannot write %s", path);
}

uint64_t recording_count_events(const char *path) {
    g_autoptr(trace_reader) reader = trace_open(path, NULL);
    uint64_t events = 0;
    for (trace_event event; reader && trace_next(reader, &event, NULL);)
        events++;
    return events;
}
