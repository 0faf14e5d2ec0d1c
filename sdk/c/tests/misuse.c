/* An engine that makes the mistake that its argument names. */
#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

static const char *mistake;

static int makes(const char *name) { return strcmp(mistake, name) == 0; }

static uint64_t checksum(void *context) { return (void)context, 1; }

int main(int argc, char **argv) {
    static const rbbench_task tasks[] = {{.name = "move"}};
    rbbench_game game = {.version = RBBENCH_VERSION, .tasks = tasks, .task_count = 1, .checksum = checksum};
    mistake = argc > 1 ? argv[1] : "";
    if (makes("version"))
        game.version.abi = 0;
    if (makes("checksum"))
        game.checksum = NULL;
    if (makes("serve"))
        return !rbbench_serve(&game);

    rbbench_session *session = rbbench_connect(&game, NULL);
    if (makes("level"))
        rbbench_fail(session, "no such level");
    while (rbbench_next_tick(session)) {
        const rbbench_frame *kept = NULL;
        for (const rbbench_request *r; (r = rbbench_next_request(session)) != NULL;) {
            if (r->kind != RBBENCH_ADVANCE || r->frame->number < 3)
                continue;
            kept = r->frame;
            if (makes("unanswered"))
                break;
            if (makes("unbegun"))
                rbbench_end_task(r->frame, 0);
            if (makes("index"))
                rbbench_begin_task(r->frame, 1);
            if (makes("undeclared"))
                rbbench_begin_task(r->frame, 2), rbbench_end_task(r->frame, 2);
        }
        if (kept && makes("between"))
            rbbench_fail(session, "the window has gone");
        if (makes("kept"))
            rbbench_observe(kept, "too late", 1);
    }
    rbbench_disconnect(session);
    return 0;
}
