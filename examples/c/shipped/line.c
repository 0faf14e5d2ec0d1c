#include "line.h"

static uint32_t roll(Hand *hand, uint32_t sides) {
    hand->random = hand->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(hand->random >> 33) % sides;
}

Input hand_move(Hand *hand) {
    const uint32_t frames_per_move = 20;
    if (roll(hand, frames_per_move) == 0) {
        hand->held.x = (float)roll(hand, WIDTH * 8) / 8;
        hand->held.y = (float)roll(hand, HEIGHT * 8) / 8;
        hand->held.buttons = roll(hand, (WHISTLE | RUN) + 1);
    }
    return hand->held;
}

void line_send(Line *line, int tick) {
    const int at = line->sent++ % (WINDOW + 1);
    line->packets[at].input = hand_move(&line->remote);
    line->packets[at].arrives = tick + DELAY + (int)roll(&line->remote, WINDOW - DELAY + 1);
}

int line_receive(Line *line, int tick, Input *input) {
    const int at = line->received % (WINDOW + 1);
    if (line->received == line->sent || line->packets[at].arrives > tick)
        return 0;
    *input = line->packets[at].input;
    line->received++;
    return 1;
}
