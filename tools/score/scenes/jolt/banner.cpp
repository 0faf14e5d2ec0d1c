// A gust shakes a cloth banner, which is put to sleep again once the wind
// drops: a burst, in a soft body.
#include "pitch.h"

#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/SoftBody/SoftBodySharedSettings.h>

using namespace JPH;

class Banner : public Pitch {
public:
    Banner() {
        Ref<SoftBodySharedSettings> cloth = new SoftBodySharedSettings;
        for (uint32 row = 0; row < rows; row++)
            for (uint32 column = 0; column < columns; column++)
                cloth->mVertices.emplace_back(Float3(column * 0.15f, row * -0.15f, 0), Float3(0, 0, 0), row == 0 ? 0.0f : 1.0f);
        for (uint32 row = 0; row + 1 < rows; row++)
            for (uint32 column = 0; column + 1 < columns; column++) {
                uint32 corner = row * columns + column, below = corner + columns;
                cloth->AddFace({corner, below, corner + 1});
                cloth->AddFace({corner + 1, below, below + 1});
            }
        const SoftBodySharedSettings::VertexAttributes weave(1e-5f, 1e-5f, 1e-3f);
        cloth->CreateConstraints(&weave, 1);
        cloth->Optimize();
        SoftBodyCreationSettings settings(cloth, RVec3(-4, 9, -20), Quat::sIdentity(), bodies().GetObjectLayer(balls[0]));
        settings.mNumIterations = 8;
        settings.mUpdatePosition = false;
        banner = bodies().CreateAndAddSoftBody(settings, EActivation::DontActivate);
    }

    void step(const rbbench_frame *f) {
        push_balls(f);
        blow_wind(f);
        update_world(f);
    }

private:
    static constexpr int64_t gust_frame = 132, gust_frames = 20;
    static constexpr uint32 columns = 50, rows = 28;

    void blow_wind(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        int64_t age = f->number - gust_frame;
        if (age >= 0 && age < gust_frames)
            bodies().AddForce(banner, Vec3(2000, 0, 9000) * Sin(JPH_PI * (age + 1) / gust_frames));
        else if (age == gust_frames)
            bodies().DeactivateBody(banner);
    }

    BodyID banner;
};

const rbbench_game *rbbench_entry() { return jolt_table<Banner>("jolt-banner"); }
