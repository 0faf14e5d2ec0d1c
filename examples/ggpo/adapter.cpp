// c++ -shared -fPIC -O2 -g -fno-omit-frame-pointer -I../../include adapter.cpp duel.cpp -o libduel.so
#include "duel.h"
#include "rbbench.h"

static int input_of(rbbench_pad pad) {
    return (pad.stick_x < -32 ? DUEL_LEFT : 0) | (pad.stick_x > 32 ? DUEL_RIGHT : 0) | (pad.buttons & RBBENCH_A ? DUEL_FIRE : 0);
}

const rbbench_game *rbbench_entry() {
    static rbbench_game game;
    game.version = RBBENCH_VERSION;
    game.create = [](const rbbench_setup *setup, void **) -> const char * {
        duel_init(static_cast<unsigned>(setup->seed));
        return nullptr;
    };
    game.step = [](void *, const rbbench_frame *f) {
        const int inputs[] = {input_of(rbbench_read_pad(f, 0)), input_of(rbbench_read_pad(f, 1))};
        duel_advance(inputs, 0);
    };
    game.save = [](void *, void *dst, size_t capacity) -> size_t {
        unsigned char *buffer;
        int len, checksum;
        if (!duel_save_game_state(&buffer, &len, &checksum, 0))
            return RBBENCH_FAILED;
        if (static_cast<size_t>(len) <= capacity)
            memcpy(dst, buffer, len);
        duel_free_buffer(buffer);
        return len;
    };
    game.load = [](void *, const void *src, size_t size) -> const char * {
        return duel_load_game_state((unsigned char *)src, static_cast<int>(size)) ? nullptr : "load_game_state failed";
    };
    return &game;
}
