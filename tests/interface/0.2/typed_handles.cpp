#include "../frozen.h"

#include <neap/cpp/slots.hpp>
#include <neap/cpp/table.hpp>

struct enemy {
    neap::slots<enemy>::handle target;
};
static_assert(std::is_same_v<neap::slot_map<enemy>, neap::slots<enemy>>);

struct brain;
using units = neap::table<float, brain>;
struct brain {
    units::handle target;
};

int main() {
    neap::slot_map<enemy> enemies(2);
    const auto prey = enemies.add(), hunter = enemies.add(prey);
    EXPECT(enemies.get(hunter)->target == prey);

    units all(2);
    const auto first = all.add(1, {}), second = all.add(2, {first});
    EXPECT(*all.get<float>(all.get<brain>(second)->target) == 1);
}
