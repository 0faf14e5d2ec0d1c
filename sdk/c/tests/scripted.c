/* Makes the calls that its input lists, as C or C++, so that test/sdk can compare its clips
 * with the Go recorder's. test/sdk/native_recorder_test.go explains the script. */
#include <stdio.h>
#include <time.h>

#define RBBENCH_RECORDER_IMPLEMENTATION
#include "rbbench_recorder.h"

static int64_t read_clock(void *now) { return *(const long long *)now; }

/* None is asked for while a clip is being written. */
static int await_request(rbbench_recorder *r, int64_t frame) {
    const time_t deadline = time(NULL) + 60;
    while (!rbbench_recorder_confirm(r, frame))
        if (time(NULL) > deadline)
            return 0;
    return 1;
}

int main(void) {
    static rbbench_recorder_options options;
    static char folder[1024];
    static long long now;
    long long number;
    char call;
    if (scanf("%1023[^\n] %lf %u", folder, &options.rate, &options.seconds) != 3)
        return 2;
    options.players = 2, options.input_size = 4, options.folder = folder, options.build = "b\303\274ild", options.max_clips = 1000;
    options.now = read_clock, options.context = &now;
    const char *problem = NULL;
    rbbench_recorder *r = rbbench_recorder_open(&options, &problem);
    while (!problem && scanf(" %c %lld %lld", &call, &number, &now) == 3) {
        const rbbench_recorder_part parts[] = {{&number, sizeof number}, {NULL, 0}, {&now, 3}};
        switch (call) {
        case 'b': rbbench_recorder_begin_tick(r); break;
        case 'p': rbbench_recorder_pass(r, number, &now, sizeof now); break;
        case 'k': rbbench_recorder_checksum(r, (uint64_t)number); break;
        case 'c': problem = rbbench_recorder_confirm(r, number) ? "it asked for a snapshot that is not due" : NULL; break;
        case 's':
        case 'S':
            problem = await_request(r, number) ? NULL : "it did not ask for a snapshot that is due";
            rbbench_recorder_snapshot_parts(r, parts, call == 's' ? 1 : 3);
            break;
        case 'd': rbbench_recorder_desync(r, number); break;
        default: rbbench_recorder_end_tick(r);
        }
    }
    const char *on_closing = rbbench_recorder_close(r);
    if (problem || (problem = on_closing) != NULL)
        fprintf(stderr, "at %lld ns: %s\n", now, problem);
    return problem != NULL;
}
