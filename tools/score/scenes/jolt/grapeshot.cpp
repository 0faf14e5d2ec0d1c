// A cannon fires grapeshot into a palisade at fixed times. The pellets are so
// fast that Jolt sweeps each along its path, until they are spent a few frames
// later: a short burst with a period, in the physics update.
#include "pitch.h"

#include <Jolt/Physics/Collision/Shape/CylinderShape.h>

using namespace JPH;

class Grapeshot : public Pitch {
public:
    Grapeshot() {
        for (int i = 0; i < stakes; i++)
            add_body(new CylinderShape(4, 0.25f), RVec3(i * 0.55f - 8, 4, palisade_z), EMotionType::Static);
        for (int i = 0; i < pellets_in_a_shot; i++) {
            BodyID pellet = add_body(new BoxShape(Vec3::sReplicate(0.06f), 0.01f), place_in_store(i), EMotionType::Dynamic);
            bodies().SetMotionQuality(pellet, EMotionQuality::LinearCast);
            bodies().SetRestitution(pellet, 0.6f);
            pellets.push_back(pellet);
        }
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number >= first_shot_frame) {
            int64_t since_shot = (f->number - first_shot_frame) % reload_frames;
            if (since_shot == 0)
                fire_cannon(f);
            else if (since_shot == flight_frames)
                collect_pellets(f);
        }
        update_world(f);
    }

private:
    static constexpr int64_t first_shot_frame = 75, reload_frames = 52, flight_frames = 6;
    static constexpr int stakes = 30, pellets_in_a_shot = 625, pellets_in_a_row = 25;
    static constexpr float palisade_z = -40, muzzle_z = -36, muzzle_speed = 120;

    // Where a pellet lies in the square of shot, measured from the middle.
    static Vec3 place_in_shot(int pellet) {
        const int half = pellets_in_a_row / 2;
        return Vec3(pellet % pellets_in_a_row - half, pellet / pellets_in_a_row - half, 0) * 0.2f;
    }

    // Between shots the pellets sleep under the pitch.
    static RVec3 place_in_store(int pellet) { return RVec3(0, -20, 0) + place_in_shot(pellet); }

    void fire_cannon(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (int i = 0; i < pellets_in_a_shot; i++) {
            Vec3 offset = place_in_shot(i);
            Vec3 velocity = Vec3(0, 0, -muzzle_speed) + offset * 10;
            bodies().SetPositionRotationAndVelocity(pellets[i], RVec3(0, 3, muzzle_z) + offset, Quat::sIdentity(), velocity, Vec3::sZero());
        }
    }

    void collect_pellets(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (int i = 0; i < pellets_in_a_shot; i++) {
            bodies().DeactivateBody(pellets[i]);
            bodies().SetPosition(pellets[i], place_in_store(i), EActivation::DontActivate);
        }
    }

    std::vector<BodyID> pellets;
};

const rbbench_game *rbbench_entry() { return jolt_table<Grapeshot>("jolt-grapeshot"); }
