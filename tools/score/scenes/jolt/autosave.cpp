// A match in an orchard is saved at fixed times, so that it can be taken up
// later. The whole scene is written out, with every tree's shape: a period, in
// the engine's serializer.
#include "pitch.h"

#include <Jolt/Core/StreamWrapper.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/PhysicsScene.h>

#include <sstream>

using namespace JPH;

class Autosave : public Pitch {
public:
    Autosave() {
        for (int i = 0; i < rows * trees_a_row; i++) {
            RVec3 at((i % trees_a_row - trees_a_row / 2) * spacing, 0, first_row + i / trees_a_row * spacing);
            add_body(grow_tree(i), at, EMotionType::Static);
        }
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        update_world(f);
        if (f->number >= first_save && (f->number - first_save) % save_period == 0)
            write_saved_game(f);
    }

private:
    static constexpr int64_t first_save = 75, save_period = 60;
    static constexpr int rows = 18, trees_a_row = 40, boughs = 24;
    static constexpr float spacing = 4, first_row = 20;
    static constexpr float trunk = 1.2f, trunk_radius = 0.25f, bough_radius = 0.1f, bough_lean = 0.8f;

    static RefConst<Shape> grow_tree(int seed) {
        StaticCompoundShapeSettings tree;
        tree.AddShape(Vec3(0, trunk, 0), Quat::sIdentity(), new CapsuleShape(trunk, trunk_radius));
        for (int i = 0; i < boughs; i++) {
            float reach = trunk * (2 + Sin(static_cast<float>(seed * boughs + i))) / 4;
            Quat way = Quat::sRotation(Vec3::sAxisY(), seed + i) * Quat::sRotation(Vec3::sAxisX(), bough_lean);
            tree.AddShape(Vec3(0, 2 * trunk, 0) + way * Vec3(0, reach, 0), way, new CapsuleShape(reach, bough_radius));
        }
        return tree.Create().Get();
    }

    void write_saved_game(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        PhysicsScene orchard;
        orchard.FromPhysicsSystem(&physics);
        std::ostringstream bytes;
        StreamOutWrapper out(bytes);
        orchard.SaveBinaryState(out, true, true);
        saved_game = bytes.str();
        rbbench_observe(f, "saved bytes", saved_game.size());
    }

    std::string saved_game; // play never reads it, so snapshots leave it out
};

const rbbench_game *rbbench_entry() { return jolt_table<Autosave>("jolt-autosave"); }
