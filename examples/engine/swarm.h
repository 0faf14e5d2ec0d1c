// The game: bees follow two players over a meadow. Its state is cloned, and never serialised.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "jobs.h"

enum { WALK, STEER, GROW, FLY, DRAW };
enum { PLAYERS = 2, BEES = 400, STEER_JOBS = 4, FLOWERS = 20000, SIGHT = 2000 };

const std::vector<System> systems = {
    {"walk", {}, 1, false},
    {"steer", {WALK}, STEER_JOBS, false},
    {"grow", {}, 1, false},
    {"fly", {STEER, GROW}, 1, false},
    {"draw", {FLY}, 1, true},
};

struct Point {
    int32_t x, y;
};

struct World {
    Point players[PLAYERS];
    std::vector<Point> bees, headings;
    uint32_t nectar;

    explicit World(uint64_t seed = 0) : players(), bees(BEES), headings(BEES), nectar(1) {
        for (Point &bee : bees) {
            seed = seed * 6364136223846793005u + 1442695040888963407u;
            bee = {static_cast<int32_t>(seed >> 50), static_cast<int32_t>(seed >> 32 & 0x3fff)};
        }
    }

    void walk(const Point sticks[PLAYERS]) {
        for (int i = 0; i < PLAYERS; i++)
            players[i] = {players[i].x + sticks[i].x, players[i].y + sticks[i].y};
    }

    // Each job writes the headings of its own bees: to their player, and away from their neighbours.
    void steer(size_t job) {
        for (size_t i = job * BEES / STEER_JOBS; i < (job + 1) * BEES / STEER_JOBS; i++) {
            const Point bee = bees[i], goal = players[i % PLAYERS];
            Point heading = {goal.x - bee.x, goal.y - bee.y};
            for (const Point &other : bees) {
                const int seen = (std::abs(other.x - bee.x) < SIGHT) & (std::abs(other.y - bee.y) < SIGHT);
                heading = {heading.x + seen * (bee.x - other.x), heading.y + seen * (bee.y - other.y)};
            }
            headings[i] = heading;
        }
    }

    void grow() {
        for (int flower = 0; flower < FLOWERS; flower++)
            nectar = (nectar ^ nectar >> 15) * 2246822519u + 1;
    }

    void fly() {
        for (size_t i = 0; i < bees.size(); i++)
            bees[i] = {bees[i].x + headings[i].x / 256 + static_cast<int32_t>(nectar % 3) - 1, bees[i].y + headings[i].y / 256};
    }

    long bees_in_view() const {
        return static_cast<long>(std::count_if(bees.begin(), bees.end(), [this](Point bee) { return std::abs(bee.x - players[0].x) < SIGHT; }));
    }

    uint64_t checksum() const {
        uint64_t sum = nectar;
        const auto add = [&sum](Point p) { sum = (sum * 1000003 + static_cast<uint32_t>(p.x)) * 1000003 + static_cast<uint32_t>(p.y); };
        std::for_each(players, players + PLAYERS, add);
        std::for_each(bees.begin(), bees.end(), add);
        return sum;
    }
};
