// A call of a watched function, as entries.c hands it to C.
#ifndef NEAP_TOOLS_PRELOAD_AARCH64_CALL_H
#define NEAP_TOOLS_PRELOAD_AARCH64_CALL_H

#include "platform.h"

#define ROUTE_COUNT 2048
#define ENTRY_SIZE 16

/// Every register that a handler could change, but x16, x17 and the flags, which a linker's veneer may change
/// too. They are all put back, as a compiler that sees a function's code may rely on it to keep any of them.
typedef struct {
    uintptr_t arguments[8];
    uintptr_t x8_to_x15[8];
    uintptr_t x18;
    const struct route *route;
    uintptr_t result, second_result; ///< x0 and x1 after a call that the handler has made
    uintptr_t x29, return_address;
} hooked_call;

/// Where the call's stack begins, as __builtin_frame_address gives it.
static inline const void *frame_of(const hooked_call *call) {
    return &call->x29;
}

/// One for each route.
extern HIDDEN const char entry_points[ROUTE_COUNT][ENTRY_SIZE];

/// Calls the route's target, which must take no argument on the stack, and sets `result`. First stores in
/// `place` what is_inside() needs to know of this call: the address of its forward_frame.
HIDDEN void forward(hooked_call *call, uintptr_t *place);

/// The return address that forward() gives the target.
extern HIDDEN const char forward_return[];

typedef struct {
    uintptr_t x29, x30, x19;
    const char *mark; ///< forward_return
} forward_frame;

#endif
