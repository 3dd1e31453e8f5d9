// Bound containers in a game's library that is reloaded.
#include <dlfcn.h>
#include <neap/cpp/arena.hpp>
#include <neap/cpp/heap.hpp>

#include "support/test.h"

TEST(the_library_unloads_and_its_containers_live_on) {
    neap::heap heap(neap::desc("host", 1 << 20));
    neap::arena frame(neap::desc("frame", 1 << 16));
    void *world = nullptr;
    for (size_t load = 1; load <= 5; load++) {
        void *library = dlopen(GAME_LIBRARY, RTLD_NOW);
        require(library);
        auto tick = reinterpret_cast<size_t (*)(neap_heap *, neap_arena *, void **)>(dlsym(library, "tick"));
        assert_int_equal(tick(heap.native(), frame.native(), &world), load);
        if (load == 5)
            reinterpret_cast<void (*)(void *)>(dlsym(library, "end"))(world);
        dlclose(library);
        assert_null(dlopen(GAME_LIBRARY, RTLD_NOW | RTLD_NOLOAD));
    }
    assert_true(heap.stats().allocs == 5 && heap.stats().used == 0 && frame.stats().allocs == 5);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_unloads_and_its_containers_live_on),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
