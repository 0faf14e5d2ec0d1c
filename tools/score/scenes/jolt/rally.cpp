// Cars wait on a starting grid, and are flagged away one row after another.
// Jolt sweeps each running car's wheels against the road inside its update:
// a rise in steps, which lasts.
#include "pitch.h"

#include <Jolt/Physics/Vehicle/VehicleCollisionTester.h>
#include <Jolt/Physics/Vehicle/VehicleConstraint.h>
#include <Jolt/Physics/Vehicle/WheeledVehicleController.h>

using namespace JPH;

class Rally : public Pitch {
public:
    Rally() {
        for (int i = 0; i < rows * cars_in_a_row; i++)
            add_car(RVec3(i % cars_in_a_row * 4 - 90, 0.75f, -20 - i / cars_in_a_row * 7));
        physics.OptimizeBroadPhase();
        park_cars();
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        drive_cars(f);
        update_world(f);
    }

private:
    static constexpr int64_t flag_frame = 100, frames_between_rows = 14;
    static constexpr int rows = 4, cars_in_a_row = 33;

    static WheelSettings *make_wheel(Vec3Arg at, bool steers) {
        auto *wheel = new WheelSettingsWV;
        wheel->mPosition = at;
        wheel->mMaxSteerAngle = steers ? 0.5f : 0;
        return wheel;
    }

    // A car sleeps until its driver presses the pedal. Jolt's snapshots hold its
    // engine and wheels, since a vehicle is a constraint.
    void add_car(RVec3Arg at) {
        BodyID chassis = add_body(new BoxShape(Vec3(0.9f, 0.15f, 2)), at, EMotionType::Dynamic);
        VehicleConstraintSettings settings;
        for (float along : {1.4f, -1.4f})
            for (float across : {0.9f, -0.9f})
                settings.mWheels.push_back(make_wheel(Vec3(across, -0.1f, along), along > 0));

        auto *drivetrain = new WheeledVehicleControllerSettings;
        drivetrain->mDifferentials.resize(1);
        drivetrain->mDifferentials[0].mLeftWheel = 0;
        drivetrain->mDifferentials[0].mRightWheel = 1;
        settings.mController = drivetrain;

        Body &body = *physics.GetBodyLockInterfaceNoLock().TryGetBody(chassis);
        auto *car = new VehicleConstraint(body, settings);
        car->SetVehicleCollisionTester(new VehicleCollisionTesterCastCylinder(body.GetObjectLayer()));
        car->SetNumStepsBetweenCollisionTestInactive(0); // a parked car leaves the road alone
        physics.AddConstraint(car);
        physics.AddStepListener(car);
        cars.push_back(car);
    }

    // Jolt saves a wheel's contact even before it has one, as uninitialised bytes.
    // One update with the cars awake puts every wheel on the road.
    void park_cars() {
        for (const VehicleConstraint *car : cars)
            bodies().ActivateBody(car->GetVehicleBody()->GetID());
        physics.Update(frame_time, 1, &scratch, &jobs);
        for (const VehicleConstraint *car : cars)
            bodies().DeactivateBody(car->GetVehicleBody()->GetID());
    }

    // Each driver whose row has been flagged away keeps the pedal down, and weaves a little.
    void drive_cars(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (int i = 0; i < rows * cars_in_a_row; i++) {
            if (f->number < flag_frame + i / cars_in_a_row * frames_between_rows)
                break;
            auto *driver = static_cast<WheeledVehicleController *>(cars[i]->GetController());
            driver->SetDriverInput(1, 0.2f * Sin(f->number * 0.05f + i), 0, 0);
            bodies().ActivateBody(cars[i]->GetVehicleBody()->GetID());
        }
    }

    std::vector<VehicleConstraint *> cars; // the physics system owns them
};

const rbbench_game *rbbench_entry() { return jolt_table<Rally>("jolt-rally"); }
