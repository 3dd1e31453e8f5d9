// Only for builds with a sanitizer, which would otherwise report on the Vulkan driver.
#include <dlfcn.h>

// The loader unloads each driver at vkDestroyInstance, after which a block that a driver's global pointed to
// looks leaked. With the drivers kept, the leak check stays on for everything.
int dlclose(void *handle) {
    (void)handle;
    return 0;
}

const char *__tsan_default_suppressions(void);

// Lavapipe orders its threads with atomics that TSan cannot see, since it was built without TSan.
const char *__tsan_default_suppressions(void) {
    return "race:libvulkan_lvp.so\n";
}
