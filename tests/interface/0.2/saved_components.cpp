#include "../frozen.h"

#include <neap/cpp/components.hpp>
#include <neap/cpp/rows.hpp>
#include <neap/cpp/slots.hpp>
#include <neap/cpp/table.hpp>

using entities = neap::slots<char>;
using masses = neap::components<entities::handle, int>;
PIN_TYPE(masses::handle, entities::handle);

template <class Container>
static void send(const Container &from, Container &to) {
    unsigned char packed[256];
    size_t written = 0;
    EXPECT(from.pack(packed, sizeof packed, &written) == NEAP_OK && written == from.packed_size());
    EXPECT(to.unpack(packed, written) == NEAP_OK);
}

int main() {
    entities world(4), loaded(4);
    masses mass(2, world.keys()), loaded_mass(2, loaded.keys(), {"masses"});
    const entities::handle rock = world.add(), leaf = world.add();
    EXPECT(masses::bytes(2, 4) > 0 && mass.add(rock, 9) && mass.add(leaf) && mass.is_full());
    send(world, loaded);
    send(mass, loaded_mass);
    EXPECT(*loaded_mass.get(rock) == 9 && loaded.remove(rock) && loaded_mass.handle_of(0) == leaf);

    mass.sort([](int a, int b) { return a < b; });
    const neap::column_view<int> all = mass.column<int>();
    EXPECT(all.size() == 2 && all.data()[1] == 9 && mass.padded_count() == 16 && mass.split(0, 1).end == 2);
    const uint32_t order[] = {1, 0};
    EXPECT(mass.swap(0, 1) && mass.reorder(order, 2) == NEAP_OK && mass.row_of(rock) == 1);
    EXPECT(mass.remove_if([](int each) { return each == 9; }) == 1 && mass.remove_row(0));
    EXPECT(mass.copy_from(loaded_mass) == NEAP_OK && mass.count() == 1);
    const masses::iterator first = mass.begin();
    const masses::const_iterator past = std::as_const(mass).end();
    masses::reference item = *first;
    masses::const_reference same = std::as_const(mass)[0];
    EXPECT(&item == &same && past != std::as_const(mass).begin());
    mass.reset();

    neap::table<int> planets(1), other(1);
    neap::components<neap::table<int>::handle, int> moons(1, planets.keys());
    EXPECT(moons.add(planets.add(3), 1));
    send(planets, other);
    EXPECT(other[0] == 3);
}
