// The malloc version's own source, on mimalloc.
#include "comparison.h"
#include "mimalloc_entries.h"
#include "scene.h"

#include <stdlib.h>
#include <string.h>

#define malloc mimalloc.alloc
#define realloc mimalloc.resize
#define free mimalloc.release
#define scene_with_malloc scene_with_mimalloc
#include "with_malloc.c" // NOLINT(bugprone-suspicious-include)
