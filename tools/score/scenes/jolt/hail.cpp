// A spell brings down hail for a fifth of a second. Each stone is a lump that
// is swept from the sky, and knocks what it hits: a short burst, in queries.
#include "pitch.h"

#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

using namespace JPH;

class Hail : public Pitch {
public:
    Hail() {
        for (int i = 0; i < 36; i++)
            add_body(new CylinderShape(2, 0.6f), RVec3(i % 6 * 6 - 14, 2, i / 6 * 6 - 11), EMotionType::Static);
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number >= casting_frame && f->number < casting_frame + spell_frames)
            drop_hailstones(f);
        update_world(f);
        keep_balls_in_play(f);
    }

private:
    static constexpr int64_t casting_frame = 140, spell_frames = 12;
    static constexpr int stones_a_frame = 1600;

    // Stones fall in a sunflower's pattern, which turns from frame to frame.
    static Vec3 scatter(int stone, int64_t frame) {
        float angle = stone * 2.39996f + frame;
        return Vec3(Cos(angle), 0, Sin(angle)) * 14 * std::sqrt(static_cast<float>(stone) / stones_a_frame);
    }

    void drop_hailstones(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        const Vec3 fall(6, -21, 0);
        RVec3 cloud = bodies().GetPosition(balls[0]) + Vec3(0, 20, 0);
        for (int i = 0; i < stones_a_frame; i++) {
            RShapeCast sweep(hailstone, Vec3::sReplicate(1), RMat44::sTranslation(cloud + scatter(i, f->number)), fall);
            ClosestHitCollisionCollector<CastShapeCollector> first;
            physics.GetNarrowPhaseQueryNoLock().CastShape(sweep, ShapeCastSettings(), RVec3::sZero(), first);
            if (first.HadHit())
                bodies().AddImpulse(first.mHit.mBodyID2, fall * 0.3f, RVec3(first.mHit.mContactPointOn2));
        }
    }

    void keep_balls_in_play(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (BodyID ball : balls)
            if (Vec3 from_centre(bodies().GetPosition(ball)); from_centre.Length() > 15)
                bodies().AddImpulse(ball, from_centre * -4);
    }

    RefConst<Shape> hailstone = new CylinderShape(0.3f, 0.25f);
};

const rbbench_game *rbbench_entry() { return jolt_table<Hail>("jolt-hail"); }
