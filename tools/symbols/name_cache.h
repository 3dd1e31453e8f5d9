// Keeps what was looked up in one build of a module, for when a rebuild has replaced the file.
// docs/names.md describes the cache's files. It is only a cache: what cannot be read or written is passed
// over.
#ifndef NEAP_TOOLS_NAME_CACHE_H
#define NEAP_TOOLS_NAME_CACHE_H

#include "symbols/symbols.h"

#include <stdbool.h>

typedef struct name_cache name_cache;

/// NULL unless `identity` is hexadecimal digits. The other functions take NULL as a cache that keeps nothing.
name_cache *name_cache_open(const char *identity);
/// Saves what is new.
void name_cache_close(name_cache *cache);

/// Never replaces what has a file and a line by what has none.
void name_cache_put(name_cache *cache, uint64_t address, const GArray *lines);

typedef enum {
    CACHE_MISS,
    CACHE_HIT,
    CACHE_OLD_HIT ///< neap 0.1 put it, and could be misled by discarded and folded functions
} cache_result;

/// Appends to `lines` what was put.
cache_result name_cache_get(name_cache *cache, uint64_t address, GArray *lines);

#endif
