// A game with no save, whose static constructors allocate before create could.
#define RBBENCH_REPLACE_MALLOC
#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <unordered_set>
#include <vector>

struct Unit {
    virtual ~Unit() = default;
    virtual int act(int input) = 0;
};

struct alignas(64) Archer : Unit {
    std::vector<int> arrows{1, 2, 3};
    int act(int input) override { return arrows.push_back(input), static_cast<int>(arrows.size()); }
};

static std::map<std::string, std::shared_ptr<Unit>> units{{"a name too long to lie within its string", std::make_shared<Archer>()}};
static std::unordered_set<const void *> by_address;
static std::function<int(int)> rule = [](int n) { return n % 7; };
static unsigned total;

static void step(void *, const rbbench_frame *f) {
    static std::vector<char *> notes;
    static std::ostringstream name;
    name.str("");
    name << "the unit whose number is " << (f->number + rbbench_read_pad(f, 0).buttons) % 23;
    if (!units.erase(name.str()))
        units[name.str()].reset(new Archer);
    for (auto &unit : units) {
        total = total * 31 + static_cast<unsigned>(rule(unit.second->act(rbbench_read_pad(f, 1).stick_x)));
        by_address.insert(unit.second.get());
    }
    by_address.insert(&total);
    total += *by_address.begin() == &total;
    notes.push_back(strdup(name.str().c_str()));
    try {
        if (notes.size() > 4)
            throw std::length_error("there are too many notes to keep them all");
    } catch (const std::exception &) {
        free(notes.front());
        notes.erase(notes.begin());
    }
}

const rbbench_game *rbbench_entry() {
    static rbbench_game game = {};
    game.version = RBBENCH_VERSION;
    game.step = step;
    game.dump = [](void *, void *dst, size_t capacity) {
        const std::string text = "the total of all that was done = " + std::to_string(total) + "\n";
        return static_cast<size_t>(snprintf(static_cast<char *>(dst), capacity, "%s", text.c_str()));
    };
    return &game;
}
