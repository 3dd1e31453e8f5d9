// The functions that the library watches, by name, and what it does at a call of each.
#ifndef NEAP_TOOLS_PRELOAD_HOOKS_H
#define NEAP_TOOLS_PRELOAD_HOOKS_H

#include "call.h"

#include <stddef.h>

/// True if it has made the call. Otherwise the call goes on to the real function as if it had come directly.
typedef bool call_handler(hooked_call *call);

/// A heap function's arguments are counted from 1 here, and 0 means that it has no such one.
typedef struct hook {
    const char *name;
    call_handler *handle;
    uint8_t size, count, align;
    uint8_t result; ///< where the block is stored, by a function that returns 0 for success
} hook;

enum { ALIGN_TO_PAGE = UINT8_MAX };

/// Makes hook_named find each hook, with the prefix before its name. An earlier hook of a name wins. The
/// list ends at a hook without a name, and must last.
void add_hooks(const char *prefix, const hook *list);

/// NULL if there is none.
const hook *hook_named(const char *name);

/// Before the second name that a sanitizer gives to each function that it replaces.
#define SANITIZER_PREFIX "__interceptor_"

void add_heap_hooks(void);
bool is_heap_hook(const hook *watched);

/// `frame_function` is the user's, or empty.
void add_frame_hooks(const char *frame_function);

#endif
