// Tells wrappers, graphics drivers and other people's libraries by their names.
#ifndef NEAP_TOOLS_ROLES_H
#define NEAP_TOOLS_ROLES_H

#include "analysis/calls.h"

/// `wrappers`, which may be NULL, holds further shell patterns: for a function, for a file or a module
/// without its folders, or for "MODULE+0xOFFSET".
call_role role_of_call(const call *which, const GPtrArray *wrappers);

/// Whether a library is someone else's: the system's or a well-known one, and not named after the program.
bool is_foreign_library(const char *path, const char *executable);

/// Whether a library's function keeps what it allocates to itself, as regexec does and strdup does not.
bool allocates_for_itself(const call *which);

#endif
