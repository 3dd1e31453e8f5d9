// A preloaded overlay that hooks dlsym, to draw before each swap.
#include "graphics.h"
#include "subject.h"

#include <dlfcn.h>

static present_call *next_swap;

static intptr_t draw(intptr_t a, intptr_t b, intptr_t c, intptr_t d) {
    puts("overlay");
    return next_swap(a, b, c, d);
}

void *dlsym(void *handle, const char *name) {
    void *found = AS(dlsym, dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"))(handle, name);
    if (!found || strcmp(name, "glXSwapBuffers") != 0)
        return found;
    next_swap = AS(glXSwapBuffers, found);
    return __extension__(void *) draw;
}
