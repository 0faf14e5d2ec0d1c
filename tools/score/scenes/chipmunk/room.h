/* What the Chipmunk scenes share. Chipmunk cannot save a space, so a game is
 * plain data, from which each step builds a space and into which it reads the
 * bodies back. */
#ifndef ROOM_H
#define ROOM_H

#include <chipmunk/chipmunk.h>

#include "rbbench.h"

enum { PLAYERS = 2, MAX_THINGS = 1024, ROOM_WIDTH = 60, ROOM_HEIGHT = 30 };

typedef struct {
    cpVect at, velocity;
    cpFloat angle, spin, radius;
    int32_t square;      /* 1 for a crate, 0 for a ball */
    int32_t frames_left; /* for a scene's own use */
} Thing;

/* The first things are the players. */
typedef struct {
    int64_t count;
    Thing things[MAX_THINGS];
} Room;

/* A space with a body for each thing. It lasts for one step. */
typedef struct {
    cpSpace *space;
    cpBody *bodies[MAX_THINGS];
} Live;

/* Puts the players and some crates on the floor. */
void furnish_room(Room *room, int crates);
void steer_players(Room *room, const rbbench_frame *f);
void build_space(Live *live, const Room *room, const rbbench_frame *f);
/* Reads the bodies back into the room, and frees them. */
void close_space(Live *live, Room *room, const rbbench_frame *f);

/* Each scene defines `scene`. Its state is size bytes of plain data, zero at first. */
typedef struct {
    const char *name;
    size_t size;
    void (*start)(void *state);
    void (*step)(void *state, const rbbench_frame *f);
} Scene;

extern const Scene scene;

#endif
