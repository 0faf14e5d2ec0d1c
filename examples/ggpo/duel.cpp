#include "duel.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace {

const int width = 4000, reach = 40;

struct Duellist { int x, reload, hits; };
struct Shot { int x, speed, target; };

struct {
    int frame;
    unsigned random;
    Duellist duellists[2];
    unsigned last_shot_at; // for the muzzle flash: it is saved, but differs between peers
} match;
std::vector<Shot> shots; // so snapshots vary in size

void act(int player, int input) {
    Duellist &self = match.duellists[player];
    int walk = (input & DUEL_RIGHT ? 12 : 0) - (input & DUEL_LEFT ? 12 : 0);
    self.x = std::min(std::max(self.x + walk, 0), width);
    if (self.reload > 0) {
        self.reload--;
    } else if (input & DUEL_FIRE) {
        match.random = match.random * 1664525 + 1013904223;
        int speed = 30 + static_cast<int>(match.random >> 28);
        shots.push_back({self.x, match.duellists[1 - player].x < self.x ? -speed : speed, 1 - player});
        self.reload = 5;
        match.last_shot_at = static_cast<unsigned>(std::chrono::steady_clock::now().time_since_epoch().count());
    }
}

void fly() {
    size_t flying = 0;
    for (Shot shot : shots) {
        shot.x += shot.speed;
        Duellist &target = match.duellists[shot.target];
        if (std::abs(shot.x - target.x) < reach)
            target.hits++;
        else if (shot.x >= 0 && shot.x <= width)
            shots[flying++] = shot;
    }
    shots.resize(flying);
}

int gameplay_checksum() {
    unsigned sum = match.random;
    const auto add = [&sum](int a, int b, int c) { sum = ((sum * 31 + a) * 31 + b) * 31 + c; };
    for (const Duellist &d : match.duellists)
        add(d.x, d.reload, d.hits);
    for (const Shot &s : shots)
        add(s.x, s.speed, s.target);
    return static_cast<int>(sum + match.frame);
}

} // namespace

void duel_init(unsigned seed) {
    match = {0, seed, {{width / 4, 0, 0}, {3 * width / 4, 0, 0}}, 0};
    shots.clear();
}

void duel_advance(const int inputs[2], int disconnect_flags) {
    for (int player = 0; player < 2; player++)
        act(player, disconnect_flags >> player & 1 ? 0 : inputs[player]);
    fly();
    match.frame++;
}

bool duel_save_game_state(unsigned char **buffer, int *len, int *checksum, int frame) {
    if (frame != match.frame) // the session and the game have drifted apart
        return false;
    *checksum = gameplay_checksum();
    *len = static_cast<int>(sizeof match + shots.size() * sizeof(Shot));
    *buffer = static_cast<unsigned char *>(std::malloc(*len));
    if (!*buffer)
        return false;
    std::memcpy(*buffer, &match, sizeof match);
    std::copy(shots.begin(), shots.end(), reinterpret_cast<Shot *>(*buffer + sizeof match));
    return true;
}

bool duel_load_game_state(unsigned char *buffer, int len) {
    if (len < static_cast<int>(sizeof match) || (len - sizeof match) % sizeof(Shot))
        return false;
    std::memcpy(&match, buffer, sizeof match);
    shots.resize((len - sizeof match) / sizeof(Shot));
    std::copy_n(buffer + sizeof match, shots.size() * sizeof(Shot), reinterpret_cast<unsigned char *>(shots.data()));
    return true;
}

void duel_free_buffer(void *buffer) { std::free(buffer); }
