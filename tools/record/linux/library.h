// Finds the library to preload.
#ifndef NEAP_TOOLS_RECORD_LINUX_LIBRARY_H
#define NEAP_TOOLS_RECORD_LINUX_LIBRARY_H

/// A path for LD_PRELOAD. It holds while this process lives; free it with g_free. NULL after a complaint.
char *library_find(void);

#endif
