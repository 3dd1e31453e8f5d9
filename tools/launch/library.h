// Finds the library to preload.
#ifndef NEAP_TOOLS_LAUNCH_LIBRARY_H
#define NEAP_TOOLS_LAUNCH_LIBRARY_H

#include <stdbool.h>

/// A path for LD_PRELOAD. It holds while this process lives, and past an exec if `will_exec`. Free it with
/// g_free. NULL after a complaint, which calls the library `what`.
char *library_find(const char *what, const char *path_from_command, bool will_exec);

#endif
