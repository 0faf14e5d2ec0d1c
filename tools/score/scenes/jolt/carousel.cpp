// A carousel starts to turn, and the barrels that slept on its deck ride along
// for the rest of the match: a rise that lasts, in contacts.
#include "pitch.h"

#include <Jolt/Physics/Collision/Shape/CylinderShape.h>

using namespace JPH;

class Carousel : public Pitch {
public:
    Carousel() {
        const RVec3 hub(0, 1, -50);
        deck = add_body(new BoxShape(Vec3(12, 0.25f, 12)), hub, EMotionType::Kinematic);
        RefConst<Shape> barrel = new CylinderShape(0.5f, 0.4f);
        for (int row = 0; row < rows; row++)
            for (int column = 0; column < rows; column++)
                add_body(barrel, hub + Vec3(column * 1.1f - 9, 0.75f, row * 1.1f - 9), EMotionType::Dynamic);
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number >= starting_frame)
            drive_deck(f);
        update_world(f);
    }

private:
    static constexpr int64_t starting_frame = 103;
    static constexpr int rows = 17;

    void drive_deck(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        float speed = std::min(0.1f + 0.005f * (f->number - starting_frame), 0.35f);
        bodies().SetAngularVelocity(deck, Vec3(0, speed, 0));
    }

    BodyID deck;
};

const rbbench_game *rbbench_entry() { return jolt_table<Carousel>("jolt-carousel"); }
