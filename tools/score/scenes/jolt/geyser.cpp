// A geyser erupts under the pitch and runs dry. Each puff of its steam lifts
// the balls that it touches: a rise that decays, in overlap tests.
#include "pitch.h"

#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>

using namespace JPH;

class Geyser : public Pitch {
public:
    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number >= erupting_frame)
            vent_steam(f);
        update_world(f);
    }

private:
    static constexpr int64_t erupting_frame = 94;
    static constexpr int first_puffs = 2600;
    static constexpr float half_life = 9; // in frames

    void vent_steam(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        int puffs = static_cast<int>(first_puffs * std::exp2((erupting_frame - f->number) / half_life));
        for (int i = 0; i < puffs; i++) {
            float angle = i * 2.39996f, reach = 8 * std::sqrt(static_cast<float>(i) / first_puffs);
            RVec3 at(Cos(angle) * reach, 0.7f + i % 5 * 0.3f, 4 + Sin(angle) * reach);
            AllHitCollisionCollector<CollideShapeCollector> touched;
            physics.GetNarrowPhaseQueryNoLock().CollideShape(puff, Vec3::sReplicate(1), RMat44::sTranslation(at), {}, RVec3::sZero(), touched);
            for (const CollideShapeResult &hit : touched.mHits)
                bodies().AddImpulse(hit.mBodyID2, Vec3(0, 0.4f, 0));
        }
    }

    RefConst<Shape> puff = new SphereShape(1.4f);
};

const rbbench_game *rbbench_entry() { return jolt_table<Geyser>("jolt-geyser"); }
