// Each definition of a watched function gets a route of its own: an entry point that runs the hook's handler,
// and then that very definition. So one name may have many functions at once, and the loader alone decides
// which of them a caller reaches.
#ifndef NEAP_TOOLS_PRELOAD_ROUTES_H
#define NEAP_TOOLS_PRELOAD_ROUTES_H

#include "hooks.h"

#include <stdatomic.h>

/// The entry points read the first two fields.
typedef struct route {
    _Atomic(call_handler *) handle;
    uintptr_t target;             ///< the definition, or the moved start of one that was patched
    _Atomic uintptr_t definition; ///< 0 while the route is free
    const hook *hook;
    const char *symbol; ///< the name of the symbol that now leads to the entry point, or NULL
} route;

extern HIDDEN route routes[ROUTE_COUNT];

/// NULL if there is none. A NULL `handle` matches any.
route *find_route(uintptr_t definition, call_handler *handle);

/// Finds the route or makes it. NULL, after a blind spot was sent, if there are too many. Any thread may call
/// it.
route *route_to(uintptr_t definition, const hook *watched, call_handler *handle);

/// The address to give the program in place of `function`, which may be 0 or already wrapped.
uintptr_t wrap(uintptr_t function, const hook *watched);

/// Frees the routes to an unloaded module.
void forget_routes(uintptr_t start, uintptr_t end);

static inline bool is_patched(const route *path) {
    return path->target != path->definition;
}

static inline uintptr_t entry_of(const route *path) {
    return (uintptr_t)entry_points[path - routes];
}

/// NULL if the address is no entry point.
static inline const route *route_at(uintptr_t entry) {
    uintptr_t offset = entry - (uintptr_t)entry_points;
    return offset < sizeof entry_points && offset % ENTRY_SIZE == 0 ? &routes[offset / ENTRY_SIZE] : NULL;
}

#endif
