// Bullet, under a budget. It does not test what it allocates for null, so its heap has a fallback.
#pragma once

#include "world.hpp"

#include <btBulletDynamicsCommon.h>
#include <memory>
#include <optional>

class physics {
public:
    neap::heap memory;

    physics(world &now, size_t budget, neap_allocator parent)
        : memory(neap::desc("physics", budget).parent(parent).fallback(neap_libc_allocator())), now_(now),
          balls_(MOST_ENTITIES, now.entities.keys(), neap::desc("rigid bodies").parent(parent)) {
        hooked = &memory;
        btAlignedAllocSetCustomAligned(
            [](size_t size, int align) { return hooked->alloc(size, static_cast<size_t>(align)); },
            [](void *block) { hooked->free(block); });
    }
    ~physics() {
        restart();
        btAlignedAllocSetCustomAligned(nullptr, nullptr);
        hooked = nullptr;
    }

    /// Forgets what Bullet remembers between steps, such as contacts. That is in no save.
    void restart() {
        balls_.reset();
        scene_.reset();
    }

    void step() {
        scene &current = scene_ ? *scene_ : scene_.emplace();
        for (uint32_t row = 0; row < now_.bodies.count(); row++) {
            entity_id id = now_.bodies.handle_of(row);
            if (!balls_.get(id))
                balls_.add(id, current.add_ball(now_.bodies[row].position));
            vec3 velocity = now_.bodies[row].velocity;
            (*balls_.get(id))->setLinearVelocity({velocity.x, velocity.y, velocity.z});
        }
        current.dynamics.stepSimulation(1.0F / 30, 0);
        for (uint32_t row = 0; row < now_.bodies.count(); row++) {
            const btRigidBody &moved = **balls_.get(now_.bodies.handle_of(row));
            now_.bodies[row] = {plain(moved.getCenterOfMassPosition()), plain(moved.getLinearVelocity())};
        }
    }

private:
    struct remove_ball {
        btDynamicsWorld *dynamics;
        void operator()(btRigidBody *gone) const {
            dynamics->removeRigidBody(gone);
            delete gone;
        }
    };
    using ball = std::unique_ptr<btRigidBody, remove_ball>;

    struct scene {
        btDefaultCollisionConfiguration configuration{with_small_pools()};
        btCollisionDispatcher dispatcher{&configuration};
        btSimpleBroadphase broadphase{MOST_ENTITIES + 1}; // btDbvtBroadphase's order depends on addresses
        btSequentialImpulseConstraintSolver solver;
        btStaticPlaneShape plane{{0, 1, 0}, 0};
        btSphereShape sphere{0.5F};
        btRigidBody ground{0, nullptr, &plane};
        btDiscreteDynamicsWorld dynamics{&dispatcher, &broadphase, &solver, &configuration};

        scene() { dynamics.addRigidBody(&ground); }

        ball add_ball(vec3 at) {
            btRigidBody::btRigidBodyConstructionInfo info(1, nullptr, &sphere);
            info.m_startWorldTransform.setOrigin({at.x, at.y, at.z});
            ball added(new btRigidBody(info), {&dynamics}); // its operator new calls the hook too
            dynamics.addRigidBody(added.get());
            return added;
        }
    };

    // By default Bullet sets megabytes aside for contacts. The heap serves them as they are needed.
    static btDefaultCollisionConstructionInfo with_small_pools() {
        btDefaultCollisionConstructionInfo info;
        info.m_defaultMaxPersistentManifoldPoolSize = info.m_defaultMaxCollisionAlgorithmPoolSize = 1;
        return info;
    }
    static vec3 plain(const btVector3 &v) { return {v.x(), v.y(), v.z()}; }

    static inline neap::heap *hooked; // Bullet's hooks get no user pointer
    world &now_;
    std::optional<scene> scene_;
    component<ball> balls_; // a ball leaves the scene when its entity is removed
};
