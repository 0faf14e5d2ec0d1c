// Bullet as a distribution ships it, rolled back with no save code:
//
//     c++ -shared -fPIC -O2 -g -I../../include bullet.cpp $(pkg-config --cflags --libs bullet) -o libtower.so
//     rbbench run ./libtower.so --snapshot memory
#define RBBENCH_REPLACE_MALLOC
#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

#include "tower.h"

const rbbench_game *rbbench_entry() {
    static rbbench_game game = {};
    game.version = RBBENCH_VERSION;
    game.create = [](const rbbench_setup *, void **context) -> const char * {
        *context = new Tower;
        return nullptr;
    };
    game.step = [](void *tower, const rbbench_frame *f) {
        static_cast<Tower *>(tower)->step(rbbench_read_pad(f, 0).stick_x, rbbench_read_pad(f, 1).stick_x);
    };
    return &game;
}
