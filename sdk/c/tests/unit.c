/* Tests what rbbench's results do not show: the records themselves, and the header's
 * own parts. It plays rbbench's side of the link, with the game on another thread. */
#define _DEFAULT_SOURCE
#include <pthread.h>

#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

static int failures;

#define WANT(condition) want(condition, #condition, __LINE__)
#define WANT_TEXT(got, wanted) want(strcmp(got, wanted) == 0, got, __LINE__)

static void want(int holds, const char *what, int line) {
    if (!holds)
        fprintf(stderr, "unit.c:%d: %s\n", line, what), failures++;
}

#define APPEND(to, ...) snprintf((to) + strlen(to), sizeof(to) - strlen(to), __VA_ARGS__)

/* ---- rbbench's side ---- */

static const char requests_path[] = "requests", replies_path[] = "replies";
static int to_game, from_game;
static pthread_t game_thread;
static rbbench_message asking, reply;
static rbbench_game game;

static void *serve(void *table) { return rbbench_serve(table) ? table : NULL; }

static void exchange(void) {
    rbbench_send(to_game, &asking);
    WANT(rbbench_receive(from_game, &reply));
}

/* Starts the game, with one player and 4 slots, and leaves its ready in the reply. */
static void start(void) {
    WANT(!mkfifo(requests_path, 0600) && !mkfifo(replies_path, 0600));
    WANT(!pthread_create(&game_thread, NULL, serve, &game));
    to_game = open(requests_path, O_WRONLY | O_CLOEXEC), from_game = open(replies_path, O_RDONLY | O_CLOEXEC);
    WANT(!unlink(requests_path) && !unlink(replies_path) && rbbench_receive(from_game, &reply));
    rbbench_put(&asking, RBBENCH_WIRE_START, 1, 1, 4, 1);
    exchange();
}

static void finish(void) {
    void *served = NULL;
    close(to_game);
    WANT(!pthread_join(game_thread, &served) && served);
    close(from_game);
}

static void advance(uint64_t frame, uint64_t flags) {
    static const rbbench_pad pad;
    rbbench_put(&asking, RBBENCH_ADVANCE, frame, flags, 0, 0);
    rbbench_put_data(&asking, &pad, sizeof pad);
    exchange();
}

static rbbench_wire ask(uint32_t kind, uint64_t a) {
    rbbench_wire last = {0};
    rbbench_put(&asking, kind, a, 0, 0, 0);
    exchange();
    for (rbbench_message m = reply; rbbench_take(&m, &last);) {
    }
    return last;
}

/* Lists the reply's records of a kind: each one's texts, and its c or d if asked for. */
static const char *listed(uint32_t kind, char number) {
    static char list[1024];
    rbbench_message m = reply;
    rbbench_wire r;
    list[0] = 0;
    for (const unsigned char *data; (data = rbbench_take(&m, &r)) != NULL;) {
        if (r.kind != kind)
            continue;
        for (size_t i = kind == RBBENCH_WIRE_START_EFFECT ? 3 * sizeof(float) : 0; i < r.size; i++)
            APPEND(list, "%c", data[i] ? data[i] : '<');
        if (number)
            APPEND(list, "%d", (int)(number == 'c' ? r.c : r.d));
        APPEND(list, ";");
    }
    return list;
}

/* ---- The games ---- */

static size_t state_size;
static int saves;
static char ran[256];

static void idle(void *context, const rbbench_frame *f) { (void)context, (void)f; }

static size_t save(void *context, void *dst, size_t capacity) {
    saves++;
    if (capacity >= state_size)
        memset(dst, context ? *(char *)context : 0, state_size);
    return state_size;
}

static const char *load(void *context, const void *src, size_t size) { return (void)context, (void)src, (void)size, NULL; }

static void new_game(void) {
    game = (rbbench_game){.version = RBBENCH_VERSION, .step = idle, .save = save, .load = load};
    state_size = 8, saves = 0, ran[0] = 0;
}

static void say_name(void *name, const rbbench_frame *f) {
    APPEND(ran, "%s ", (const char *)name);
    rbbench_start_effect(f, &(rbbench_effect){.name = name});
}

static size_t five(void *context) { return (void)context, 5; }

