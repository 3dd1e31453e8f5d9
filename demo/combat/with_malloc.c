// The scene as a careful programmer writes it with malloc. Lists are reserved in one piece or doubled,
// nothing is zeroed or formatted twice, and each worker frees its own blocks, so that they go back to its own
// cache.
#include "comparison.h"
#include "projectile_ring.h"
#include "scene.h"

#include <stdlib.h>
#include <string.h>

static projectile_ring projectiles;
static frame_output last_outputs[WORKERS];

static void add_projectile(projectile shot) {
    if (!ring_recycle(&projectiles, shot))
        ring_add(&projectiles, need_block(malloc(sizeof shot)), shot);
}

static void update(world *battle) {
    for (unsigned due = shots_due(battle); due > 0; due--)
        add_projectile(fire(battle));
    ring_fly(&projectiles, free);
    for (label *expired; (expired = expire_label(battle));)
        free(expired);
    while (label_is_due(battle))
        show_label(battle, need_block(malloc(sizeof(label))));
}

static void animate(const world *battle, const unit *actor, uint32_t node, bone *pose) {
    if (is_clip(actor, node)) {
        sample_clip(battle, actor, node, pose);
        return;
    }
    animate(battle, actor, 2 * node, pose);
    bone *other = need_block(malloc(actor->bone_count * sizeof *other));
    animate(battle, actor, 2 * node + 1, other);
    blend(battle, actor, node, pose, other);
    free(other);
}

static void draw_units(const world *battle, unsigned worker, frame_output *output) {
    output->visible = need_block(malloc(UNITS_A_WORKER * sizeof *output->visible));
    output->visible_count = find_visible(battle, worker, output->visible);
    output->commands = need_block(malloc(output->visible_count * sizeof(draw_command *)));
    for (size_t i = 0; i < output->visible_count; i++) {
        const unit *actor = &battle->units[output->visible[i]];
        draw_command *command = output->commands[i] = need_block(malloc(draw_command_size(actor)));
        *command = (draw_command){output->visible[i], actor->bone_count};
        animate(battle, actor, BLEND_ROOT, command->pose);
    }
}

static void collect_pairs(const world *battle, unsigned worker, frame_output *output) {
    size_t capacity = FIRST_PAIR_CAPACITY;
    output->pairs = need_block(malloc(capacity * sizeof(pair)));
    share mine = share_of(projectiles.count, worker);
    for (size_t i = mine.first; i < mine.end; i++) {
        if (capacity - output->pair_count < MAX_NEIGHBOURS) {
            capacity *= 2;
            output->pairs = need_block(realloc(output->pairs, capacity * sizeof(pair)));
        }
        output->pair_count +=
            find_pairs(battle, &(*ring_at(&projectiles, i))->flight, output->pairs + output->pair_count);
    }
}

static void write_labels(const world *battle, unsigned worker, frame_output *output) {
    share mine = share_of(label_count(battle), worker);
    output->texts = need_block(malloc((mine.end - mine.first) * sizeof(char *)));
    for (size_t i = mine.first; i < mine.end; i++) {
        char text[64];
        size_t size = (size_t)snprintf(text, sizeof text, LABEL_TEXT(label_at(battle, i))) + 1;
        output->texts[output->text_count++] = memcpy(need_block(malloc(size)), text, size);
    }
}

static void free_output(const frame_output *output) {
    for (size_t i = 0; i < output->visible_count; i++)
        free(output->commands[i]);
    for (size_t i = 0; i < output->text_count; i++)
        free(output->texts[i]);
    free(output->visible);
    free(output->commands);
    free(output->pairs);
    free(output->texts);
}

static frame_output work(const world *battle, unsigned worker) {
    free_output(&last_outputs[worker]);
    frame_output output = {0};
    draw_units(battle, worker, &output);
    collect_pairs(battle, worker, &output);
    write_labels(battle, worker, &output);
    return last_outputs[worker] = output;
}

static void start(neap_telemetry *telemetry) {
    (void)telemetry; // malloc has no probe to watch
    ring_init(&projectiles);
}

static void stop(world *battle) {
    for (unsigned worker = 0; worker < WORKERS; worker++)
        free_output(&last_outputs[worker]);
    for (size_t i = 0; i < projectiles.count; i++)
        free(*ring_at(&projectiles, i));
    for (size_t i = 0; i < label_count(battle); i++)
        free(label_at(battle, i));
}

const scene scene_with_malloc = {start, update, work, ring_damage_of, stop};
