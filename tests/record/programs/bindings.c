// Prints what its look-ups and calls reach. The output must be the same with the recorder and without.
#include "graphics.h"
#include "subject.h"

#include <dlfcn.h>
#include <errno.h>

static void *load(const char *path, int flags) {
    void *library = dlopen(path, RTLD_NOW | flags);
    CHECK(library);
    return library;
}

static void print_place(const char *what, void *address) {
    Dl_info place = {0};
    if (address && dladdr(address, &place))
        printf("%s: in %s, %s\n", what, strrchr(place.dli_fname, '/'),
               place.dli_saddr == address ? "a symbol" : "no symbol");
    else
        printf("%s: %s\n", what, dlerror() ? "an error" : "nothing");
}

static void *(*const kept_malloc)(size_t) = malloc;

static void look_ups(void) {
    static const char *const names[] = {"malloc",         "free_sized",          "_Znwm",
                                        "glXSwapBuffers", "vkGetDeviceProcAddr", "dlsym",
                                        "_exit",          "_Unwind_Resume"};
    for (int loaded = 0; loaded < 2; loaded++) {
        for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
            print_place(names[i], dlsym(RTLD_DEFAULT, names[i]));
            print_place(names[i], dlsym(RTLD_NEXT, names[i]));
        }
        load(PROGRAMS "graphics.so", RTLD_GLOBAL);
    }
    print_place("a version", dlvsym(RTLD_DEFAULT, "malloc", "GLIBC_2.2.5"));
    print_place("no such version", dlvsym(RTLD_DEFAULT, "malloc", "GLIBC_1"));
    void *volatile found = dlsym(RTLD_DEFAULT, "malloc");
    printf("%d %d\n", AS(malloc, found) == malloc,
           AS(malloc, found) == *(void *(*const volatile *)(size_t)) & kept_malloc);
    errno = EDOM;
    free(malloc(1));
    printf("%d\n", errno);
}

int rival_play(void);

static int play(void *library) {
    return AS(rival_play, dlsym(library, "rival_play"))();
}

// Two plugins each have an allocator and a present of their own, under the same names.
static void rivals(void) {
    void *first = load(PROGRAMS "rival-1.so", RTLD_DEEPBIND),
         *second = load(PROGRAMS "rival-2.so", RTLD_DEEPBIND);
    for (int i = 0; i < 4; i++)
        printf("%d ", play(i % 2 ? second : first));
}

// More often than there are routes.
static void reloads(void) {
    for (int i = 0; i < 600; i++) {
        void *library = load(i % 2 ? PROGRAMS "rival-2.so" : PROGRAMS "rival-1.so", RTLD_DEEPBIND);
        printf("%d ", play(library));
        CHECK(dlclose(library) == 0);
    }
}

void plugin_update(size_t size);

static void update_in(void *library) {
    CHECK(library);
    AS(plugin_update, dlsym(library, "plugin_update"))(4242);
}

static void deep_bound(void) {
    update_in(load(PROGRAMS "plugin-small.so", RTLD_DEEPBIND));
}

static void own_namespace(void) {
    for (int i = 0; i < 2; i++) {
        void *library = dlmopen(LM_ID_NEWLM, PROGRAMS "plugin-small.so", RTLD_LAZY);
        update_in(library);
        CHECK(dlclose(library) == 0);
    }
    update_in(load(PROGRAMS "plugin-small.so", 0));
}

int main(int argc, char **argv) {
    SCENE(look_ups);
    SCENE(rivals);
    SCENE(reloads);
    SCENE(deep_bound);
    SCENE(own_namespace);
    return 1;
}
