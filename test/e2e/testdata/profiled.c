/* A game with a fault in frame 20, which -DFAULT=function picks. Tests find
 * the lines that they expect by the comments at their ends. */
#define _DEFAULT_SOURCE
#include <stdlib.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#include <time.h>
#endif

#include "rbbench.h"

#ifndef FAULT
#define FAULT no_fault
#endif
#ifndef COLLISIONS
#define COLLISIONS 20000
#endif
#define APART __attribute__((noinline, unused)) static

static uint64_t state = 1;
static volatile uint64_t sink;

/* Each round waits for the last, so the time hardly depends on the machine's mood. */
#define CHURN(rounds) { uint64_t x = sink | 1; for (long i = 0; i < (rounds); i++) x = (x ^ x >> 29) * 0x9e3779b97f4a7c15u; sink = x; }

void rust_fault(void);
APART void no_fault(void) {}
APART void move_units(void) { CHURN(40000) }
APART void collide(void) { CHURN(COLLISIONS) } /* in collide */

static inline __attribute__((always_inline)) void spawn_storm(void) { CHURN(20000000) } /* in spawn_storm */
APART void storm(void) { spawn_storm(); }

APART void copy_level(void) {
    static char from[1 << 20], to[1 << 20];
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    for (int i = 0; i < 2000; i++) copy(to, from, sizeof to); /* in copy_level */
}

APART void build_table(void) {
    static int built;
    if (!built++) CHURN(40000000) /* in build_table */
}

#ifdef _WIN32
/* An input thread sleeps beside the fault. */
APART DWORD WINAPI pump_messages(void *unused) {
    for (;;) MsgWaitForMultipleObjects(0, NULL, FALSE, INFINITE, QS_ALLINPUT);
    return unused != NULL;
}
APART void wait_for_card(void) {
    static HANDLE input;
    if (!input) input = CreateThread(NULL, 0, pump_messages, NULL, 0, NULL);
    Sleep(30); /* in wait_for_card */
    sink++;
}

APART DWORD WINAPI find_routes(void *unused) { CHURN(20000000) return unused != NULL; } /* in find_routes */
APART void start_thread(void) {
    HANDLE thread = CreateThread(NULL, 0, find_routes, NULL, 0, NULL);
    if (WaitForSingleObject(thread, INFINITE) || !CloseHandle(thread)) abort();
}
#else
APART void wait_for_disk(void) {
    struct timespec left = {0, 30000000};
    while (nanosleep(&left, &left)) {} /* in wait_for_disk */
}

APART void *find_paths(void *unused) { CHURN(20000000) return unused; } /* in find_paths */
APART void start_thread(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, find_paths, NULL) || pthread_join(thread, NULL)) abort();
}
#endif

#ifdef ENGINE
void engine_update(long rounds);

/* This ends in a jump, so it leaves no frame. */
APART void topple(void) {
    sink = state;
    engine_update(20000000); /* in topple */
}
#endif

static void step(void *context, const rbbench_frame *f) {
    (void)context;
    rbbench_begin_zone(f, "world");
    move_units();
    collide();
    rbbench_begin_zone(f, "weather");
    if (f->number == 20) FAULT();
    rbbench_end_zone(f);
    rbbench_end_zone(f);
    state = state * 31 + rbbench_read_pad(f, 0).buttons;
}

static size_t save(void *context, void *dst, size_t capacity) {
    (void)context;
    if (capacity >= sizeof state) memcpy(dst, &state, sizeof state);
    return sizeof state;
}

static const char *load(void *context, const void *src, size_t size) {
    (void)context;
    memcpy(&state, src, size);
    return NULL;
}

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {.version = RBBENCH_VERSION, .name = "profiled", .step = step, .save = save, .load = load};
    return &game;
}
