// The scene with neap. What lasts a frame comes from the worker's arena and is never freed, the blend tree's
// poses sit on marks, labels are in a pool, and projectiles.h has the projectiles.
#include "comparison.h"
#include "projectiles.h"
#include "scene.h"

#include <neap/neap.h>

enum { ARENA_SIZE = 512 << 10 };

static neap_frames frames;
static neap_pool labels;

static void update(world *battle) {
    neap_frames_begin(&frames, battle->frame);
    for (unsigned due = shots_due(battle); due > 0; due--)
        projectiles_add(fire(battle));
    projectiles_fly();
    for (label *expired; (expired = expire_label(battle));)
        neap_pool_free(&labels, expired);
    while (label_is_due(battle))
        show_label(battle, neap_pool_alloc(&labels));
}

static void animate(const world *battle, neap_arena *arena, const unit *actor, uint32_t node, bone *pose) {
    if (is_clip(actor, node)) {
        sample_clip(battle, actor, node, pose);
        return;
    }
    animate(battle, arena, actor, 2 * node, pose);
    neap_mark mark = neap_arena_mark(arena);
    bone *other = NEAP_NEW(arena, bone, actor->bone_count);
    animate(battle, arena, actor, 2 * node + 1, other);
    blend(battle, actor, node, pose, other);
    neap_arena_rewind(arena, mark);
}

static void draw_units(const world *battle, unsigned worker, neap_arena *arena, frame_output *output) {
    output->visible = NEAP_NEW(arena, uint32_t, UNITS_A_WORKER);
    output->visible_count = find_visible(battle, worker, output->visible);
    output->commands = NEAP_NEW(arena, draw_command *, output->visible_count);
    for (size_t i = 0; i < output->visible_count; i++) {
        const unit *actor = &battle->units[output->visible[i]];
        draw_command *command = output->commands[i] = neap_arena_alloc(arena, draw_command_size(actor), 16);
        *command = (draw_command){output->visible[i], actor->bone_count};
        animate(battle, arena, actor, BLEND_ROOT, command->pose);
    }
}

// The list is the arena's last block, so it grows where it is.
static void collect_pairs(const world *battle, unsigned worker, neap_arena *arena, frame_output *output) {
    size_t capacity = FIRST_PAIR_CAPACITY;
    output->pairs = NEAP_NEW(arena, pair, capacity);
    share mine = projectiles_share(worker);
    for (size_t i = mine.first; i < mine.end; i++) {
        if (capacity - output->pair_count < MAX_NEIGHBOURS) {
            size_t size = capacity * sizeof(pair);
            output->pairs = neap_arena_resize(arena, output->pairs, size, 2 * size, alignof(pair));
            capacity *= 2;
        }
        output->pair_count += find_pairs(battle, projectiles_flight(i), output->pairs + output->pair_count);
    }
}

static void write_labels(const world *battle, unsigned worker, neap_arena *arena, frame_output *output) {
    share mine = share_of(label_count(battle), worker);
    output->texts = NEAP_NEW(arena, char *, mine.end - mine.first);
    for (size_t i = mine.first; i < mine.end; i++)
        output->texts[output->text_count++] = neap_arena_printf(arena, LABEL_TEXT(label_at(battle, i)));
}

static frame_output work(const world *battle, unsigned worker) {
    neap_arena *arena = neap_frames_arena(&frames, battle->frame, worker);
    frame_output output = {0};
    draw_units(battle, worker, arena, &output);
    collect_pairs(battle, worker, arena, &output);
    write_labels(battle, worker, arena, &output);
    return output;
}

// With this handler, nothing above needs to test for NULL.
static void fail_on_refusal(const neap_refusal *refusal, void *user) {
    (void)user;
    fail("\"%s\" has no room for %llu more bytes", refusal->name, (unsigned long long)refusal->size);
}

static void start(neap_telemetry *telemetry) {
    need_ok(neap_frames_init(&frames, WORKERS, 1, ARENA_SIZE,
                             &(neap_desc){.name = "frame", .on_refusal = fail_on_refusal}));
    need_ok(neap_pool_init(&labels, NEAP_LAYOUT(label), LABEL_CAPACITY,
                           &(neap_desc){.name = "labels", .on_refusal = fail_on_refusal}));
    need_ok(neap_telemetry_watch(telemetry, neap_frames_probe(&frames)));
    need_ok(neap_telemetry_watch(telemetry, neap_pool_probe(&labels)));
    projectiles_start(telemetry);
}

static void stop(world *battle) {
    (void)battle;
    projectiles_stop();
    neap_pool_destroy(&labels);
    neap_frames_destroy(&frames);
}

const scene scene_with_neap = {start, update, work, projectiles_damage_of, stop};
