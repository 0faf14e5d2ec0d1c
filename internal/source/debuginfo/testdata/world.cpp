#include <array>
#include <atomic>

namespace game {
struct Tag {};
struct Entity : Tag {
    virtual ~Entity() {}
    int id;
    static int count;
};
struct Ship : Entity {
    char hull;
    std::array<short, 3> guns;
    int &owner = id;
};
int Entity::count = 1;
namespace {
Ship flagship;
}
struct Brain {
    int think();
};
int Brain::think() {
    static std::atomic<int> thoughts;
    return ++thoughts + flagship.id++;
}
} // namespace game

namespace menu {
struct Ship {
    char name[24];
} preview;
} // namespace menu
