// A pinata bursts over a tub. The sweets tumble into a heap, and children take
// a handful in every frame until none is left: a rise that decays, in contacts.
#include "pitch.h"

using namespace JPH;

class Pinata : public Pitch {
public:
    Pinata() {
        for (float side : {-tub_reach, tub_reach}) {
            add_body(new BoxShape(Vec3(0.2f, 2, tub_reach)), tub() + Vec3(side, 2, 0), EMotionType::Static);
            add_body(new BoxShape(Vec3(tub_reach, 2, 0.2f)), tub() + Vec3(0, 2, side), EMotionType::Static);
        }
        RefConst<Shape> gumball = new SphereShape(sweet_size / 2);
        for (int i = 0; i < sweet_count; i++) {
            sweets.push_back(add_body(gumball, shelf(i), EMotionType::Dynamic));
            Body *sweet = physics.GetBodyLockInterfaceNoLock().TryGetBody(sweets.back());
            sweet->GetMotionProperties()->SetNumVelocityStepsOverride(heap_iterations);
        }
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number == burst_frame)
            spill_sweets(f);
        if (f->number >= scramble_frame)
            take_sweets(f);
        update_world(f);
    }

private:
    static constexpr int64_t burst_frame = 101, scramble_frame = burst_frame + 10;
    static constexpr int sweets_a_row = 9, sweets_a_layer = sweets_a_row * sweets_a_row, sweet_count = 6 * sweets_a_layer, handful = 6;
    static constexpr uint heap_iterations = 40; // of the solver, or the heap sags
    static constexpr float tub_reach = 2.2f, sweet_size = 0.4f, packing = 0.95f;

    static RVec3 tub() { return RVec3(40, 0, 0); }

    // Sweets that are not in play sleep out of sight.
    static RVec3 shelf(int sweet) { return RVec3(sweet % sweets_a_row, -10, sweet / sweets_a_row); }

    void spill_sweets(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (int i = 0; i < sweet_count; i++) {
            Vec3 cell(i % sweets_a_row - sweets_a_row / 2, i / sweets_a_layer + 1, i / sweets_a_row % sweets_a_row - sweets_a_row / 2);
            RVec3 at = tub() + cell * sweet_size * packing;
            bodies().SetPositionRotationAndVelocity(sweets[i], at, Quat::sIdentity(), Vec3(Sin(i), -2, Cos(i)), Vec3::sZero());
        }
    }

    void take_sweets(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        int64_t first = (f->number - scramble_frame) * handful;
        for (int64_t i = first; i < first + handful && i < sweet_count; i++) {
            bodies().DeactivateBody(sweets[i]);
            bodies().SetPosition(sweets[i], shelf(i), EActivation::DontActivate);
        }
    }

    std::vector<BodyID> sweets;
};

const rbbench_game *rbbench_entry() { return jolt_table<Pinata>("jolt-pinata"); }