static void say_range(void *context, const rbbench_frame *f, size_t lo, size_t hi) {
    (void)context, (void)f;
    APPEND(ran, "%d-%d ", (int)lo, (int)hi);
}

/* ---- The tests ---- */

static void test_nothing_happens_without_rbbench(void) {
    new_game();
    WANT(!rbbench_serve(&game)); /* the pipes are not there */
    WANT(!close(creat(requests_path, 0600)) && !close(creat(replies_path, 0600)));
    WANT(!rbbench_serve(&game)); /* nor are plain files pipes */
    struct stat file;
    WANT(!stat(replies_path, &file) && file.st_size == 0 && !unlink(requests_path) && !unlink(replies_path));

    WANT(!rbbench_await_start(NULL) && !rbbench_next_tick(NULL) && !rbbench_next_request(NULL));
    rbbench_fail(NULL, "unheard"), rbbench_disconnect(NULL);
    rbbench_begin_task(NULL, 0), rbbench_begin_zone(NULL, "zone"), rbbench_end_zone(NULL), rbbench_end_task(NULL, 0);
    rbbench_fencepost(NULL, "post", 1), rbbench_observe(NULL, "seen", 1), rbbench_stop_effect(NULL, "hum", 1);
}

static void test_no_child_inherits_the_link(void) {
    enum { DESCRIPTORS = 64 };
    int inherited[2] = {0, 0};
    new_game();
    for (int connected = 0; connected < 2; connected++) {
        if (connected)
            start();
        for (int fd = 0; fd < DESCRIPTORS; fd++)
            inherited[connected] += fcntl(fd, F_GETFD) == 0;
    }
    WANT(inherited[1] == inherited[0]);
    WANT(!rbbench_serve(&game)); /* nor can one open it again */
    finish();
}

static void test_tasks_run_in_order_and_when_they_should(void) {
    static const rbbench_task tasks[] = {
        {.name = "draw", .run = say_name, .context = "draw", .after = " move ,", .when = RBBENCH_RENDER_ONLY},
        {.name = "move", .run = say_name, .context = "move", .after = "split", .exclusive = "bodies"},
        {.name = "split", .count = five, .run_range = say_range, .chunks = 2},
        {.name = "log", .run = say_name, .context = "log", .when = RBBENCH_ON_CONFIRM},
        {.name = "mover", .run = say_name, .context = "mover", .exclusive = "body, bodies"},
    };
    new_game();
    game.tasks = tasks, game.task_count = 5;
    start();
    WANT_TEXT(listed(RBBENCH_WIRE_TASK, 0), "draw< move ,;move<split;split<;log<;mover<,move;");
    advance(0, 0);
    WANT_TEXT(listed(RBBENCH_WIRE_SPAN, 'd'), "2;2;1;0;4;");
    WANT_TEXT(listed(RBBENCH_WIRE_START_EFFECT, 'c'), "move0;draw2;mover0;");
    advance(0, RBBENCH_IS_RESIMULATING);
    ask(RBBENCH_CONFIRM, 0);
    finish();
    WANT_TEXT(ran, "0-2 2-5 move draw mover 0-2 2-5 move mover log ");
}

static void *sparkle(void *frame) {
    rbbench_begin_task(frame, 1);
    rbbench_start_effect(frame, &(rbbench_effect){.name = "spark"});
    return NULL; /* with the task still open */
}

static void step_with_jobs(void *context, const rbbench_frame *f) {
    pthread_t job;
    (void)context;
    rbbench_begin_task(f, 0);
    WANT(!pthread_create(&job, NULL, sparkle, (void *)f) && !pthread_join(job, NULL));
    rbbench_start_effect(f, &(rbbench_effect){.name = "hit"});
    rbbench_end_task(f, 0);
}

static void test_a_job_must_end_in_its_request(void) {
    static const rbbench_task tasks[] = {{.name = "fight"}, {.name = "sparkle", .when = RBBENCH_RENDER_ONLY}};
    new_game();
    game.step = step_with_jobs, game.tasks = tasks, game.task_count = 2;
    start();
    advance(0, 0);
    WANT(strstr(listed(RBBENCH_WIRE_FAULT, 0), "task \"sparkle\" outlasted its request") != NULL);
    WANT_TEXT(listed(RBBENCH_WIRE_DONE, 0), "");
    WANT(ask(RBBENCH_SAVE, 0).kind == RBBENCH_WIRE_DONE); /* and the link is still in step */
    finish();
}

