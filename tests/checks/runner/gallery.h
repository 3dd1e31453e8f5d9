// A gallery is a file of planted bugs for one allocator. judge.c runs each in a process of its own: with no
// checks, where it must pass unseen; with its check; and under ASan and Valgrind.
#ifndef NEAP_TESTS_GALLERY_H
#define NEAP_TESTS_GALLERY_H

#include <neap/checks.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    void (*commit)(void);
    const char *check;     ///< the word in NEAP_CHECKS that finds it; NULL if none does
    const char *diagnosis; ///< an fnmatch pattern for what follows "neap: "
    bool is_seen_by_tools; ///< whether ASan and Valgrind find it too, with no setting
    bool is_innocent;      ///< no bug at all: it must run clean with everything on
    bool needs_its_check;  ///< without the check it might crash, so it is not run that way
    bool goes_on;          ///< its diagnosis does not abort
} planted_bug;

#define BUG(function) .name = #function, .commit = function

/// Each gallery defines this, and ends it with a zeroed entry.
extern const planted_bug planted_bugs[];

/// Ends the program with a status that is no diagnosis.
static inline void must(bool holds) {
    if (!holds)
        exit(99);
}

// Accesses that the compiler and Valgrind keep.

static inline void peek(const void *block, size_t offset) {
    static volatile unsigned char sink;
    sink = ((const volatile unsigned char *)block)[offset];
    (void)sink;
}

static inline void poke(void *block, size_t offset) {
    ((volatile unsigned char *)block)[offset] = 1;
}

/// Runs `work` on two threads at once.
static inline void race(void *(*work)(void *), void *context) {
    pthread_t other;
    must(pthread_create(&other, NULL, work, context) == 0);
    work(context);
    pthread_join(other, NULL);
}

/// How often each side of a race repeats: for long enough that the two meet, even on one busy core.
enum { RACE_ROUNDS = 2000000000 };

#endif
