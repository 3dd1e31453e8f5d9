// Is linked to nothing, and loads what it uses.
#include "graphics.h"
#include "subject.h"

#include <dlfcn.h>
#include <unistd.h>

void plugin_update(size_t size);
void use_operators(void);

static void *load(const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    CHECK(library);
    return library;
}

static void by_handle(void) {
    void *library = load(PROGRAMS "graphics.so");
#define CALL(name) CHECK(AS(name, dlsym(library, #name))(1, 2, 3, 4) == 1234);
    PRESENT_CALLS(CALL)
}

static void two_devices(void) {
    void *for_instance = dlsym(load(PROGRAMS "graphics.so"), "vkGetInstanceProcAddr");
    void *for_device = AS(vkGetInstanceProcAddr, for_instance)(0, "vkGetDeviceProcAddr");
    void *first = AS(vkGetDeviceProcAddr, for_device)(0, "vkQueuePresentKHR");
    void *second = AS(vkGetDeviceProcAddr, for_device)(1, "vkQueuePresentKHR");
    CHECK(AS(vkQueuePresentKHR, first)(1, 2, 3, 4) == 1234);
    CHECK(AS(vkQueuePresentKHR, second)(1, 2, 3, 4) == -1234);
    for (int i = 0; i < 2000; i++)
        CHECK(AS(vkGetDeviceProcAddr, for_device)(0, "vkQueuePresentKHR") == first);
}

static void probes(void) {
    CHECK(!dlerror());
    CHECK(!dlsym(RTLD_DEFAULT, "glXSwapBuffers") && dlerror());
    CHECK(!dlsym(load(NULL), "vkGetInstanceProcAddr") && dlerror());
    CHECK(!dlsym(RTLD_DEFAULT, "no_such_symbol") && strstr(dlerror(), "no_such_symbol"));
    CHECK(dlsym(RTLD_NEXT, "malloc") == dlsym(RTLD_DEFAULT, "malloc"));
}

// A failed dlsym allocates its error message, which holds the name.
static void allocates_in_dlsym(void) {
    static char name[LONG_NAME + 1];
    memset(name, 'x', LONG_NAME);
    CHECK(!dlsym(RTLD_DEFAULT, name) && strstr(dlerror(), name));
}

// As a game does that reloads its code. Plugin i allocates 1000 + i bytes.
static void reloads(void) {
    for (size_t i = 0; i < 4; i++) {
        CHECK(chdir(PROGRAMS) == 0);
        void *plugin = load(i % 2 ? "./plugin-large.so" : "./plugin-small.so");
        CHECK(chdir("/") == 0);
        AS(plugin_update, dlsym(plugin, "plugin_update"))(1000 + i);
        CHECK(dlclose(plugin) == 0);
    }
}

static void cxx_plugin(void) {
    AS(use_operators, dlsym(load(PROGRAMS "plugin-cxx.so"), "use_operators"))();
}

int main(int argc, char **argv) {
    SCENE(by_handle);
    SCENE(two_devices);
    SCENE(probes);
    SCENE(allocates_in_dlsym);
    SCENE(reloads);
    SCENE(cxx_plugin);
    return 1;
}
