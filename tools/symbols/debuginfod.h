// Fetches debug files from the servers in DEBUGINFOD_URLS, without ever waiting long or in silence.
#ifndef NEAP_TOOLS_DEBUGINFOD_H
#define NEAP_TOOLS_DEBUGINFOD_H

#include <stdbool.h>

/// The path of the debug file in libdebuginfod's cache; free it with g_free. NULL if no server is named or
/// has the file, or if that library is not installed. Once the requests have taken a second in all, it says
/// on stderr what it waits for. After one has stalled, it makes no more.
char *debuginfod_fetch(const char *build_id);

/// Whether a request of this process has stalled.
bool debuginfod_has_stalled(void);

#endif
