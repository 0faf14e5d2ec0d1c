/* Tests how the recorder copes with failures and wrong calls, in the current folder. test/sdk
 * checks its clips against the Go recorder's. */
#define _DEFAULT_SOURCE
#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static int allocations, blocks, memory_fails, threads_fail;
static pthread_t game_thread;
static pthread_mutex_t disk = PTHREAD_MUTEX_INITIALIZER; /* a write waits while a test holds it */

static void *counted_malloc(size_t size) {
    if (memory_fails)
        return NULL;
    allocations++;
    __atomic_add_fetch(&blocks, 1, __ATOMIC_SEQ_CST);
    return malloc(size);
}

static void counted_free(void *memory) {
    free(memory);
    __atomic_sub_fetch(&blocks, 1, __ATOMIC_SEQ_CST);
}

static int start_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    return threads_fail ? EAGAIN : pthread_create(thread, attributes, run, argument);
}

static ssize_t write_to_disk(int file, const void *bytes, size_t size) {
    if (pthread_equal(pthread_self(), game_thread))
        abort();
    pthread_mutex_lock(&disk);
    pthread_mutex_unlock(&disk);
    return write(file, bytes, size < 1000 ? size : 1000);
}

#define pthread_create start_thread
#define write write_to_disk
#define RBBENCH_RECORDER_MALLOC counted_malloc
#define RBBENCH_RECORDER_FREE counted_free
#define RBBENCH_RECORDER_CLOSE_SECONDS close_seconds
static int close_seconds = 60;
#define RBBENCH_RECORDER_IMPLEMENTATION
#include "rbbench_recorder.h"

static int failures;

#define WANT(condition) want(condition, #condition, __LINE__)
#define WANT_PROBLEM(got, words) want_problem(got, words, __LINE__)

static void want(int holds, const char *what, int line) {
    if (!holds)
        fprintf(stderr, "recorder.c:%d: %s\n", line, what), failures++;
}

static void want_problem(const char *got, const char *words, int line) { want(got && strstr(got, words), got ? got : "no problem", line); }

enum { FAST = 1000, SLOW = 100000000, DEPTH = 3 };

static int64_t clock_time, newest, lag, saves;
static unsigned char state[5000], inputs[4];

static int64_t read_clock(void *context) { return *(const int64_t *)context; }

static rbbench_recorder_options options_for(const char *folder) {
    const rbbench_recorder_options options = {.players = 2, .input_size = 2, .folder = folder, .now = read_clock, .context = &clock_time};
    newest = lag = saves = 0;
    return options;
}

static rbbench_recorder *open_in(const char *folder) {
    const rbbench_recorder_options options = options_for(folder);
    return rbbench_recorder_open(&options, NULL);
}

/* Plays ticks that each roll back, and take so long. */
static void play(rbbench_recorder *r, int ticks, int64_t time) {
    for (; ticks > 0; ticks--, newest++) {
        const int64_t from = newest < DEPTH ? 0 : newest - DEPTH;
        rbbench_recorder_begin_tick(r);
        clock_time += time;
        for (int64_t f = from; f <= newest; f++) {
            rbbench_recorder_pass(r, f, inputs, sizeof inputs);
            rbbench_recorder_checksum(r, (uint64_t)f);
        }
        if (rbbench_recorder_confirm(r, from - lag)) {
            clock_time += SLOW, saves++; /* serialising makes no slow tick */
            rbbench_recorder_snapshot(r, state, sizeof state);
        }
        rbbench_recorder_end_tick(r);
    }
}

static int files_in(const char *folder, const char *ending) {
    int count = 0;
    DIR *list = opendir(folder);
    if (!list)
        return -1;
    for (const struct dirent *entry; (entry = readdir(list)) != NULL;)
        count += rbbench_clip_ends_in(entry->d_name, ending);
    closedir(list);
    return count;
}

