/* Stand-ins for two people with mice, and for the network between them. */
#ifndef LINE_H
#define LINE_H

#include "world.h"

/* An input takes from DELAY to WINDOW ticks to arrive, so at most WINDOW frames are predicted. */
enum { DELAY = 3, WINDOW = 7 };

typedef struct {
    uint64_t random;
    Input held;
} Hand;

/* Returns a player's input for the next frame. */
Input hand_move(Hand *hand);

/* It brings the other player's inputs late, in order. */
typedef struct {
    Hand remote;
    int sent, received;
    struct {
        int arrives;
        Input input;
    } packets[WINDOW + 1];
} Line;

/* Has the other player send the input of a tick. */
void line_send(Line *line, int tick);

/* Takes the next input, or returns 0 if it has not arrived by a tick. */
int line_receive(Line *line, int tick, Input *input);

#endif
