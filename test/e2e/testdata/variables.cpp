// A game that does not save its queue.
#include "rbbench.h"

#include <cstring>
#include <vector>

namespace spawner {
std::vector<int> queue, table(64);
}
static uint64_t score, calls;

const rbbench_game *rbbench_entry() {
    static rbbench_game game;
    game.version = RBBENCH_VERSION;
    game.step = [](void *, const rbbench_frame *f) {
        spawner::queue.push_back(f->inputs[0]);
        score = score * 31 + spawner::queue.size() + spawner::table[0], calls++;
    };
    game.save = [](void *, void *dst, size_t capacity) {
        if (capacity >= sizeof score)
            std::memcpy(dst, &score, sizeof score);
        return sizeof score;
    };
    game.load = [](void *, const void *src, size_t size) -> const char * {
        std::memcpy(&score, src, size);
        return nullptr;
    };
    return &game;
}