static void test_play_allocates_nothing_once_the_snapshots_are_held(void) {
    rbbench_recorder *r = open_in("steady/größe/");
    play(r, 200, FAST);
    WANT(files_in("steady", "") == -1);
    const int before = allocations;
    play(r, 5000, FAST);
    play(r, 1, SLOW);
    play(r, 500, FAST);
    WANT(allocations == before && before > 0);
    WANT(!rbbench_recorder_close(r) && files_in("steady/größe", ".rbclip") == 1);
}

/* The frames that it confirms at first are from before the recorder was made. */
static void test_a_recorder_may_start_in_mid_match(void) {
    rbbench_recorder *r = open_in("joined");
    newest = 500, lag = 4;
    play(r, 20, FAST);
    play(r, 1, SLOW);
    WANT(!rbbench_recorder_close(r) && files_in("joined", ".rbclip") == 1 && saves == 1);
}

static void test_the_limit_counts_what_is_in_the_folder(void) {
    rbbench_recorder_options options = options_for("limited");
    options.max_clips = 3;
    WANT(!mkdir("limited", 0777) && !mkdir("limited/crashed.rbclip.part", 0777) && !mkdir("limited/notes.txt", 0777));
    for (int match = 1; match <= 4; match++) {
        rbbench_recorder *r = rbbench_recorder_open(&options, NULL);
        newest = 0;
        play(r, 10 * match, FAST);
        play(r, 1, SLOW);
        WANT(!rbbench_recorder_close(r));
    }
    WANT(files_in("limited", ".rbclip") == 2);
}

static void test_a_folder_that_cannot_be_made(void) {
    rbbench_recorder *r = open_in("/dev/null/clips");
    play(r, 500, SLOW);
    WANT_PROBLEM(rbbench_recorder_close(r), "folder could not be made");
}

/* Passing the limit also raises a signal, whose default is to end the process. */
static void test_a_full_disk_leaves_no_file(void) {
    struct rlimit usual, small;
    WANT(!getrlimit(RLIMIT_FSIZE, &usual));
    small = usual, small.rlim_cur = 2000;
    WANT(!setrlimit(RLIMIT_FSIZE, &small));
    rbbench_recorder *r = open_in("full");
    play(r, 500, SLOW);
    const char *problem = rbbench_recorder_close(r);
    WANT(!setrlimit(RLIMIT_FSIZE, &usual));
    WANT_PROBLEM(problem, "disk may be full");
    WANT(files_in("full", ".rbclip") == 0 && files_in("full", ".part") == 0);
}

static void test_a_hung_disk_holds_up_neither_play_nor_closing(void) {
    rbbench_recorder *r = open_in("hung");
    pthread_mutex_lock(&disk);
    play(r, 1000, SLOW);
    rbbench_recorder_desync(r, newest - 10);
    close_seconds = 0;
    WANT_PROBLEM(rbbench_recorder_close(r), "has hung");
    close_seconds = 60;
    WANT(files_in("hung", ".rbclip") <= 0);
    pthread_mutex_unlock(&disk);
    for (int waited = 0; __atomic_load_n(&blocks, __ATOMIC_SEQ_CST) && waited < 60000; waited++)
        usleep(1000);
    WANT(files_in("hung", ".rbclip") == 1);
}

static void test_no_memory_and_no_thread(void) {
    const rbbench_recorder_options options = options_for("scarce");
    const char *problem = NULL;
    memory_fails = 1;
    WANT(!rbbench_recorder_open(&options, &problem));
    WANT_PROBLEM(problem, "no memory");
    memory_fails = 0, threads_fail = 1;
    WANT(!rbbench_recorder_open(&options, &problem));
    WANT_PROBLEM(problem, "thread");
    threads_fail = 0;

    rbbench_recorder *r = rbbench_recorder_open(&options, &problem);
    WANT(!problem);
    play(r, 10, FAST);
    memory_fails = 1; /* the first snapshot still serves */
    play(r, 100, FAST);
    play(r, 1, SLOW);
    memory_fails = 0;
    WANT_PROBLEM(rbbench_recorder_close(r), "no memory for a snapshot");
    WANT(files_in("scarce", ".rbclip") == 1 && saves == 2);
}

