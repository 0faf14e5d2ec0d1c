/* A drone follows a player, and in each frame searches a grid for the way there,
 * which is short. Then the player raises a shield. Now there is no way, and each
 * search covers the room before it gives up: a rise that lasts, in queries. */
#include "room.h"

enum { SHIELD_FRAME = 121, SHIELD_RADIUS = 3, REACH = 2, CRATES = 36, SUBSTEPS = 3 };
enum { CELLS_A_METRE = 4, COLUMNS = ROOM_WIDTH * CELLS_A_METRE, ROWS = ROOM_HEIGHT * CELLS_A_METRE, CELLS = COLUMNS * ROWS };

typedef struct {
    Room room;
    int64_t drone; /* the cell that it is in */
} Game;

static cpVect centre_of(int cell) {
    int column = cell % COLUMNS, row = cell / COLUMNS;
    return cpvmult(cpv(column + 0.5, row + 0.5), 1.0 / CELLS_A_METRE);
}

static void start(void *state) {
    Game *game = state;
    furnish_room(&game->room, CRATES);
    game->drone = 3 * CELLS_A_METRE * (COLUMNS + 1);
}

/* Searches breadth first for a cell beside the player, and returns the first cell
 * of the way there, or from if there is none. The walls keep it inside the grid. */
static int find_way(cpSpace *space, int from, cpVect player, cpFloat shield, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    const int moves[] = {COLUMNS, -1, 1, -COLUMNS};
    int16_t queue[CELLS], first_move[CELLS];
    uint8_t seen[CELLS] = {0};
    int queued = 0, way = from;
    queue[queued++] = first_move[from] = from;
    seen[from] = 1;
    for (int i = 0; i < queued; i++) {
        int cell = queue[i];
        if (cpvnear(centre_of(cell), player, REACH)) {
            way = first_move[cell];
            break;
        }
        for (int m = 0; m < 4; m++) {
            int next = cell + moves[m];
            if (next < 0 || next >= CELLS || seen[next] || cpvnear(centre_of(next), player, shield))
                continue;
            if (cpSpaceSegmentQueryFirst(space, centre_of(cell), centre_of(next), 0.1, CP_SHAPE_FILTER_ALL, NULL))
                continue;
            seen[next] = 1;
            first_move[next] = cell == from ? next : first_move[cell];
            queue[queued++] = next;
        }
    }
    rbbench_end_zone(f);
    return way;
}

static void move_bodies(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *state, const rbbench_frame *f) {
    Game *game = state;
    steer_players(&game->room, f);
    Live live;
    build_space(&live, &game->room, f);
    move_bodies(live.space, f);
    if (f->number == SHIELD_FRAME)
        game->drone = (ROWS / 2) * COLUMNS + COLUMNS / 2; /* it is thrown to the middle of the room */
    cpFloat shield = f->number >= SHIELD_FRAME ? SHIELD_RADIUS : 0;
    game->drone = find_way(live.space, game->drone, cpBodyGetPosition(live.bodies[0]), shield, f);
    close_space(&live, &game->room, f);
}

const Scene scene = {"chipmunk-shield", sizeof(Game), start, step};
