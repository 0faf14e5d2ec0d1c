/* A game with no save, whose one slow frame lies behind four presses. */
#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

#include <unistd.h>

static const unsigned code[] = {1u << 3, 1u << 0, 1u << 5, 1u << 1};
static unsigned held, stage, clock_frames;

static void step(void *context, const rbbench_frame *f) {
    const unsigned now = rbbench_read_pad(f, 0).buttons, pressed = now & ~held;
    (void)context;
    held = now, clock_frames++;
    if (pressed)
        stage = pressed == code[stage] ? stage + 1 : 0;
    if (stage == sizeof code / sizeof *code)
        stage = 0, usleep(100000);
}

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {.version = RBBENCH_VERSION, .step = step};
    return &game;
}
