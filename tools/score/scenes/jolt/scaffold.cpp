// A player finishes a scaffold. Its tubes are welded into one shape, and the
// balls that it would trap are thrown clear: one tall frame, in a compound shape.
#include "pitch.h"

#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>

using namespace JPH;

class Scaffold : public Pitch {
public:
    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number == finishing_frame)
            throw_balls_clear(weld_tubes(f), f);
        update_world(f);
    }

private:
    static constexpr int64_t finishing_frame = 117;
    static constexpr int bays = 24, storeys = 14; // each is a cube of a metre

    RefConst<Shape> weld_tubes(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        StaticCompoundShapeSettings frame;
        frame.mSubShapes.reserve(3 * bays * bays * storeys);
        for (int i = 0; i < bays * bays * storeys; i++) {
            int column = i % bays, row = i / bays % bays, storey = i / (bays * bays);
            for (Vec3 along : {Vec3::sAxisX(), Vec3::sAxisY(), Vec3::sAxisZ()})
                frame.AddShape(Vec3(column, storey, row) + along / 2, Quat::sFromTo(Vec3::sAxisY(), along), tube);
        }
        return frame.Create().Get();
    }

    void throw_balls_clear(const Shape *scaffold, const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        ClosestHitPerBodyCollisionCollector<CollideShapeCollector> trapped;
        RMat44 site = RMat44::sTranslation(RVec3(2, 0.5f, 2) + scaffold->GetCenterOfMass());
        physics.GetNarrowPhaseQueryNoLock().CollideShape(scaffold, Vec3::sReplicate(1), site, {}, RVec3::sZero(), trapped);
        for (const CollideShapeResult &hit : trapped.mHits)
            bodies().AddImpulse(hit.mBodyID2, Vec3(0, 2000, -2000));
    }

    RefConst<Shape> tube = new CapsuleShape(0.45f, 0.05f);
};

const rbbench_game *rbbench_entry() { return jolt_table<Scaffold>("jolt-scaffold"); }
