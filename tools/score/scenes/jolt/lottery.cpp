// A lottery machine tosses its dice at fixed times, and the face of the first die
// decides who gets a boost. Between draws the dice are frozen and cost nothing:
// a burst that has a period, in the engine's step.
#include "pitch.h"

using namespace JPH;

class Lottery : public Pitch {
public:
    Lottery() {
        add_cage();
        RefConst<Shape> cube = new BoxShape(Vec3::sReplicate(0.25f));
        for (int i = 0; i < across * across * layers_of_dice; i++) {
            Vec3 cell(i % across - (across - 1) / 2.0f, i / (across * across) + 0.5f, i / across % across - (across - 1) / 2.0f);
            dice.push_back(add_body(cube, machine() + cell * 0.5f, EMotionType::Dynamic));
            // A tight stack needs more rounds of the solver than loose balls do.
            Body *die = physics.GetBodyLockInterfaceNoLock().TryGetBody(dice.back());
            die->GetMotionProperties()->SetNumVelocityStepsOverride(30);
        }
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number >= first_draw) {
            int64_t into_draw = (f->number - first_draw) % draw_period;
            if (into_draw < tossing_frames)
                toss_dice(f);
            else if (into_draw == tossing_frames)
                end_draw(f);
        }
        update_world(f);
    }

private:
    static constexpr int64_t first_draw = 73, draw_period = 58, tossing_frames = 10;
    static constexpr int across = 6, layers_of_dice = 5;

    static RVec3 machine() { return RVec3(-40, 0, -40); }

    void add_cage() {
        const float to_wall = across * 0.25f + 0.55f;
        for (float side : {-to_wall, to_wall}) {
            add_body(new BoxShape(Vec3(0.5f, 4, to_wall)), machine() + Vec3(side, 4, 0), EMotionType::Static);
            add_body(new BoxShape(Vec3(to_wall, 4, 0.5f)), machine() + Vec3(0, 4, side), EMotionType::Static);
        }
    }

    // A push wakes a die.
    void toss_dice(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (size_t i = 0; i < dice.size(); i++) {
            float phase = i * 2.4f + f->number;
            Vec3 kick(Sin(phase), 0.1f, Cos(phase));
            bodies().AddLinearAndAngularVelocity(dice[i], kick, kick * 3);
        }
    }

    void end_draw(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        bodies().DeactivateBodies(dice.data(), static_cast<int>(dice.size()));
        size_t winner = bodies().GetRotation(dice[0]).RotateAxisX().GetY() > 0 ? 0 : 1;
        bodies().AddLinearVelocity(balls[winner], Vec3(0, 5, 0));
    }

    std::vector<BodyID> dice;
};

const rbbench_game *rbbench_entry() { return jolt_table<Lottery>("jolt-lottery"); }
