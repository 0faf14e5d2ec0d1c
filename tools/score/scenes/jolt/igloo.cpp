// An igloo stands beside the pitch. A snapshot says only how many blocks it has,
// so the step after a load makes a hull for each and joins them into one shape
// again: a cost that follows each restore.
#include "pitch.h"

#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>

using namespace JPH;

class Igloo : public Pitch {
public:
    void step(const rbbench_frame *f) {
        if (stale)
            stack_blocks(f);
        push_balls(f);
        update_world(f);
    }

    void save(StateRecorder &out) const {
        out.Write(block_count);
        JoltGame::save(out);
    }

    bool restore(StateRecorder &in) {
        in.Read(block_count);
        stale = true;
        return JoltGame::restore(in);
    }

private:
    static constexpr int courses = 14, blocks_a_course = 60;
    static constexpr float radius = 6, thickness = 0.5f, course_angle = 0.1f, block_angle = 2 * JPH_PI / blocks_a_course;

    // A block is a piece of the dome, and every other course is set off by half of one.
    static Array<Vec3> outline(int block) {
        int course = block / blocks_a_course;
        Array<Vec3> points;
        for (float r : {radius - thickness, radius})
            for (float up : {0.0f, 1.0f})
                for (float along : {0.0f, 0.5f, 1.0f}) {
                    float pitch = (course + up) * course_angle, yaw = (block + along + course * 0.5f) * block_angle;
                    points.push_back(r * Vec3(Cos(pitch) * Cos(yaw), Sin(pitch), Cos(pitch) * Sin(yaw)));
                }
        return points;
    }

    RefConst<Shape> dome() const {
        StaticCompoundShapeSettings blocks;
        for (int block = 0; block < block_count; block++)
            blocks.AddShape(Vec3::sZero(), Quat::sIdentity(), new ConvexHullShapeSettings(outline(block)));
        return blocks.Create().Get().GetPtr();
    }

    void stack_blocks(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        bodies().SetShape(igloo, dome(), false, EActivation::DontActivate);
        stale = false;
    }

    int block_count = courses * blocks_a_course;
    BodyID igloo = add_body(dome(), RVec3(0, 0, -40), EMotionType::Static);
    bool stale = false;
};

const rbbench_game *rbbench_entry() { return jolt_table<Igloo>("jolt-igloo"); }
