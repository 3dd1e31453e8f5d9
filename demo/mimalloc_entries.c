#include "mimalloc_entries.h"

#include "comparison.h"
#include <dlfcn.h>
#include <string.h>

malloc_entries mimalloc;

static void find_entry(void *library, const char *name, void *entry) {
    void *symbol = dlsym(library, name);
    if (!symbol)
        fail("%s", dlerror());
    memcpy(entry, &symbol, sizeof symbol);
}

bool load_mimalloc(void) {
    const char *path = MIMALLOC_LIBRARY;
    void *library = *path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library) {
        printf("mimalloc has no column: %s.\n", *path ? dlerror() : "this build is without it");
        return false;
    }
    find_entry(library, "mi_malloc", &mimalloc.alloc);
    find_entry(library, "mi_posix_memalign", &mimalloc.alloc_aligned);
    find_entry(library, "mi_realloc", &mimalloc.resize);
    find_entry(library, "mi_free", &mimalloc.release);

    int (*encoded_version)(void);
    find_entry(library, "mi_version", &encoded_version);
    int major = encoded_version(); // 209 is 2.0.9, and 30401 is 3.4.1
    while (major >= 10)
        major /= 10;
    printf("mimalloc is version %d.\n", major);
    return true;
}
