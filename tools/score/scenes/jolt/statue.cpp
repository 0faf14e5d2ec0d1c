// A statue is smashed, and each shard gets a convex hull around its share of
// the model's vertices: one tall frame.
#include "pitch.h"

#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>

using namespace JPH;

class Statue : public Pitch {
public:
    Statue() {
        for (int i = 0; i < pieces; i++) {
            shards[i] = add_body(block, RVec3(30 + i % 2, 0.5f + i / 2, 30), EMotionType::Dynamic);
            for (int v = 0; v < vertices_a_piece; v++) {
                float y = 1 - 2 * (v + 0.5f) / vertices_a_piece, ring = std::sqrt(1 - y * y), angle = v * 2.39996f;
                model[i].push_back(Vec3(ring * Cos(angle), y, ring * Sin(angle)) * (0.45f + 0.03f * Sin(v * 0.7f + i)));
            }
        }
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number == smashing_frame)
            shatter(f);
        update_world(f);
    }

    void save(StateRecorder &out) const {
        out.Write(smashed);
        JoltGame::save(out);
    }

    // Jolt does not save shapes. A hull is missing if another process made the snapshot.
    bool restore(StateRecorder &in) {
        in.Read(smashed);
        for (int i = 0; i < pieces; i++) {
            if (smashed && !hulls[i])
                hulls[i] = ConvexHullShapeSettings(model[i]).Create().Get();
            physics.GetBodyLockInterfaceNoLock().TryGetBody(shards[i])->SetShapeInternal(smashed ? hulls[i] : block, false);
        }
        return JoltGame::restore(in);
    }

private:
    static constexpr int64_t smashing_frame = 152;
    static constexpr int pieces = 8, vertices_a_piece = 1500;

    void shatter(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        smashed = true;
        for (int i = 0; i < pieces; i++) {
            hulls[i] = ConvexHullShapeSettings(model[i]).Create().Get();
            bodies().SetShape(shards[i], hulls[i], false, EActivation::Activate);
            bodies().SetLinearVelocity(shards[i], Vec3(i % 2 * 8 - 4, 6 + i, i % 3 - 1));
        }
    }

    bool smashed = false;
    Array<Vec3> model[pieces];
    RefConst<Shape> block = new BoxShape(Vec3::sReplicate(0.5f)), hulls[pieces];
    BodyID shards[pieces];
};

const rbbench_game *rbbench_entry() { return jolt_table<Statue>("jolt-statue"); }
