// A stack as the call tree shows it, and the user's own call in it.
#ifndef NEAP_TOOLS_CALL_PATH_H
#define NEAP_TOOLS_CALL_PATH_H

#include "analysis/profile.h"

/// The calls from the outermost to the site, as const call *; never none. Run-time libraries and the entry
/// point are left out, as is each round of a short recursion after the first. Made-up calls, which have no
/// module, mark a stack that lost its outer end and the graphics driver. The caller unrefs the array.
GPtrArray *call_path(const profile *run, site_stack stack);

/// Whether two calls are one node of the tree: in one named function, or else at one address.
bool is_same_function(const call *left, const call *right);

/// The innermost call that the user can change, and what it calls.
typedef struct {
    const call *at; ///< NULL on a library's own thread
    const call
        *library; ///< the library's function that allocates for itself; NULL if the block is the user's
} own_call;

own_call own_call_of(const profile *run, site_stack stack);

/// The function, or if that has no name, its library.
const char *library_name(const call *which);

/// A name cut to the 50 characters that a sentence has room for. Interned.
const char *short_name(const char *name);

#endif
