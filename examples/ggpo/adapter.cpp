// The duel as a library, or as a program:
//
//     c++ -shared -fPIC -O2 -g -fno-omit-frame-pointer -I../../include adapter.cpp duel.cpp -o libduel.so
//     c++ -O2 -g -fno-omit-frame-pointer -I../../include adapter.cpp duel.cpp main.cpp -o duel
#include "duel.h"

#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

static int input_of(rbbench_pad pad) {
    return (pad.stick_x < -32 ? DUEL_LEFT : 0) | (pad.stick_x > 32 ? DUEL_RIGHT : 0) | (pad.buttons & RBBENCH_A ? DUEL_FIRE : 0);
}

const rbbench_game *rbbench_entry() {
    rbbench_game game = {};
    game.version = RBBENCH_VERSION;
    game.create = [](const rbbench_setup *setup, void **) -> const char * {
        duel_init(static_cast<unsigned>(setup->seed));
        return nullptr;
    };
    game.step = [](void *, const rbbench_frame *f) {
        const int inputs[] = {input_of(rbbench_read_pad(f, 0)), input_of(rbbench_read_pad(f, 1))};
        duel_advance(inputs, 0);
    };
    rbbench_ggpo callbacks = {};
    callbacks.save_game_state = duel_save_game_state;
    callbacks.load_game_state = duel_load_game_state;
    callbacks.free_buffer = duel_free_buffer;
    return rbbench_from_ggpo(&game, &callbacks);
}