static void test_wrong_options(void) {
    static char text[3000];
    memset(text, 'x', sizeof text - 1);
    const struct {
        rbbench_recorder_options options;
        const char *words;
    } cases[] = {
        {{.input_size = 1, .folder = "x"}, "players"},
        {{.players = 65, .input_size = 1, .folder = "x"}, "players"},
        {{.players = 1, .input_size = 1025, .folder = "x"}, "input_size"},
        {{.players = 1, .input_size = 1}, "folder"},
        {{.players = 1, .input_size = 1, .folder = text}, "folder"},
        {{.players = 1, .input_size = 1, .folder = "x", .build = text}, "build"},
        {{.players = 1, .input_size = 1, .folder = "x", .rate = 0.5}, "rate"},
        {{.players = 1, .input_size = 1, .folder = "x", .rate = strtod("nan", NULL)}, "rate"},
        {{.players = 1, .input_size = 1, .folder = "x", .seconds = 31}, "seconds"},
        {{.players = 1, .input_size = 1, .folder = "x", .threshold_ns = -1}, "threshold"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *problem = NULL;
        WANT(!rbbench_recorder_open(&cases[i].options, &problem));
        WANT_PROBLEM(problem, cases[i].words);
    }
    WANT(!rbbench_recorder_open(NULL, NULL));
    play(NULL, 2, SLOW);
    rbbench_recorder_snapshot(NULL, state, 1);
    rbbench_recorder_desync(NULL, 0);
    WANT(!rbbench_recorder_close(NULL));
}

static void test_wrong_calls(void) {
    static const char *const words[] = {"wrong size", "wrong size",       "outside a tick", "32 bits",    "too large",
                                        "NULL",       "1 to 1,024 parts", "ahead of",       "no snapshot"};
    for (size_t mistake = 0; mistake < sizeof words / sizeof *words; mistake++) {
        rbbench_recorder *r = open_in("wrong");
        rbbench_recorder_checksum(r, 1);
        rbbench_recorder_end_tick(r);
        rbbench_recorder_begin_tick(r);
        WANT(rbbench_recorder_confirm(r, 0));
        switch (mistake) {
        case 0: rbbench_recorder_pass(r, 0, inputs, 3); break;
        case 1: rbbench_recorder_pass(r, 0, NULL, sizeof inputs); break;
        case 2: rbbench_recorder_end_tick(r), rbbench_recorder_pass(r, 0, inputs, sizeof inputs); break;
        case 3: rbbench_recorder_pass(r, INT64_MAX, inputs, sizeof inputs); break;
        case 4: rbbench_recorder_snapshot(r, state, SIZE_MAX); break;
        case 5: rbbench_recorder_snapshot(r, NULL, 1); break;
        case 6: rbbench_recorder_snapshot_parts(r, NULL, 0); break;
        case 7: rbbench_recorder_pass(r, 0, inputs, sizeof inputs), WANT(!rbbench_recorder_confirm(r, 2)); break;
        default: rbbench_recorder_pass(r, 0, inputs, sizeof inputs), clock_time += SLOW;
        }
        rbbench_recorder_end_tick(r);
        WANT_PROBLEM(rbbench_recorder_close(r), words[mistake]);
    }
    WANT(files_in("wrong", "") == -1);
}

int main(void) {
    game_thread = pthread_self();
    test_play_allocates_nothing_once_the_snapshots_are_held();
    test_a_recorder_may_start_in_mid_match();
    test_the_limit_counts_what_is_in_the_folder();
    test_a_folder_that_cannot_be_made();
    test_a_full_disk_leaves_no_file();
    test_a_hung_disk_holds_up_neither_play_nor_closing();
    test_no_memory_and_no_thread();
    test_wrong_options();
    test_wrong_calls();
    WANT(__atomic_load_n(&blocks, __ATOMIC_SEQ_CST) == 0);
    return failures != 0;
}
