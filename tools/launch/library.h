// Finds the library to preload, and puts it into the environment.
#ifndef NEAP_TOOLS_LAUNCH_LIBRARY_H
#define NEAP_TOOLS_LAUNCH_LIBRARY_H

#include <stdbool.h>

/// A path for LD_PRELOAD. It holds while this process lives, and past an exec if `will_exec`. Free it with
/// g_free. NULL after a complaint, which calls the library `what`.
char *library_find(const char *what, const char *path_from_command, bool will_exec);

/// Puts `item` first in a variable that holds a list with colons, such as LD_PRELOAD.
void prepend_to_variable(const char *variable, const char *item);

#endif
