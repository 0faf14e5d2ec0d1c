// The flag drops, and a field of karts drives over a cobbled yard for the rest
// of the match. Every wheel is a cylinder that is swept against the cobbles: a
// rise that lasts, in vehicle constraints.
#include "pitch.h"

#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Vehicle/WheeledVehicleController.h>

using namespace JPH;

class Derby : public Pitch {
public:
    Derby() {
        std::vector<float> heights(yard_samples * yard_samples);
        for (size_t i = 0; i < heights.size(); i++)
            heights[i] = cobble_height * (1 + Sin(i % yard_samples * 1.7f) * Cos(i / yard_samples * 2.1f));
        HeightFieldShapeSettings yard(heights.data(), Vec3::sZero(), Vec3(cobble_width, 1, cobble_width), yard_samples);
        add_body(yard.Create().Get(), RVec3(20, 0, 0), EMotionType::Static);
        // Jolt saves a wheel's contact before it has set one, so wheels must start as zeros.
        static AlignedAllocateFunction usual = AlignedAllocate;
        static AllocateFunction usual_small = Allocate;
        AlignedAllocate = [](size_t size, size_t alignment) { return memset(usual(size, alignment), 0, size); };
        Allocate = [](size_t size) { return memset(usual_small(size), 0, size); };
        for (int i = 0; i < kart_count; i++)
            park_kart(RVec3(28 + i % karts_abreast * 4, 0.8f, 4 + i / karts_abreast * 5));
        AlignedAllocate = usual;
        Allocate = usual_small;
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        if (f->number >= flag_frame)
            steer_karts(f);
        update_world(f);
    }

private:
    static constexpr int64_t flag_frame = 117;
    static constexpr int kart_count = 36, karts_abreast = 6, yard_samples = 256;
    static constexpr float cobble_width = 0.2f, cobble_height = 0.03f, throttle = 0.4f;

    void park_kart(RVec3Arg at) {
        BodyID id = add_body(new BoxShape(Vec3(0.7f, 0.15f, 1.2f)), at, EMotionType::Dynamic);
        VehicleConstraintSettings settings;
        for (float z : {0.9f, -0.9f})
            for (float x : {0.7f, -0.7f}) {
                auto *wheel = new WheelSettingsWV;
                wheel->mPosition = Vec3(x, 0, z);
                wheel->mWidth = 0.3f;
                wheel->mMaxSteerAngle = z > 0 ? 0.5f : 0;
                settings.mWheels.push_back(wheel);
            }
        auto *drive = new WheeledVehicleControllerSettings;
        drive->mDifferentials.resize(1);
        drive->mDifferentials[0].mLeftWheel = 2;
        drive->mDifferentials[0].mRightWheel = 3;
        settings.mController = drive;
        auto *kart = new VehicleConstraint(*physics.GetBodyLockInterfaceNoLock().TryGetBody(id), settings);
        kart->SetVehicleCollisionTester(new VehicleCollisionTesterCastCylinder(bodies().GetObjectLayer(id)));
        kart->SetNumStepsBetweenCollisionTestInactive(0); // never, while it is parked
        physics.AddConstraint(kart);
        physics.AddStepListener(kart);
        karts.push_back(kart);
    }

    void steer_karts(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (size_t i = 0; i < karts.size(); i++) {
            float turn = Clamp(rbbench_read_pad(f, i % players).stick_x / 1000.0f, -1.0f, 1.0f);
            static_cast<WheeledVehicleController *>(karts[i]->GetController())->SetDriverInput(throttle, turn, 0, 0);
            bodies().ActivateBody(karts[i]->GetVehicleBody()->GetID());
        }
    }

    std::vector<VehicleConstraint *> karts; // the physics system owns them
};

const rbbench_game *rbbench_entry() { return jolt_table<Derby>("jolt-derby"); }
