// Karts sleep on the starting grid until the flag drops, and then set off row by
// row. Each wheel is swept against the track: a ramp that levels off, in vehicles.
#include "pitch.h"

#include <Jolt/Physics/Vehicle/VehicleConstraint.h>
#include <Jolt/Physics/Vehicle/WheeledVehicleController.h>

using namespace JPH;

class Karts : public Pitch {
public:
    Karts() {
        for (int i = 0; i < rows * lanes; i++)
            park_kart(RVec3((i % lanes - lanes / 2) * lane_width, ride_height, pole_position - i / lanes * row_length));
        physics.OptimizeBroadPhase();
        // Snapshots hold each wheel's contact, which Jolt leaves unset until a step finds the ground.
        physics.Update(frame_time, 1, &scratch, &jobs);
        for (const auto &kart : karts)
            bodies().DeactivateBody(kart->GetVehicleBody()->GetID());
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number >= flag_frame)
            drive_karts(f);
        update_world(f);
    }

private:
    static constexpr int64_t flag_frame = 118, frames_between_rows = 3;
    static constexpr int rows = 12, lanes = 12;
    static constexpr int solver_steps = 40; // for tyres that grip without creeping
    static constexpr float lane_width = 4, row_length = 5, pole_position = -25, ride_height = 0.7f;
    static constexpr float half_width = 0.6f, half_height = 0.2f, half_length = 1, wheel_radius = 0.25f;
    static constexpr float full_lock = 0.4f, weave = 0.1f, weave_rate = 0.07f;

    void park_kart(RVec3Arg at) {
        BodyID id = add_body(new BoxShape(Vec3(half_width, half_height, half_length)), at, EMotionType::Dynamic, EActivation::Activate);
        VehicleConstraintSettings settings;
        settings.mNumVelocityStepsOverride = solver_steps;
        for (float end : {half_length, -half_length})
            for (float side : {half_width, -half_width}) {
                auto *wheel = new WheelSettingsWV;
                wheel->mPosition = Vec3(side, 0, end);
                wheel->mRadius = wheel_radius;
                wheel->mMaxSteerAngle = end > 0 ? full_lock : 0;
                settings.mWheels.push_back(wheel);
            }
        auto *drive = new WheeledVehicleControllerSettings;
        drive->mDifferentials.resize(1);
        drive->mDifferentials[0].mLeftWheel = 2; // the rear axle
        drive->mDifferentials[0].mRightWheel = 3;
        settings.mController = drive;

        auto *kart = new VehicleConstraint(*physics.GetBodyLockInterfaceNoLock().TryGetBody(id), settings);
        kart->SetVehicleCollisionTester(new VehicleCollisionTesterCastCylinder(bodies().GetObjectLayer(id)));
        kart->SetNumStepsBetweenCollisionTestInactive(0);
        physics.AddConstraint(kart);
        physics.AddStepListener(kart);
        karts.push_back(kart);
    }

    void drive_karts(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        int64_t rows_away = std::min<int64_t>(rows, (f->number - flag_frame) / frames_between_rows + 1);
        for (int i = 0; i < rows_away * lanes; i++) {
            auto *driver = static_cast<WheeledVehicleController *>(karts[i]->GetController());
            driver->SetDriverInput(1, weave * Sin(f->number * weave_rate + i), 0, 0);
            bodies().ActivateBody(karts[i]->GetVehicleBody()->GetID());
        }
    }

    std::vector<Ref<VehicleConstraint>> karts;
};

const rbbench_game *rbbench_entry() { return jolt_table<Karts>("jolt-karts"); }
