// neap::components constructs and destroys each object once, however its entity goes.
#include "cpp/tracked.hpp"

#include <memory>
#include <neap/cpp/components.hpp>
#include <neap/cpp/slots.hpp>
#include <neap/cpp/table.hpp>
#include <neap/slots.h>

namespace {

using units = neap::slots<int>;
using sounds = neap::components<units::handle, tracked, char>;

TEST(an_object_ends_with_its_entity) {
    neap_desc recycling{};
    recycling.flags = NEAP_RECYCLE_OLDEST;
    units all(4, recycling), empty(4, recycling);
    sounds playing(4, all.keys());
    units::handle added[4];
    for (int i = 0; i < 4; i++)
        require(playing.add(added[i] = all.add(), tracked(i), 'x'));
    all.add();
    assert_ended({0});
    all.remove(added[1]);
    assert_ended({1});
    assert_true(playing.get<tracked>(added[3])->checked().id == 3 && !playing.get(added[1]));
    all.reset();
    assert_ended({2, 3});

    playing.add(all.add(), tracked(4), 'x');
    require(all.copy_from(empty) == NEAP_OK);
    assert_ended({4});
    assert_true(playing.count() == 0 && playing.validate());
}

TEST(an_add_replaces_the_row_of_its_key_or_changes_nothing) {
    units all(3);
    sounds playing(1, all.keys());
    const units::handle stale = all.add();
    all.remove(stale);
    const units::handle first = all.add(), second = all.add();
    assert_false(playing.add(stale, tracked(1), 'a'));
    assert_true(playing.add(first, tracked(2), 'b'));
    assert_false(playing.add(second, tracked(3), 'c'));
    assert_ended({1, 3});
    assert_true(playing.add(first, tracked(4), 'd'));
    assert_ended({2});
    assert_true(playing.count() == 1 && playing.get(first)->id == 4 && *playing.get<char>(first) == 'd');
}

TEST(objects_end_with_whichever_container_goes_first) {
    auto all = std::make_unique<neap::table<tracked>>(2);
    neap::components<neap::table<tracked>::handle, tracked> outliving(2, all->keys());
    const auto key = all->add(tracked(1));
    {
        neap::components<neap::table<tracked>::handle, tracked> brief(2, all->keys());
        require(brief.add(key, tracked(2)) && outliving.add(key, tracked(3)));
    }
    assert_ended({2});
    all.reset();
    assert_ended({1, 3});
    assert_true(outliving.count() == 0 && !outliving.add(key));
}

NEAP_TYPED_SLOTS(props, int);

TEST(typed_slots_in_c_can_be_the_entities) {
    props all;
    require(props_init(&all, 2, nullptr) == NEAP_OK);
    neap::components<props_handle, tracked> attached(2, props_keys(&all));
    const props_handle first = props_add(&all), second = props_add(&all);
    require(attached.add(first, tracked(2)) && attached.add(second, tracked(1)));
    attached.sort([](const tracked &a, const tracked &b) { return a.id < b.id; });
    assert_int_equal(attached.row_of(first), 1);
    props_remove(&all, second);
    assert_ended({1});
    props_destroy(&all);
    assert_ended({2});
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        TRACKED_TEST(an_object_ends_with_its_entity),
        TRACKED_TEST(an_add_replaces_the_row_of_its_key_or_changes_nothing),
        TRACKED_TEST(objects_end_with_whichever_container_goes_first),
        TRACKED_TEST(typed_slots_in_c_can_be_the_entities),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
