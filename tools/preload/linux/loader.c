// The loader calls an empty function whenever its list of modules changes, for a debugger to put a breakpoint
// on. That function is patched. The loader holds its lock there, so only one thread is ever in this file.
//
// The audit interface would tell as much, but with an auditor glibc lays out thread-locals before it loads a
// program's libraries, and one with large ones, such as jemalloc, then fails to load.
#include "loader.h"

#include "bindings.h"
#include "direct_calls.h"
#include "send.h"
#include "stack.h"

enum { MAX_MODULES = 1 << 14 };

typedef struct {
    module loaded; // its `header` is NULL if it could not be opened
    stub_area stubs;
    bool is_new, is_listed;
} known_module;

static known_module known[MAX_MODULES];
static size_t known_count;

// One for each of the loader's namespaces.
static const struct r_debug_extended *first_space;

static const struct r_debug_extended *next_space(const struct r_debug_extended *space) {
    return first_space->base.r_version >= 2 ? space->r_next : NULL;
}

const struct link_map *executable_map(void) {
    const struct link_map *map = find_module((uintptr_t)executable_map).handle;
    while (map->l_prev)
        map = map->l_prev;
    return map;
}

// The search starts after the last one's result, as the loader's order seldom changes.
static void note_listed(const struct link_map *map, size_t *last) {
    for (size_t tried = 0; tried < known_count; tried++) {
        *last = (*last + 1) % known_count;
        if (known[*last].loaded.map == map) {
            known[*last].is_listed = true;
            return;
        }
    }
    module loaded;
    bool is_open = known_count < MAX_MODULES && module_open(map, &loaded);
    if (!is_open)
        SEND_BLIND_SPOT(BLIND_TO_MODULE, module_name(map), ", which could not be read");
    if (known_count < MAX_MODULES)
        known[known_count++] =
            (known_module){is_open ? loaded : (module){.map = map}, .is_new = is_open, .is_listed = true};
}

// A namespace lists the loader itself again, but its functions stay when that entry goes.
static void forget(const known_module *gone) {
    const module *loaded = &gone->loaded;
    if (first_space && first_space->base.r_brk - loaded->start < loaded->end - loaded->start)
        return;
    forget_routes(loaded->start, loaded->end);
    forget_module(loaded->map, loaded->start, loaded->end);
    free_stubs(&gone->stubs);
}

static void update_list(void) {
    size_t last = 0, kept = 0;
    for (const struct r_debug_extended *space = first_space; space; space = next_space(space))
        for (const struct link_map *map = space->base.r_map; map; map = map->l_next)
            note_listed(map, &last);
    for (size_t i = 0; i < known_count; i++)
        if (known[i].is_listed) {
            known[i].is_listed = false;
            known[kept++] = known[i];
        } else {
            forget(&known[i]);
        }
    known_count = kept;
}

// At start-up the new modules are relocated already. At a dlopen that depends on glibc's version.
static void wrap_new_modules(bool is_start) {
    for (known_module *each = known; each < known + known_count; each++)
        if (each->is_new) {
            if (!is_start)
                announce_module(each->loaded.map);
            patch_directly_called(&each->loaded, &each->stubs);
            wrap_symbols(&each->loaded);
        }
    for (known_module *each = known; each < known + known_count; each++) {
        if (each->is_new && each->loaded.is_relocated)
            rewrite_bound_addresses(&each->loaded);
        each->is_new = false;
    }
}

static bool follow_change(hooked_call *call) {
    (void)call;
    for (const struct r_debug_extended *space = first_space; space; space = next_space(space))
        if (space->base.r_state != RT_CONSISTENT)
            return false;
    update_list();
    wrap_new_modules(false);
    return false;
}

static bool take_over_loader(known_module *loader) {
    static const hook change = {.name = "", .handle = follow_change};
    rewrite_loaders_allocator(&loader->loaded);
    uintptr_t function = first_space->base.r_brk;
    return patch_function(&loader->loaded, &loader->stubs, function,
                          size_of_function(&loader->loaded, function), &change);
}

void watch_loader(void) {
    // An executable that names _r_debug has a copy of it, which the loader does not keep up.
    uintptr_t debug = dynamic_value(executable_map(), DT_DEBUG);
    first_space = debug ? (const void *)debug : (const void *)&_r_debug;
    add_address_hooks();
    update_list();
    wrap_new_modules(true);

    bool is_following = false;
    for (known_module *each = known; each < known + known_count; each++) {
        const module *loaded = &each->loaded;
        if (first_space->base.r_brk >= loaded->start && first_space->base.r_brk < loaded->end)
            is_following = is_following || take_over_loader(each);
        else if (dynamic_value(loaded->map, DT_FLAGS_1) & DF_1_INITFIRST && !is_own(loaded->start))
            SEND_BLIND_SPOT(BLIND_TO_MODULE, module_name(loaded->map), ", which starts before the recorder");
    }
    if (!is_following)
        SEND_BLIND_SPOT(BLIND_TO_MODULE, "any that is loaded later, as the loader could not be followed");
}
