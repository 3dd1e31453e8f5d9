// A call of a watched function, as entries.c hands it to C.
#ifndef NEAP_TOOLS_PRELOAD_X86_64_CALL_H
#define NEAP_TOOLS_PRELOAD_X86_64_CALL_H

#include "platform.h"

#define ROUTE_COUNT 2048
#define ENTRY_SIZE 32

/// Every register that a handler could change. They are all put back, as a compiler that sees a function's
/// code may rely on it to keep any of them.
typedef struct {
    uintptr_t arguments[6];
    uintptr_t result; ///< rax
    uintptr_t r10;
    const struct route *route;
    uintptr_t r11, rbp, return_address;
} hooked_call;

/// Where the call's stack begins, as __builtin_frame_address gives it.
static inline const void *frame_of(const hooked_call *call) {
    return &call->rbp;
}

/// One for each route.
extern HIDDEN const char entry_points[ROUTE_COUNT][ENTRY_SIZE];

/// Calls the route's target, which must take no argument on the stack, and sets `result`. The third
/// argument is not kept. First stores in `place` what is_inside() needs to know of this call.
HIDDEN void forward(hooked_call *call, uintptr_t *place);

/// The return address that forward() gives the target.
extern HIDDEN const char forward_return[];

#endif
