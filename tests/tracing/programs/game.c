// Does what each of its arguments says, in turn.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <neap/neap.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char memory[256];

static void spawn_node(void) {
    neap_trace_alloc("nodes", memory, 24);
    neap_trace_free("nodes", memory);
}

static void fire_bullet(neap_pool *bullets) {
    neap_pool_free(bullets, neap_pool_alloc(bullets));
}

static void grow_string(void) {
    char *text = malloc(10);
    neap_trace_alloc(NULL, getenv("REPORT_MALLOC") ? text : NULL, 10);
    free(realloc(text, 5000));
}

static void play(void) {
    neap_pool bullets;
    if (neap_pool_init(&bullets, neap_layout_of(32, 8), 4, &(neap_desc){.name = "bullets"}) != NEAP_OK)
        abort();
    for (int frame = 0; frame < 10; frame++) {
        if (frame == 4)
            neap_trace_marker("level 2");
        spawn_node();
        fire_bullet(&bullets);
        grow_string();
        neap_trace_end_frame();
    }
    neap_pool_destroy(&bullets);
}

static void use_own_heap(void) {
    neap_trace_end_frame();
    neap_trace_alloc(NULL, memory, 10);
    neap_trace_resize(NULL, memory, memory, 20);
    neap_trace_alloc(NULL, memory + 100, 30);
    neap_trace_free_range(NULL, memory + 100, 30);
    neap_trace_alloc(NULL, memory, 40); // whose free was not reported
    neap_trace_alloc_offset(NULL, 0, 50);
    neap_trace_free_all(NULL);
    neap_trace_end_frame();
}

static pthread_barrier_t barrier;

static void *churn(void *argument) {
    free(malloc(10)); // so that its cache is open before the trace starts
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 5000; i++)
        grow_string();
    return argument;
}

static void start_among_threads(void) {
    pthread_t threads[3];
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    pthread_barrier_wait(&barrier);
    (void)neap_trace_start("own.neap");
    neap_trace_end_frame();
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    neap_trace_end_frame();
}

static void alloc_for_plugin(void) {
    neap_trace_alloc("plugins", memory, 1);
    neap_trace_free("plugins", memory);
}

static void run_plugin(const char *path) {
    void *library = dlopen(path, RTLD_NOW), *symbol = dlsym(library, "enter");
    void (*enter)(void (*)(void));
    memcpy(&enter, &symbol, sizeof enter);
    enter(alloc_for_plugin);
    dlclose(library);
    neap_trace_end_frame();
}

// The last frame has no call after it that could make the writer go on.
static void crash_once_written(void) {
    neap_trace_marker("last words");
    while (system("grep -q 'last words' own.neap") != 0) // NOLINT(cert-env33-c)
        usleep(20000);
    raise(SIGKILL);
}

static void play_in_child(void) {
    if (fork() == 0) {
        for (int i = 0; i < 100; i++)
            play();
        exit(0);
    }
    int status;
    if (wait(&status) < 0 || status != 0)
        abort();
}

int main(int argc, char **argv) {
    alarm(120);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "start") == 0 && neap_trace_start("own.neap") != NEAP_OK)
            return 1;
        if (strcmp(argv[i], "play") == 0)
            play();
        else if (strcmp(argv[i], "frame") == 0)
            neap_trace_end_frame();
        else if (strcmp(argv[i], "heap") == 0)
            use_own_heap();
        else if (strcmp(argv[i], "threads") == 0)
            start_among_threads();
        else if (strcmp(argv[i], "crash") == 0)
            crash_once_written();
        else if (strcmp(argv[i], "fork") == 0)
            play_in_child();
        else if (argv[i][0] == '/')
            run_plugin(argv[i]);
    }
}
