// The gates open, and fans run onto the pitch after the balls. Each is a
// character controller: a rise that lasts, outside the physics update.
#include "pitch.h"

#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>

using namespace JPH;

class Fans : public Pitch {
public:
    Fans() {
        for (int i = 0; i < 600; i++) // seats, which fans climb over
            add_body(new BoxShape(Vec3(0.4f, 0.15f, 0.4f)), RVec3(Cos(i * 0.0628f), 0, Sin(i * 0.0628f)) * (16 + i / 100) + Vec3(0, 0.15f, 0), EMotionType::Static);
        CharacterVirtualSettings settings;
        settings.mShape = new CylinderShape(0.9f, 0.3f);
        for (uint32 i = 0; i < 240; i++) {
            settings.mID = CharacterID(i);
            float angle = i * 0.157f, distance = 22 + i / 40;
            fans.emplace_back(new CharacterVirtual(&settings, RVec3(Cos(angle) * distance, 0.92f, Sin(angle) * distance), Quat::sIdentity(), &physics));
        }
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number >= opening_frame)
            move_fans(f);
        update_world(f);
    }

    void save(StateRecorder &out) const {
        JoltGame::save(out);
        for (const Ref<CharacterVirtual> &fan : fans)
            fan->SaveState(out);
    }

    bool restore(StateRecorder &in) {
        if (!JoltGame::restore(in))
            return false;
        for (const Ref<CharacterVirtual> &fan : fans)
            fan->RestoreState(in);
        return true;
    }

private:
    static constexpr int64_t opening_frame = 112;

    void move_fans(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (size_t i = 0; i < fans.size(); i++) {
            Vec3 to_ball(bodies().GetPosition(balls[i % balls.size()]) - fans[i]->GetPosition());
            Vec3 run = (to_ball * Vec3(1, 0, 1)).NormalizedOr(Vec3::sZero()) * 5;
            fans[i]->SetLinearVelocity(run + physics.GetGravity() * frame_time);
            fans[i]->ExtendedUpdate(frame_time, physics.GetGravity(), {}, {}, {}, {}, {}, scratch);
        }
    }

    std::vector<Ref<CharacterVirtual>> fans;
};

const rbbench_game *rbbench_entry() { return jolt_table<Fans>("jolt-fans"); }