static pthread_barrier_t both_running;

static void *run_job(void *frame, size_t task, const char *effect) {
    rbbench_begin_task(frame, task);
    pthread_barrier_wait(&both_running);
    rbbench_start_effect(frame, &(rbbench_effect){.name = effect});
    pthread_barrier_wait(&both_running);
    rbbench_end_task(frame, task);
    return NULL;
}

static void *run_cosmetic_job(void *frame) { return run_job(frame, 1, "spark"); }

static void step_with_overlapping_jobs(void *context, const rbbench_frame *f) {
    pthread_t job;
    (void)context;
    WANT(!pthread_create(&job, NULL, run_cosmetic_job, (void *)f));
    run_job((void *)f, 0, "hit");
    WANT(!pthread_join(job, NULL));
}

static void test_an_effect_is_of_its_own_threads_task(void) {
    static const rbbench_task tasks[] = {{.name = "fight"}, {.name = "sparkle", .when = RBBENCH_RENDER_ONLY}};
    new_game();
    game.step = step_with_overlapping_jobs, game.tasks = tasks, game.task_count = 2;
    pthread_barrier_init(&both_running, NULL, 2);
    start();
    advance(0, 0);
    const char *effects = listed(RBBENCH_WIRE_START_EFFECT, 'c');
    want(strstr(effects, "hit0;") && strstr(effects, "spark2;"), effects, __LINE__);
    finish();
}

static void test_a_growing_state_is_saved_once(void) {
    new_game();
    start();
    ask(RBBENCH_SAVE, 0), ask(RBBENCH_SAVE, 1);
    saves = 0;
    for (uint64_t i = 0; i < 100; i++) {
        state_size += state_size / 20 + 500;
        WANT(ask(RBBENCH_SAVE, i % 2).c == state_size);
    }
    WANT(saves == 100);
    finish();
}

static void test_cosmetic_parts_are_not_hashed(void) {
    static char body, sparks;
    static const rbbench_part parts[] = {{"body", save, load, &body, 0}, {"sparks", save, load, &sparks, 1}};
    new_game();
    game.parts = parts, game.part_count = 2;
    start();
    ask(RBBENCH_SAVE, 0), sparks++, ask(RBBENCH_SAVE, 1), body++, ask(RBBENCH_SAVE, 2);
    WANT_TEXT(listed(RBBENCH_WIRE_PART_SIZE, 'd'), "0;1;");
    const uint64_t first = ask(RBBENCH_WIRE_CHECKSUM, 0).c;
    WANT(ask(RBBENCH_WIRE_CHECKSUM, 1).c == first);
    WANT(ask(RBBENCH_WIRE_CHECKSUM, 2).c != first);
    WANT(ask(RBBENCH_LOAD, 4).kind == RBBENCH_WIRE_FAULT); /* there is no such slot */
    finish();
}

static void test_every_bit_and_the_size_change_the_hash(void) {
    unsigned char data[70] = {0};
    for (size_t size = 1; size <= sizeof data; size++) {
        const uint64_t sum = rbbench_hash(0, data, size);
        WANT(sum != rbbench_hash(0, data, size - 1));
        for (size_t bit = 0; bit < 8 * size; bit++) {
            data[bit / 8] ^= (unsigned char)(1 << bit % 8);
            WANT(rbbench_hash(0, data, size) != sum);
            data[bit / 8] = 0;
        }
    }
}

int main(void) {
    char folder[] = "pipes-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) || setenv("RBBENCH_REQUESTS", requests_path, 1) || setenv("RBBENCH_REPLIES", replies_path, 1))
        return perror(folder), EXIT_FAILURE;
    test_nothing_happens_without_rbbench();
    test_no_child_inherits_the_link();
    test_tasks_run_in_order_and_when_they_should();
    test_a_job_must_end_in_its_request();
    test_an_effect_is_of_its_own_threads_task();
    test_a_growing_state_is_saved_once();
    test_cosmetic_parts_are_not_hashed();
    test_every_bit_and_the_size_change_the_hash();
    WANT(!chdir("..") && !rmdir(folder));
    puts(failures ? "FAIL" : "ok");
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
