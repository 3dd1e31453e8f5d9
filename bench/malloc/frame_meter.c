// Preloaded into an SDL game. For each frame, it prints to the file frames.txt the presenting thread's CPU
// time in nanoseconds, its page faults, and the process's peak of resident KiB so far. The present call
// itself, where a software renderer draws, is left out. After FRAMES_TO_METER frames it ends the game.
//
// A game that loads on another thread shows its loading screen for longer on a slower machine. With
// LOADS_ON_A_THREAD set, the count starts again whenever the other threads have worked for a tenth of a
// second.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { MOST_FRAMES = 1000, LOADING_NS = 100000000 };

typedef struct {
    long ns, faults, peak_kib;
} reading;

static reading frames[MOST_FRAMES], at_start;
static long frame_count;
static int depth; // one present call may make another

static long cpu_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static reading read_meters(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return (reading){cpu_ns(CLOCK_THREAD_CPUTIME_ID), usage.ru_minflt + usage.ru_majflt, usage.ru_maxrss};
}

static void end_game(void) {
    FILE *file = fopen("frames.txt", "w");
    for (const reading *frame = frames; file && frame < frames + frame_count; frame++)
        (void)fprintf(file, "%ld %ld %ld\n", frame->ns, frame->faults, frame->peak_kib);
    _exit(file && fclose(file) == 0 ? 0 : 1);
}

static void end_frame(void) {
    static long others_at_first_frame;
    reading now = read_meters();
    long others = cpu_ns(CLOCK_PROCESS_CPUTIME_ID) - now.ns;
    if (getenv("LOADS_ON_A_THREAD") && others - others_at_first_frame > LOADING_NS) {
        others_at_first_frame = others;
        frame_count = 0;
    }
    frames[frame_count++] = (reading){now.ns - at_start.ns, now.faults - at_start.faults, now.peak_kib};
    const char *wanted = getenv("FRAMES_TO_METER");
    if (frame_count == MOST_FRAMES || (wanted && frame_count == strtol(wanted, NULL, 10)))
        end_game();
}

// A function that takes fewer arguments, or returns nothing, ignores the registers.
typedef int present_call(void *target, const void *rectangles, int count);

static int present(const char *name, void *target, const void *rectangles, int count) {
    if (depth++ == 0)
        end_frame();
    present_call *call;
    void *address = dlsym(RTLD_NEXT, name);
    memcpy((void *)&call, (const void *)&address, sizeof call);
    int result = call(target, rectangles, count);
    if (--depth == 0)
        at_start = read_meters();
    return result;
}

#define METER(name)                                                                                          \
    present_call name;                                                                                       \
    int name(void *target, const void *rectangles, int count) {                                              \
        return present(#name, target, rectangles, count);                                                    \
    }

METER(SDL_GL_SwapWindow)
METER(SDL_RenderPresent)
METER(SDL_UpdateWindowSurface)
METER(SDL_UpdateWindowSurfaceRects)
