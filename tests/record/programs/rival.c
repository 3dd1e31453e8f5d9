// A plugin with its own functions, an indirect one and a variable under names that the recorder watches. It
// is built twice, with different values of RIVAL.
#include <stddef.h>

void *malloc(size_t size);
void free(void *block);
int glXSwapBuffers(void);
int rival_play(void);

int (*vkGetInstanceProcAddr)(void);

static int served;

static int serve(void) {
    return ++served;
}

void *malloc(size_t size) {
    static char block[16];
    return serve() && size <= sizeof block ? block : NULL;
}

void free(void *block) {
    served += block != NULL;
}

static int swap(void) {
    return RIVAL;
}

__attribute__((used)) static int (*pick_swap(void))(void) {
    return swap;
}

int glXSwapBuffers(void) __attribute__((ifunc("pick_swap")));

int rival_play(void) {
    vkGetInstanceProcAddr = serve;
    free(malloc(RIVAL));
    return vkGetInstanceProcAddr() * 10 + glXSwapBuffers();
}
