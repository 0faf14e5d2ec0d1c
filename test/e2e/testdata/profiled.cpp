// A game of two tasks, one of which spends frame 20 in the standard library.
#include <algorithm>
#include <vector>

#include "rbbench.h"

static uint64_t state;

namespace core {
template <typename Key> struct Sprites {
    std::vector<Key> depths;

    __attribute__((noinline)) void reorder(size_t count) {
        depths.resize(count);
        Key seed = 1;
        std::generate(depths.begin(), depths.end(), [&] { return seed = seed * 1664525 + 1013904223; });
        std::sort(depths.begin(), depths.end()); /* in core::Sprites::reorder */
    }
};
} // namespace core

static core::Sprites<uint32_t> sprites;

const rbbench_game *rbbench_entry() {
    static rbbench_task tasks[2];
    tasks[0].name = "rules";
    tasks[0].run = [](void *, const rbbench_frame *f) { state = state * 31 + rbbench_read_pad(f, 0).buttons; };
    tasks[1].name = "sprites";
    tasks[1].run = [](void *, const rbbench_frame *f) { sprites.reorder(f->number == 20 ? 600000 : 100); };

    static rbbench_game game;
    game.version = RBBENCH_VERSION;
    game.tasks = tasks;
    game.task_count = 2;
    game.save = [](void *, void *dst, size_t capacity) {
        if (capacity >= sizeof state) memcpy(dst, &state, sizeof state);
        return sizeof state;
    };
    game.load = [](void *, const void *src, size_t size) -> const char * {
        memcpy(&state, src, size);
        return nullptr;
    };
    return &game;
}
