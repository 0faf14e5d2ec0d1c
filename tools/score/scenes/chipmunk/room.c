#include "room.h"

#include <stdlib.h>

void furnish_room(Room *room, int crates) {
    for (int p = 0; p < PLAYERS; p++)
        room->things[room->count++] = (Thing){.at = {3 + 3 * p, 1}, .radius = 1};
    for (int i = 0; i < crates; i++) {
        int column = i / 2, row = i % 2;
        room->things[room->count++] = (Thing){.at = {14 + 1.5 * column, 0.5 + row}, .radius = 0.5, .square = 1};
    }
}

void steer_players(Room *room, const rbbench_frame *f) {
    for (uint32_t p = 0; p < PLAYERS; p++) {
        rbbench_pad pad = rbbench_read_pad(f, p);
        Thing *player = &room->things[p];
        player->velocity = cpvclamp(cpvadd(player->velocity, cpv(pad.stick_x / 500.0, pad.stick_y / 1000.0)), 12);
    }
}

static void add_walls(cpSpace *space) {
    const cpFloat t = 2; /* half their thickness */
    const cpVect corners[] = {{-t, -t}, {ROOM_WIDTH + t, -t}, {ROOM_WIDTH + t, ROOM_HEIGHT + t}, {-t, ROOM_HEIGHT + t}};
    for (int i = 0; i < 4; i++) {
        cpShape *wall = cpSegmentShapeNew(cpSpaceGetStaticBody(space), corners[i], corners[(i + 1) % 4], t);
        cpShapeSetFriction(cpSpaceAddShape(space, wall), 1);
    }
}

void build_space(Live *live, const Room *room, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    live->space = cpSpaceNew();
    cpSpaceSetGravity(live->space, cpv(0, -10));
    cpSpaceSetCollisionSlop(live->space, 0.02);
    add_walls(live->space);
    for (int64_t i = 0; i < room->count; i++) {
        const Thing *t = &room->things[i];
        cpFloat side = 2 * t->radius, mass = side * side;
        cpBody *body = cpBodyNew(mass, t->square ? cpMomentForBox(mass, side, side) : cpMomentForCircle(mass, 0, t->radius, cpvzero));
        cpBodySetPosition(body, t->at);
        cpBodySetAngle(body, t->angle);
        cpBodySetVelocity(body, t->velocity);
        cpBodySetAngularVelocity(body, t->spin);
        live->bodies[i] = cpSpaceAddBody(live->space, body);
        cpShape *shape = t->square ? cpBoxShapeNew(body, side, side, 0) : cpCircleShapeNew(body, t->radius, cpvzero);
        cpShapeSetFriction(cpSpaceAddShape(live->space, shape), 0.6);
    }
    rbbench_end_zone(f);
}

typedef struct {
    int count;
    cpShape *shapes[MAX_THINGS + 4];
} Shapes;

static void list_shape(cpShape *shape, void *list) {
    Shapes *s = list;
    s->shapes[s->count++] = shape;
}

void close_space(Live *live, Room *room, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    Shapes list;
    list.count = 0;
    cpSpaceEachShape(live->space, list_shape, &list);
    cpSpaceFree(live->space);
    for (int i = 0; i < list.count; i++)
        cpShapeFree(list.shapes[i]);
    for (int64_t i = 0; i < room->count; i++) {
        Thing *t = &room->things[i];
        cpBody *body = live->bodies[i];
        t->at = cpBodyGetPosition(body);
        t->angle = cpBodyGetAngle(body);
        t->velocity = cpBodyGetVelocity(body);
        t->spin = cpBodyGetAngularVelocity(body);
        cpBodyFree(body);
    }
    rbbench_end_zone(f);
}

static const char *create(const rbbench_setup *setup, void **state) {
    (void)setup;
    *state = calloc(1, scene.size);
    if (!*state)
        return "out of memory";
    scene.start(*state);
    return NULL;
}

static size_t save(void *state, void *dst, size_t capacity) {
    if (capacity >= scene.size)
        memcpy(dst, state, scene.size);
    return scene.size;
}

static const char *load(void *state, const void *src, size_t size) {
    if (size != scene.size)
        return "the snapshot is of another scene";
    memcpy(state, src, size);
    return NULL;
}

const rbbench_game *rbbench_entry(void) {
    static rbbench_game game = {.version = RBBENCH_VERSION, .players = PLAYERS, .create = create, .save = save, .load = load};
    game.name = scene.name;
    game.step = scene.step;
    return &game;
}
