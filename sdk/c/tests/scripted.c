/* Makes the calls of a recorder that its input lists, as C or C++, for test/sdk to compare
 * with the Go recorder's. The input is a folder's line, and then numbers: the rate and the
 * seconds, and for each call its letter, its number and the clock's time. */
#include <stdio.h>

#define RBBENCH_RECORDER_IMPLEMENTATION
#include "rbbench_recorder.h"

static int64_t read_clock(void *time) { return *(const long long *)time; }

/* A snapshot is not asked for while a clip is being written, so no test may race with one. */
static void wait_for_writer(rbbench_recorder *r) { rbbench_clip_await_writer(r, INT64_MAX); }

int main(void) {
    static rbbench_recorder_options options;
    static char folder[1024];
    static long long time;
    long long number;
    char call;
    if (scanf("%1023[^\n] %lf %u", folder, &options.rate, &options.seconds) != 3)
        return 2;
    options.players = 2, options.input_size = 4, options.folder = folder, options.build = "b\303\274ild", options.max_clips = 1000;
    options.now = read_clock, options.context = &time;
    const char *problem = NULL;
    rbbench_recorder *r = rbbench_recorder_open(&options, &problem);
    while (r && scanf(" %c %lld %lld", &call, &number, &time) == 3) {
        const rbbench_recorder_part parts[] = {{&number, sizeof number}, {NULL, 0}, {&time, 3}};
        switch (call) {
        case 'b': rbbench_recorder_begin_tick(r); break;
        case 'p': rbbench_recorder_pass(r, number, &time, sizeof time); break;
        case 'k': rbbench_recorder_checksum(r, (uint64_t)number); break;
        case 'c':
        case 'C':
            if (rbbench_recorder_confirm(r, number))
                rbbench_recorder_snapshot_parts(r, parts, call == 'c' ? 1 : 3);
            break;
        case 'd': rbbench_recorder_desync(r, number); break;
        default: rbbench_recorder_end_tick(r);
        }
        wait_for_writer(r);
    }
    if (problem || (problem = rbbench_recorder_close(r)) != NULL)
        fprintf(stderr, "%s\n", problem);
    return problem != NULL;
}
