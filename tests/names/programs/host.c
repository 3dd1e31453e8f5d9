// For each argument, runs it as a shell command, and then plays ten frames of ./plugin.so.
#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv) {
    for (int build = 1; build < argc; build++) {
        void *plugin = system(argv[build]) == 0 ? dlopen("./plugin.so", RTLD_NOW) : NULL;
        if (!plugin)
            return 1;
        void (*tick)(void);
        *(void **)&tick = dlsym(plugin, "tick");
        for (int frame = 0; frame < 10; frame++) {
            tick();
            sched_yield();
            nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL); // for the recorder to learn of it
        }
        dlclose(plugin);
    }
}
