// A small duel, written as GGPO games are: its state is global, and the game
// allocates its own snapshots. It knows nothing of rbbench.
#pragma once

enum { DUEL_LEFT = 1, DUEL_RIGHT = 2, DUEL_FIRE = 4 };

void duel_init(unsigned seed);
// What the game calls with the result of ggpo_synchronize_input.
void duel_advance(const int inputs[2], int disconnect_flags);

// Members of GGPOSessionCallbacks.
bool duel_save_game_state(unsigned char **buffer, int *len, int *checksum, int frame);
bool duel_load_game_state(unsigned char *buffer, int len);
void duel_free_buffer(void *buffer);
