// Saves a fresh trace's names before a rebuild can replace the files that hold them.
#ifndef NEAP_TOOLS_KEEP_NAMES_H
#define NEAP_TOOLS_KEEP_NAMES_H

#include <stdbool.h>

/// During the recording: holds on to a module's file as it is now, so that its names outlast a hot reload. It
/// passes over the system's files, and returns at once. Only one thread may call it.
void keep_module(const char *path, bool is_executable);

/// After the recording: puts every place of the trace that lies outside the system's folders in the name
/// cache, and lets go of the files. It does nothing for a file that is no trace, asks no server, and prints
/// nothing but progress.
void keep_names(const char *path);

#endif
