// The balls roll on a floor of tiles, which sink a little under them. The floor is
// one compound shape, and Jolt's snapshots leave shapes out, so after a rollback
// the game puts every tile back where it belongs: a cost after each restore.
#include "pitch.h"

#include <Jolt/Physics/Collision/Shape/MutableCompoundShape.h>

using namespace JPH;

class Tiles : public Pitch {
public:
    Tiles() {
        RefConst<Shape> slab = new BoxShape(Vec3(0.5f, 0.25f, 0.5f));
        MutableCompoundShapeSettings settings;
        for (int tile = 0; tile < count; tile++)
            settings.AddShape(place_of(tile), Quat::sIdentity(), slab);
        tiles = static_cast<MutableCompoundShape *>(settings.Create().Get().GetPtr());
        floor = add_body(tiles, RVec3::sZero(), EMotionType::Static);
        for (BodyID ball : balls)
            bodies().SetPosition(ball, bodies().GetPosition(ball) + Vec3(0, 0.5f, 0), EActivation::Activate);
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        if (out_of_date)
            lay_tiles(f);
        push_balls(f);
        sink_tile(f);
        update_world(f);
    }

    void save(StateRecorder &out) const {
        out.WriteBytes(millimetres_sunk, sizeof millimetres_sunk);
        JoltGame::save(out);
    }

    bool restore(StateRecorder &in) {
        in.ReadBytes(millimetres_sunk, sizeof millimetres_sunk);
        out_of_date = true;
        return JoltGame::restore(in);
    }

private:
    static constexpr int side = 44, count = side * side, deepest = 200;

    Vec3 place_of(int tile) const {
        return Vec3(tile % side - side / 2 + 0.5f, 0.25f - millimetres_sunk[tile] / 1000.0f, tile / side - side / 2 + 0.5f);
    }

    void move_tile(int tile) { tiles->ModifyShape(tile, place_of(tile), Quat::sIdentity()); }

    void lay_tiles(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (int tile = 0; tile < count; tile++)
            move_tile(tile);
        out_of_date = false;
    }

    // The balls take turns, one in each frame.
    void sink_tile(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        auto cell = [](float metres) { return Clamp(static_cast<int>(metres + side / 2), 0, side - 1); };
        RVec3 at = bodies().GetPosition(balls[f->number % balls.size()]);
        int tile = cell(at.GetZ()) * side + cell(at.GetX());
        millimetres_sunk[tile] = std::min(millimetres_sunk[tile] + 10, deepest);
        move_tile(tile);
        bodies().NotifyShapeChanged(floor, tiles->GetCenterOfMass(), false, EActivation::DontActivate);
    }

    uint8 millimetres_sunk[count] = {};
    bool out_of_date = false; // whether the shape may differ from millimetres_sunk
    Ref<MutableCompoundShape> tiles;
    BodyID floor;
};

const rbbench_game *rbbench_entry() { return jolt_table<Tiles>("jolt-tiles"); }
