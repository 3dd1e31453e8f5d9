// Where the neap version keeps its projectiles: a table with a hot column, which every frame goes through,
// and a cold one, which only a hit reads. When there is no room, a new one replaces the oldest.
#ifndef NEAP_DEMO_PROJECTILES_H
#define NEAP_DEMO_PROJECTILES_H

#include "comparison.h"
#include "simulation.h"
#include <neap/typed_table.h>

#define PROJECTILE_FIELDS(X) X(flight, flight) X(uint32_t, damage)
NEAP_TYPED_TABLE(projectile_table, PROJECTILE_FIELDS);

static projectile_table projectiles;

static inline void projectiles_start(neap_telemetry *telemetry) {
    need_ok(projectile_table_init(&projectiles, PROJECTILE_CAPACITY,
                                  &(neap_desc){.name = "projectiles", .flags = NEAP_RECYCLE_OLDEST}));
    need_ok(neap_telemetry_watch(telemetry, neap_table_probe(&projectiles.table)));
}

static inline void projectiles_stop(void) {
    projectile_table_destroy(&projectiles);
}

static inline void projectiles_add(projectile shot) {
    projectile_table_add(&projectiles, (projectile_table_row){shot.flight, shot.damage});
}

/// Moves them all and removes the spent ones. Counting down, the row that fills a gap has flown already.
static inline void projectiles_fly(void) {
    for (uint32_t row = projectile_table_count(&projectiles); row-- > 0;)
        if (!fly(&projectiles.flight[row]))
            projectile_table_remove_row(&projectiles, row);
}

static inline share projectiles_share(unsigned worker) {
    neap_rows rows = neap_table_split(&projectiles.table, worker, WORKERS);
    return (share){rows.begin, rows.end};
}

static inline flight *projectiles_flight(size_t row) {
    return &projectiles.flight[row];
}

static inline uint32_t projectiles_damage_of(const flight *shot) {
    return projectiles.damage[shot - projectiles.flight];
}

#endif
