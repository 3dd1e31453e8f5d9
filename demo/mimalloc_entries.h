// mimalloc, as the cheapest rival to a port. It is loaded at run time, and privately, because linking it
// would replace malloc for the other versions too.
#ifndef NEAP_DEMO_MIMALLOC_ENTRIES_H
#define NEAP_DEMO_MIMALLOC_ENTRIES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    void *(*alloc)(size_t size);
    int (*alloc_aligned)(void **block, size_t align, size_t size);
    void *(*resize)(void *block, size_t size);
    void (*release)(void *block);
} malloc_entries;

extern malloc_entries mimalloc;

/// Fills `mimalloc` in, or returns false if it cannot be had. Either way it prints a line that says so.
bool load_mimalloc(void);

#endif
