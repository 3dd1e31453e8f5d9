// Follows the loader, and has each module's functions wrapped before any of its constructors runs.
#ifndef NEAP_TOOLS_PRELOAD_LINUX_LOADER_H
#define NEAP_TOOLS_PRELOAD_LINUX_LOADER_H

#include <link.h>

const struct link_map *executable_map(void);

/// Call it once, after all hooks are added and before there is a second thread.
void watch_loader(void);

#endif
