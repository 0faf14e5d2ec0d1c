// Every so often a sprinkler waters the turf. The game finds which tufts the
// spray reaches past balls and posts, and those grow: a period, in ray casts.
#include "pitch.h"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>

using namespace JPH;

class Turf : public Pitch {
public:
    Turf() {
        for (int i = 0; i < 48; i++)
            add_body(new CapsuleShape(1.5f, 0.3f), RVec3(Cos(i * 0.9f) * (11 + i % 7), 1.5f, Sin(i * 0.9f) * (11 + i % 7)), EMotionType::Static);
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number >= first_watering && (f->number - first_watering) % watering_period == 0)
            water_turf(f);
        drag_in_grass(f);
        update_world(f);
    }

    void save(StateRecorder &out) const {
        out.WriteBytes(heights, sizeof heights);
        JoltGame::save(out);
    }

    bool restore(StateRecorder &in) {
        in.ReadBytes(heights, sizeof heights);
        return JoltGame::restore(in);
    }

private:
    static constexpr int64_t first_watering = 66, watering_period = 42;
    static constexpr int tufts = 160, tufts_a_metre = 4; // along each side

    void water_turf(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        const RVec3 nozzle(0, 2, -4);
        for (int z = 0; z < tufts; z++)
            for (int x = 0; x < tufts; x++) {
                RVec3 tuft = RVec3(x - tufts / 2, 0.2f, z - tufts / 2) / tufts_a_metre;
                RayCastResult hit;
                if (!physics.GetNarrowPhaseQueryNoLock().CastRay({nozzle, Vec3(tuft - nozzle)}, hit))
                    heights[z][x]++;
            }
    }

    void drag_in_grass(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        auto cell = [](float metres) { return Clamp(static_cast<int>(metres * tufts_a_metre) + tufts / 2, 0, tufts - 1); };
        for (BodyID ball : balls) {
            RVec3 at = bodies().GetPosition(ball);
            bodies().AddImpulse(ball, bodies().GetLinearVelocity(ball) * -2 * heights[cell(at.GetZ())][cell(at.GetX())]);
        }
    }

    uint8 heights[tufts][tufts] = {};
};

const rbbench_game *rbbench_entry() { return jolt_table<Turf>("jolt-turf"); }
