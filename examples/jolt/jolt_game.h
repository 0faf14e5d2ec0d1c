// What any game on Jolt needs to run under rbbench: a physics system, and
// snapshots through Jolt's own SaveState and RestoreState.
#pragma once

#include <Jolt/Jolt.h> // before Jolt's other headers

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/PhysicsSettings.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/StateRecorder.h>
#include <Jolt/RegisterTypes.h>

#include <cstring>
#include <optional>

#include "rbbench.h"

// Snapshot lets Jolt write straight into rbbench's buffer, and read from it.
// Jolt's StateRecorderImpl would copy everything through a stringstream.
class Snapshot final : public JPH::StateRecorder {
public:
    Snapshot(void *buffer, size_t size) : bytes(static_cast<char *>(buffer)), capacity(size) {}

    // What does not fit is only counted. rbbench then asks again with enough room.
    void WriteBytes(const void *data, size_t count) override {
        if (at + count <= capacity)
            std::memcpy(bytes + at, data, count);
        at += count;
    }

    void ReadBytes(void *data, size_t count) override {
        if (at + count <= capacity)
            std::memcpy(data, bytes + at, count);
        else
            std::memset(data, 0, count);
        at += count;
    }

    bool IsEOF() const override { return at > capacity; }
    bool IsFailed() const override { return at > capacity; }
    size_t size() const { return at; }

private:
    char *bytes;
    size_t capacity;
    size_t at = 0;
};

// JoltGame is the base of a game, which adds step(const rbbench_frame *). One
// with state of its own also replaces save and restore, and calls these.
class JoltGame {
public:
    static constexpr uint32_t players = 2;

    void save(JPH::StateRecorder &out) const { physics.SaveState(out); }
    bool restore(JPH::StateRecorder &in) { return physics.RestoreState(in); }

protected:
    static constexpr float frame_time = 1.0f / 60;

    JoltGame() {
        for (JPH::ObjectLayer layer : {fixed_layer, moving_layer}) {
            trees.MapObjectToBroadPhaseLayer(layer, JPH::BroadPhaseLayer(layer));
            pairs.EnableCollision(moving_layer, layer);
        }
        tree_filter.emplace(trees, layers, pairs, layers); // it copies the two tables
        physics.Init(max_bodies, 0, max_contacts, max_contacts, trees, *tree_filter, pairs);
    }

    // RestoreState neither adds nor removes bodies, so add them all at the start.
    JPH::BodyID add_body(const JPH::Shape *shape, JPH::RVec3Arg at, JPH::EMotionType motion,
                         JPH::EActivation activation = JPH::EActivation::DontActivate) {
        JPH::ObjectLayer layer = motion == JPH::EMotionType::Static ? fixed_layer : moving_layer;
        return bodies().CreateAndAddBody({shape, at, JPH::Quat::sIdentity(), motion, layer}, activation);
    }

    JPH::BodyInterface &bodies() { return physics.GetBodyInterfaceNoLock(); }

private:
    static constexpr JPH::ObjectLayer fixed_layer = 0, moving_layer = 1, layers = 2;
    static constexpr JPH::uint max_bodies = 2048, max_contacts = 8192, scratch_bytes = 16 << 20;

    // The physics system refers to these, so they come before it.
    JPH::BroadPhaseLayerInterfaceTable trees{layers, layers};
    JPH::ObjectLayerPairFilterTable pairs{layers};
    std::optional<JPH::ObjectVsBroadPhaseLayerFilterTable> tree_filter;

protected:
    JPH::PhysicsSystem physics;
    JPH::TempAllocatorImpl scratch{scratch_bytes};
    JPH::JobSystemSingleThreaded jobs{JPH::cMaxPhysicsJobs};
};

// Readies the library, once in a process. It returns an error, or nullptr.
inline const char *start_jolt() {
    if (!JPH::VerifyJoltVersionID())
        return "libJolt was built with other definitions than this game: make jolt.mk agree with JoltConfig.cmake";
    if (!JPH::Factory::sInstance) {
        JPH::RegisterDefaultAllocator();
        JPH::Factory::sInstance = new JPH::Factory;
        JPH::RegisterTypes();
    }
    return nullptr;
}

// Returns the table that rbbench_entry gives for a game.
template <class Game> const rbbench_game *jolt_table(const char *name) {
    static rbbench_game table;
    table.version = RBBENCH_VERSION;
    table.name = name;
    table.players = Game::players;
    table.create = [](const rbbench_setup *, void **game) {
        const char *error = start_jolt();
        if (!error)
            *game = new Game;
        return error;
    };
    table.step = [](void *game, const rbbench_frame *f) { static_cast<Game *>(game)->step(f); };
    table.save = [](void *game, void *dst, size_t capacity) {
        Snapshot out(dst, capacity);
        static_cast<Game *>(game)->save(out);
        return out.size();
    };
    table.load = [](void *game, const void *src, size_t size) -> const char * {
        Snapshot in(const_cast<void *>(src), size); // it is only read
        bool restored = static_cast<Game *>(game)->restore(in) && in.size() == size;
        return restored ? nullptr : "RestoreState failed: the snapshot is of other bodies than the world has";
    };
    return &table;
}
