// Two players roll about a yard among footballs, until a cannonball brings down
// the brick keep. docs/guides/jolt.md says how to build and run it.
#include "jolt_game.h"

#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

using namespace JPH;

class Collapse : public JoltGame {
public:
    Collapse() {
        add_body(new BoxShape(Vec3(100, 1, 100)), RVec3(0, -1, 0), EMotionType::Static);
        build_keep();
        cannonball = add_body(new SphereShape(1.5f), RVec3(-25, 1.5f, 0), EMotionType::Dynamic);
        for (uint32_t p = 0; p < players; p++)
            avatars[p] = add_body(new SphereShape(0.5f), RVec3(4.0f * p, 0.5f, 40), EMotionType::Dynamic);
        for (int i = 0; i < 48; i++)
            footballs.push_back(add_body(new SphereShape(0.3f), RVec3(i % 8 * 2 - 6, 0.3f, 42 + i / 8 * 2), EMotionType::Dynamic));
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        steer_avatars(f);
        herd_footballs(f);
        if (f->number == firing_frame)
            bodies().SetLinearVelocity(cannonball, Vec3(40, 4, 0));
        simulate(f);
    }

private:
    static constexpr int64_t firing_frame = 90;

    // The bricks start asleep, and cost next to nothing until they are hit.
    void build_keep() {
        RefConst<Shape> brick = new BoxShape(Vec3(0.5f, 0.25f, 0.5f));
        for (int row = 0; row < 12; row++)
            for (int x = 0; x < 3; x++)
                for (int z = 0; z < 8; z++) {
                    float bond = row % 2 * 0.5f;
                    add_body(brick, RVec3(x * 1.05f + bond, 0.25f + row * 0.5f, z * 1.05f + bond - 4), EMotionType::Dynamic);
                }
    }

    void steer_avatars(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (uint32_t p = 0; p < players; p++) {
            rbbench_pad pad = rbbench_read_pad(f, p);
            bodies().AddImpulse(avatars[p], Vec3(pad.stick_x, 0, pad.stick_y));
        }
    }

    // Each football drifts towards a player, which keeps it in play.
    void herd_footballs(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (size_t i = 0; i < footballs.size(); i++) {
            Vec3 towards(bodies().GetPosition(avatars[i % players]) - bodies().GetPosition(footballs[i]));
            bodies().AddImpulse(footballs[i], towards.NormalizedOr(Vec3::sZero()));
        }
    }

    void simulate(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        EPhysicsUpdateError error = physics.Update(frame_time, 1, &scratch, &jobs);
        if (error != EPhysicsUpdateError::None) {
            std::fprintf(stderr, "Jolt dropped contacts (error %u): raise max_contacts\n", static_cast<unsigned>(error));
            std::abort();
        }
        rbbench_observe(f, "awake bodies", physics.GetNumActiveBodies(EBodyType::RigidBody));
    }

    BodyID cannonball, avatars[players];
    std::vector<BodyID> footballs;
};

const rbbench_game *rbbench_entry() { return jolt_table<Collapse>("collapse"); }
