// The game's rules. This library keeps nothing from one call to the next, so it can be reloaded at any time.
#include "world.hpp"

#include <vector>

static void drop_ball(world &now, float x, entity_id target) {
    entity_id ball = now.entities.add(entity{now.tick + 60});
    now.bodies.add(ball, {{x, 4, static_cast<float>(now.tick % 7)}, {0, -5, 0}});
    if (now.entities.get(target))
        now.chasers.add(ball, {target});
}

void game_update(world &now, neap_arena *frame, float wind) {
    for (entity &each : now.entities)
        if (each.last_tick < now.tick)
            now.entities.remove(now.entities.handle_of(each)); // and with it, all its components

    std::vector<entity_id, neap::arena_allocator<entity_id>> landed(frame);
    for (uint32_t row = 0; row < now.bodies.count(); row++) {
        now.bodies[row].velocity.x += wind;
        if (now.bodies[row].position.y < 1)
            landed.push_back(now.bodies.handle_of(row));
    }

    for (uint32_t row = 0; row < now.chasers.count(); row++) {
        body *own = now.bodies.get(now.chasers.handle_of(row));
        if (const body *target = now.bodies.get(now.chasers[row].target)) // null once the target is gone
            own->velocity.x += (target->position.x - own->position.x) / 8;
    }

    bool is_chase_on = !landed.empty() && now.tick % 2 == 0;
    drop_ball(now, -1, is_chase_on ? landed[now.tick % landed.size()] : entity_id{});
    drop_ball(now, 1, {});
}
