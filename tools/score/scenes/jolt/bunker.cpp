// A turret shoots at the balls over a bunker of blocks, and chips away the blocks
// that it hits. A snapshot says which blocks stand, but cannot hold the shapes
// made of them, so every wall is welded again: a cost after each restore.
#include "pitch.h"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>

#include <algorithm>
#include <bitset>

using namespace JPH;

class Bunker : public Pitch {
public:
    void step(const rbbench_frame *f) {
        push_balls(f);
        weld_walls(f);
        if (f->number % reload_frames == 0)
            fire_turret(f);
        update_world(f);
    }

    // cppcheck-suppress duplInheritedMember ; jolt_table calls the game's own
    void save(StateRecorder &out) const {
        Pitch::save(out);
        out.WriteBytes(broken, sizeof broken);
    }

    // cppcheck-suppress duplInheritedMember
    bool restore(StateRecorder &in) {
        bool restored = Pitch::restore(in);
        in.ReadBytes(broken, sizeof broken);
        std::fill_n(shapes, walls, nullptr);
        return restored;
    }

private:
    static constexpr int64_t reload_frames = 6;
    static constexpr int walls = 360, columns = 16, blocks_in_a_wall = 256;
    static constexpr float block_size = 0.15f;

    // Short walls stand end to end, in lines between the turret and the pitch.
    static Vec3 place_of(int wall, int block) {
        const int walls_in_a_line = 20;
        Vec3 corner(wall % walls_in_a_line * columns * block_size - 24, 0, -30 - wall / walls_in_a_line);
        return corner + Vec3(block % columns + 0.5f, block / columns + 0.5f, 0) * block_size;
    }

    // Makes one shape of each wall that has none, from its standing blocks.
    void weld_walls(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (int wall = 0; wall < walls; wall++) {
            if (shapes[wall])
                continue;
            StaticCompoundShapeSettings settings;
            for (int block = 0; block < blocks_in_a_wall; block++)
                if (!broken[wall][block])
                    settings.AddShape(place_of(wall, block), Quat::sIdentity(), block_shape, block);
            shapes[wall] = StaticCast<CompoundShape>(settings.Create(scratch).Get());
        }
    }

    // A shot breaks the nearest block in its way, or else knocks the ball.
    void fire_turret(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        const Vec3 turret(0, 2, -50);
        BodyID ball = balls[f->number / reload_frames % balls.size()];
        RayCast shot(turret, Vec3(bodies().GetPosition(ball)) - turret);
        RayCastResult hit;
        int struck = -1;
        for (int wall = 0; wall < walls; wall++)
            if (shapes[wall]->CastRay(shot.Translated(-shapes[wall]->GetCenterOfMass()), SubShapeIDCreator(), hit))
                struck = wall;
        if (struck < 0) {
            bodies().AddImpulse(ball, shot.mDirection * 20);
            return;
        }
        SubShapeID rest;
        uint32 index = shapes[struck]->GetSubShapeIndexFromID(hit.mSubShapeID2, rest);
        broken[struck][shapes[struck]->GetCompoundUserData(index)] = true;
        shapes[struck] = nullptr;
    }

    std::bitset<blocks_in_a_wall> broken[walls];
    RefConst<CompoundShape> shapes[walls]; // only shots meet them, so they need no bodies
    RefConst<Shape> block_shape = new BoxShape(Vec3::sReplicate(block_size / 2));
};

const rbbench_game *rbbench_entry() { return jolt_table<Bunker>("jolt-bunker"); }
