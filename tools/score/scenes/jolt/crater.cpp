// Boulders roll over hills. A shell digs a crater, and the terrain's collision
// mesh is built again: one tall frame.
#include "jolt_game.h"

#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>

#include <vector>

using namespace JPH;

class Crater : public JoltGame {
public:
    Crater() {
        meshes[0] = cook_terrain(nullptr);
        terrain = add_body(meshes[0], RVec3::sZero(), EMotionType::Static);
        for (int i = 0; i < 24; i++) {
            float x = 20 + i % 6 * 8, z = 24 + i / 6 * 10;
            boulders.push_back(add_body(new SphereShape(0.6f), RVec3(x, height(x, z) + 0.7f, z), EMotionType::Dynamic, EActivation::Activate));
        }
        physics.OptimizeBroadPhase();
    }

    void step(const rbbench_frame *f) {
        push_boulders(f);
        if (f->number == shell_frame)
            land_shell(f);
        simulate(f);
    }

    void save(StateRecorder &out) const {
        out.Write(craters);
        JoltGame::save(out);
    }

    // Jolt does not save shapes, so the game keeps each version of the mesh.
    bool restore(StateRecorder &in) {
        in.Read(craters);
        if (!meshes[craters])
            meshes[craters] = cook_terrain(nullptr);
        // SetShape would also drop the cached contacts, which the straight run keeps.
        physics.GetBodyLockInterfaceNoLock().TryGetBody(terrain)->SetShapeInternal(meshes[craters], false);
        return JoltGame::restore(in);
    }

private:
    static constexpr int64_t shell_frame = 130;
    static constexpr uint32 cells = 80; // along each side, of a metre

    float height(float x, float z) const {
        float hills = Sin(x * 0.2f) + Cos(z * 0.17f);
        float from_shell = Vec3(x - 40, 0, z - 40).Length();
        return hills - craters * max(0.0f, 3 - from_shell / 2);
    }

    // f is null outside a step.
    RefConst<Shape> cook_terrain(const rbbench_frame *f) const {
        std::optional<rbbench_zone> zone;
        if (f)
            zone.emplace(f, __func__);
        VertexList vertices;
        IndexedTriangleList triangles;
        for (uint32 z = 0; z <= cells; z++)
            for (uint32 x = 0; x <= cells; x++) {
                uint32 corner = z * (cells + 1) + x, below = corner + cells + 1;
                vertices.emplace_back(x, height(x, z), z);
                if (x < cells && z < cells) {
                    triangles.emplace_back(corner, below, corner + 1, 0);
                    triangles.emplace_back(corner + 1, below, below + 1, 0);
                }
            }
        return MeshShapeSettings(std::move(vertices), std::move(triangles)).Create().Get();
    }

    void land_shell(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        craters = 1;
        meshes[craters] = cook_terrain(f);
        bodies().SetShape(terrain, meshes[craters], false, EActivation::DontActivate);
        bodies().ActivateBodies(boulders.data(), static_cast<int>(boulders.size()));
    }

    void push_boulders(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        for (size_t i = 0; i < boulders.size(); i++) {
            rbbench_pad pad = rbbench_read_pad(f, i % players);
            bodies().AddImpulse(boulders[i], Vec3(pad.stick_x, 0, pad.stick_y) * 0.3f);
        }
    }

    void simulate(const rbbench_frame *f) {
        rbbench_zone zone(f, __func__);
        physics.Update(frame_time, 1, &scratch, &jobs);
        for (BodyID boulder : boulders)
            if (bodies().GetPosition(boulder).GetY() < -20)
                bodies().SetPosition(boulder, RVec3(40, 5, 40), EActivation::Activate);
    }

    uint8 craters = 0;
    RefConst<Shape> meshes[2]; // by the number of craters
    BodyID terrain;
    std::vector<BodyID> boulders;
};

const rbbench_game *rbbench_entry() { return jolt_table<Crater>("jolt-crater"); }
