// Logs drift down a river beside the pitch, well apart and so nearly free. A boom
// is lowered across it, and they pile up behind: a ramp, in the engine's step.
#include "pitch.h"

#include <Jolt/Physics/Collision/Shape/CylinderShape.h>

using namespace JPH;

class Logjam : public Pitch {
public:
    Logjam() {
        for (float side : {-1.0f, 1.0f})
            add_body(new BoxShape(Vec3(200, 10, 1)), RVec3(0, 10, river_z + side * 4.5f), EMotionType::Static);
        boom = add_body(new BoxShape(Vec3(1, 10, 3.5f)), RVec3(boom_x, 40, river_z), EMotionType::Static);
        RefConst<Shape> trunk = new CylinderShape(0.7f, 0.25f);
        for (int i = 0; i < 240; i++) {
            RVec3 at(-8 - i / 4 * 0.8f, surface, river_z + i % 4 * 1.7f - 2.55f);
            BodyID log = add_body(trunk, at, EMotionType::Dynamic, EActivation::Activate);
            Quat lying = Quat::sRotation(Vec3::sAxisY(), 0.1f * Sin(i)) * Quat::sRotation(Vec3::sAxisX(), JPH_PI / 2);
            bodies().SetRotation(log, lying, EActivation::Activate);
            bodies().SetGravityFactor(log, 0); // carry_logs keeps it afloat
            logs.push_back(log);
        }
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number == lowering_frame)
            bodies().SetPosition(boom, RVec3(boom_x, 10, river_z), EActivation::DontActivate);
        carry_logs(f);
        update_world(f);
    }

private:
    static constexpr int64_t lowering_frame = 90;
    static constexpr float river_z = 50, surface = 3, boom_x = 9, current = 12;

    // The water drags each log towards its own speed, and towards the surface.
    void carry_logs(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (BodyID log : logs) {
            Vec3 water(current, 4 * (surface - bodies().GetPosition(log).GetY()), 0);
            bodies().AddLinearVelocity(log, (water - bodies().GetLinearVelocity(log)) * 0.04f);
        }
    }

    BodyID boom;
    std::vector<BodyID> logs;
};

const rbbench_game *rbbench_entry() { return jolt_table<Logjam>("jolt-logjam"); }
