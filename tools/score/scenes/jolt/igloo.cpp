// The players build an igloo, block by block. Jolt's snapshots hold no shapes, so
// after a restore the game joins all its blocks into one compound shape again:
// a cost that follows each restore.
#include "pitch.h"

#include <Jolt/Physics/Collision/Shape/MutableCompoundShape.h>

using namespace JPH;

class Igloo : public Pitch {
public:
    Igloo() { igloo = add_body(block, RVec3(0, 0, -2 * radius), EMotionType::Static); }

    void step(const rbbench_frame *f) {
        if (!walls)
            assemble_walls(f);
        if (f->number % frames_a_block == 0)
            lay_block(f);
        push_balls(f);
        update_world(f);
    }

    void save(StateRecorder &out) const {
        out.Write(blocks_laid);
        JoltGame::save(out);
    }

    bool restore(StateRecorder &in) {
        in.Read(blocks_laid);
        walls = nullptr;
        return JoltGame::restore(in);
    }

private:
    static constexpr int64_t frames_a_block = 10;
    static constexpr int blocks_at_kickoff = 2500, blocks_a_course = 90;
    static constexpr float radius = 9, course_angle = 0.04f, half_block = 0.3f;

    // The blocks go round in one rising spiral, and lean inwards.
    void add_block(int number) {
        float turns = static_cast<float>(number) / blocks_a_course;
        Quat facing = Quat::sRotation(Vec3::sAxisY(), 2 * JPH_PI * turns) * Quat::sRotation(Vec3::sAxisZ(), course_angle * turns);
        walls->AddShape(facing * Vec3(radius, 0, 0), facing, block);
    }

    void assemble_walls(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        walls = new MutableCompoundShape;
        for (int i = 0; i < blocks_laid; i++)
            add_block(i);
        bodies().SetShape(igloo, walls, false, EActivation::DontActivate);
    }

    void lay_block(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        add_block(blocks_laid++);
        bodies().NotifyShapeChanged(igloo, walls->GetCenterOfMass(), false, EActivation::DontActivate);
    }

    RefConst<Shape> block = new BoxShape(Vec3::sReplicate(half_block));
    Ref<MutableCompoundShape> walls;
    BodyID igloo;
    int blocks_laid = blocks_at_kickoff;
};

const rbbench_game *rbbench_entry() { return jolt_table<Igloo>("jolt-igloo"); }
