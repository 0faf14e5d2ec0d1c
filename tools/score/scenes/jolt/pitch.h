// What some Jolt scenes share: a flat pitch, on which the players push balls about.
#pragma once

#include "jolt_game.h"

#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>

#include <cstdlib>
#include <vector>

class Pitch : public JoltGame {
protected:
    Pitch() {
        using namespace JPH;
        add_body(new BoxShape(Vec3(100, 1, 100)), RVec3(0, -1, 0), EMotionType::Static);
        for (int i = 0; i < 40; i++)
            balls.push_back(add_body(new SphereShape(0.5f), RVec3(i % 8 * 2 - 7, 0.5f, i / 8 * 2), EMotionType::Dynamic));
    }

    void push_balls(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (size_t i = 0; i < balls.size(); i++) {
            rbbench_pad pad = rbbench_read_pad(f, i % players);
            bodies().AddImpulse(balls[i], JPH::Vec3(pad.stick_x, 0, pad.stick_y) * 0.3f);
        }
    }

    void update_world(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        if (physics.Update(frame_time, 1, &scratch, &jobs) != JPH::EPhysicsUpdateError::None)
            std::abort(); // contacts were dropped
        rbbench_observe(f, "awake bodies", physics.GetNumActiveBodies(JPH::EBodyType::RigidBody));
    }

    std::vector<JPH::BodyID> balls;
};
