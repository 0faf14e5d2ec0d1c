/* A game that counts a combination which only its bot finds. With LOST, the bot aborts. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rbbench.h"

static int64_t frames;

static void step(void *context, const rbbench_frame *f) {
    (void)context;
    frames++;
    rbbench_observe(f, "combinations", f->inputs[0] == 0xa5 && f->inputs[1] == 0x5a);
}

static size_t save(void *context, void *dst, size_t capacity) {
    (void)context;
    if (capacity >= sizeof frames)
        memcpy(dst, &frames, sizeof frames);
    return sizeof frames;
}

static const char *load(void *context, const void *src, size_t size) {
    (void)context;
    if (size != sizeof frames)
        return "the snapshot has the wrong size";
    memcpy(&frames, src, size);
    return NULL;
}

static void bot(void *context, const rbbench_turn *turn) {
    (void)context;
#ifdef LOST
    if (turn->frame == LOST) {
        fputs("the bot is lost\n", stderr);
        abort();
    }
#endif
    if (turn->frame == frames)
        memcpy(turn->input, "\xa5\x5a", turn->input_size);
}

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {
        .version = RBBENCH_VERSION, .name = "botted", .players = 1, .input_size = 2, .step = step, .save = save, .load = load, .bot = bot,
    };
    return &game;
}
