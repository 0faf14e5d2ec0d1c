// A stand gives way, and its spectators fall on the pitch as ragdolls that keep
// struggling: a rise that lasts, in joints and contacts.
#include "pitch.h"

#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>

using namespace JPH;

class Ragdolls : public Pitch {
public:
    Ragdolls() {
        for (int i = 0; i < 30; i++)
            add_spectator(RVec3(i % 10 * 2.5f - 12, 1.6f + i / 10 * 0.4f, 30 + i / 10 * 1.5f));
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number >= falling_frame)
            struggle(f);
        update_world(f);
    }

private:
    static constexpr int64_t falling_frame = 115;

    // A ragdoll sleeps where it is put, until something pushes it.
    void add_spectator(RVec3Arg chest) {
        BodyID torso = add_body(new BoxShape(Vec3(0.2f, 0.3f, 0.12f)), chest, EMotionType::Dynamic);
        torsos.push_back(torso);
        add_limb(torso, chest + Vec3(0, 0.35f, 0), Vec3::sAxisY(), 1);
        for (float side : {-1.0f, 1.0f}) {
            add_limb(torso, chest + Vec3(side * 0.25f, 0.2f, 0), Vec3(side, 0, 0), 2);
            add_limb(torso, chest + Vec3(side * 0.12f, -0.35f, 0), -Vec3::sAxisY(), 3);
        }
    }

    void add_limb(BodyID parent, RVec3 joint, Vec3Arg along, int bones) {
        for (int i = 0; i < bones; i++) {
            BodyID bone = add_body(new BoxShape(Vec3::sReplicate(0.07f) + along.Abs() * 0.08f), joint + along * 0.19f, EMotionType::Dynamic);
            SwingTwistConstraintSettings settings;
            settings.mPosition1 = settings.mPosition2 = joint;
            settings.mTwistAxis1 = settings.mTwistAxis2 = along;
            settings.mPlaneAxis1 = settings.mPlaneAxis2 = Vec3::sAxisZ();
            settings.mNormalHalfConeAngle = settings.mPlaneHalfConeAngle = 0.9f;
            settings.mTwistMinAngle = -0.3f;
            settings.mTwistMaxAngle = 0.3f;
            physics.AddConstraint(bodies().CreateConstraint(&settings, parent, bone));
            parent = bone;
            joint += along * 0.38f;
        }
    }

    void struggle(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (size_t i = 0; i < torsos.size(); i++) {
            float phase = f->number * 0.2f + i;
            bodies().AddAngularImpulse(torsos[i], Vec3(Sin(phase), Cos(phase), 0) * 2);
        }
    }

    std::vector<BodyID> torsos;
};

const rbbench_game *rbbench_entry() { return jolt_table<Ragdolls>("jolt-ragdolls"); }
