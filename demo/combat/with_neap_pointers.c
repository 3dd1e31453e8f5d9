// The neap version's own source, with the projectiles laid out as the malloc version has them, in blocks from
// a pool. It tells what the allocators gain from what the table's layout gains.
#include "comparison.h"
#include "projectile_ring.h"
#include "scene.h"

#include <neap/pool.h>

#define NEAP_DEMO_PROJECTILES_H // these functions stand in for that header's

static projectile_ring projectiles;
static neap_pool blocks;

static void projectiles_start(neap_telemetry *telemetry) {
    ring_init(&projectiles);
    need_ok(neap_pool_init(&blocks, NEAP_LAYOUT(projectile), PROJECTILE_CAPACITY,
                           &(neap_desc){.name = "projectiles"}));
    need_ok(neap_telemetry_watch(telemetry, neap_pool_probe(&blocks)));
}

static void projectiles_stop(void) {
    neap_pool_destroy(&blocks);
}

static void projectiles_add(projectile shot) {
    if (!ring_recycle(&projectiles, shot))
        ring_add(&projectiles, need_block(neap_pool_alloc(&blocks)), shot);
}

static void release_block(void *block) {
    neap_pool_free(&blocks, block);
}

static void projectiles_fly(void) {
    ring_fly(&projectiles, release_block);
}

static share projectiles_share(unsigned worker) {
    return share_of(projectiles.count, worker);
}

static flight *projectiles_flight(size_t index) {
    return &(*ring_at(&projectiles, index))->flight;
}

#define projectiles_damage_of ring_damage_of
#define scene_with_neap scene_with_neap_pointers
#include "with_neap.c" // NOLINT(bugprone-suspicious-include)
