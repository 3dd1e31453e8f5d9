// The memory of a renderer whose GPU is two frames behind. It draws nothing; examples/vulkan_meshes does.
#pragma once

#include "jobs.hpp"
#include "world.hpp"

#include <cstring>
#include <utility>

constexpr unsigned IN_FLIGHT = 2;

struct draw_call {
    uint64_t mesh_offset;
    vec3 position;
    float scale;
};
NEAP_TYPED_ARRAY(draw_list, draw_call);

class renderer {
public:
    neap::ring uploads;    // give it the GPU's mapped memory as its `buffer`
    neap::gpu_ranges vram; // offsets into a buffer that only the GPU touches

    renderer(world &now, neap_allocator parent)
        : uploads(neap::desc("uploads", 256 * KIB).parent(parent)),
          vram(4 * MIB, 2 * MOST_ENTITIES, neap::desc("vram").parent(parent)), now_(now),
          meshes_(MOST_ENTITIES, now.entities.keys(), neap::desc("meshes").parent(parent)) {}

    /// Call it once the GPU has finished frame `frame - IN_FLIGHT`.
    void draw(uint64_t frame, neap::frames &frames, jobs &workers) {
        uploads.release(tickets_[frame % IN_FLIGHT]);
        if (frame >= IN_FLIGHT)
            vram.release(frame - IN_FLIGHT);

        for (uint32_t row = 0; row < now_.bodies.count(); row++)
            if (!meshes_.get(now_.bodies.handle_of(row)))
                add_mesh(now_.bodies.handle_of(row), 256 + 16 * (row % 32));

        draw_list lists[WORKERS];
        workers.run([&](unsigned worker) {
            draw_list list;
            draw_list_init(&list, frames.arena(frame, worker).as_parent());
            list_visible(now_.bodies.split(worker, WORKERS), list);
            lists[worker] = list;
        });
        for (const draw_list &list : lists)
            if (void *staged = list.count ? uploads.alloc(list.count * sizeof(draw_call), 16) : nullptr)
                std::memcpy(staged, list.items, list.count * sizeof(draw_call));

        tickets_[frame % IN_FLIGHT] = uploads.ticket();
        last_submitted_ = frame;
    }

private:
    // A mesh goes with its entity, but its range only once the GPU has finished the frames that may draw it.
    struct mesh {
        renderer *owner;
        neap_range range;

        mesh(renderer *of, neap_range at) : owner(of), range(at) {}
        mesh(mesh &&other) noexcept : owner(other.owner), range(std::exchange(other.range, {})) {}
        ~mesh() { owner->vram.free_after(range.handle, owner->last_submitted_); }
    };

    // If either allocator is full, the ball is not drawn until a later frame has room.
    void add_mesh(entity_id id, size_t size) {
        void *staged = uploads.alloc(size, 16);
        neap_range range = staged ? vram.alloc(size, 256) : neap_range{NEAP_NO_OFFSET, {}};
        if (range.offset != NEAP_NO_OFFSET) {
            std::memset(staged, 0, size); // the vertices, which the GPU is to copy to range.offset
            meshes_.add(id, {this, range});
        }
    }

    void list_visible(neap_rows rows, draw_list &list) const {
        for (uint32_t row = rows.begin; row < rows.end; row++) {
            const mesh *shape = meshes_.get(now_.bodies.handle_of(row));
            if (shape && now_.bodies[row].position.x > -5)
                draw_list_push(&list, {shape->range.offset, now_.bodies[row].position, 1});
        }
    }

    const world &now_;
    uint64_t tickets_[IN_FLIGHT] = {}, last_submitted_ = 0;
    component<mesh> meshes_;
};
