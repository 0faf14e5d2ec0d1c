/* A game whose zone holds a small part of its step. With ON_THREAD, the zone
 * is on a thread of the game's, and with ASLEEP it waits. */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "rbbench.h"

static uint64_t state;

#define GRIND(rounds)                  \
    for (int i = 0; i < (rounds); i++) \
    state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9 + 1

__attribute__((noinline)) static void solve(void) { GRIND(900000); }
#ifdef ASLEEP
__attribute__((noinline)) static void swing_cloth(void) { usleep(3000); state++; }
#else
__attribute__((noinline)) static void swing_cloth(void) { GRIND(300000); }
#endif

static const char *create(const rbbench_setup *setup, void **context) {
    (void)setup;
    *context = &state;
    return NULL;
}

static void *cloth_job(void *f) {
    rbbench_begin_zone(f, "cloth");
    swing_cloth();
    rbbench_end_zone(f);
    return NULL;
}

#ifdef ON_THREAD
/* One thread serves every step. */
static pthread_barrier_t turn;
static void *frame;

static void *serve(void *unused) {
    for (;; pthread_barrier_wait(&turn)) {
        pthread_barrier_wait(&turn);
        cloth_job(frame);
    }
    return unused;
}

static void run_job(void *f) {
    pthread_t thread;
    if (!frame) {
        pthread_barrier_init(&turn, NULL, 2);
        pthread_create(&thread, NULL, serve, NULL);
    }
    frame = f;
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
}
#else
static void run_job(void *f) { cloth_job(f); }
#endif

static void step(void *context, const rbbench_frame *f) {
    (void)context;
    solve();
    run_job((void *)f);
}

static size_t save(void *context, void *dst, size_t capacity) {
    if (capacity >= sizeof state)
        memcpy(dst, context, sizeof state);
    return sizeof state;
}

static const char *load(void *context, const void *src, size_t size) {
    memcpy(context, src, size);
    return NULL;
}

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {.version = RBBENCH_VERSION, .name = "zones", .players = 2, .create = create, .step = step, .save = save, .load = load};
    return &game;
}
