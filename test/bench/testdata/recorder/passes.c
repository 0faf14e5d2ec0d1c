/* Prints the nanoseconds that all of a recorder's calls take for each pass, at the depth in its argument. */
#include <stdio.h>
#include <stdlib.h>

#define RBBENCH_RECORDER_IMPLEMENTATION
#include "rbbench_recorder.h"

int main(int argc, char **argv) {
    static const unsigned char inputs[16] = {0}, state[64] = {0};
    const rbbench_recorder_options options = {.players = 2, .input_size = 8, .folder = "clips", .threshold_ns = INT64_MAX};
    const int64_t ticks = 600000, depth = argc > 1 ? atoi(argv[1]) : 0;
    rbbench_recorder *r = rbbench_recorder_open(&options, NULL);
    const int64_t began = rbbench_clip_now(NULL);
    for (int64_t first = 0; first < ticks; first++) {
        rbbench_recorder_begin_tick(r);
        for (int64_t frame = first; frame <= first + depth; frame++) {
            rbbench_recorder_pass(r, frame, inputs, sizeof inputs);
            rbbench_recorder_checksum(r, (uint64_t)frame);
        }
        if (rbbench_recorder_confirm(r, first + 1))
            rbbench_recorder_snapshot(r, state, sizeof state);
        rbbench_recorder_end_tick(r);
    }
    printf("%f\n", (double)(rbbench_clip_now(NULL) - began) / (double)(ticks * (depth + 1)));
    return !r || rbbench_recorder_close(r);
}
