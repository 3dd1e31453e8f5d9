#include "routes.h"

#include "send.h"

route routes[ROUTE_COUNT];

// No route past these was ever used.
static _Atomic size_t used;

route *find_route(uintptr_t definition, call_handler *handle) {
    for (route *each = routes, *end = routes + used; each < end; each++)
        if (each->definition == definition && (!handle || each->handle == handle))
            return each;
    return NULL;
}

static route *claim_route(uintptr_t definition) {
    for (size_t i = 0; i < ROUTE_COUNT; i++) {
        if (routes[i].definition ||
            !atomic_compare_exchange_strong(&routes[i].definition, &(uintptr_t){0}, definition))
            continue;
        for (size_t known = used; known <= i;)
            atomic_compare_exchange_strong(&used, &known, i + 1);
        return &routes[i];
    }
    return NULL;
}

route *route_to(uintptr_t definition, const hook *watched, call_handler *handle) {
    route *path = find_route(definition, handle);
    if (path)
        return path;
    path = claim_route(definition);
    if (!path) {
        SEND_BLIND_SPOT(is_heap_hook(watched) ? BLIND_TO_ALLOCATOR : BLIND_TO_FRAMES,
                        "the program has too many functions to watch");
        return NULL;
    }
    path->target = definition;
    path->hook = watched;
    path->symbol = NULL;
    path->handle = handle; // last, as it lets other threads find the route
    return path;
}

uintptr_t wrap(uintptr_t function, const hook *watched) {
    const route *path = function && !route_at(function) ? route_to(function, watched, watched->handle) : NULL;
    return path ? entry_of(path) : function;
}

void forget_routes(uintptr_t start, uintptr_t end) {
    for (route *each = routes, *last = routes + used; each < last; each++)
        if (each->definition >= start && each->definition < end) {
            each->handle = (call_handler *)0;
            each->definition = 0;
        }
}
