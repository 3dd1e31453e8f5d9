// Runs a scenario's threads, one at a time, in every order of their atomic operations that takes no more than
// a given number of preemptions. Memory is sequentially consistent here: TSan checks the orderings.
#ifndef NEAP_TESTS_EXPLORER_H
#define NEAP_TESTS_EXPLORER_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_THREADS = 3, MEMORY_SIZE = 8192 };

typedef struct {
    const char *name;
    void (*start)(void);
    void (*threads[MOST_THREADS])(void); ///< NULL after the last
    void (*finish)(void);                ///< checks the outcome
    unsigned preemptions;
} scenario;

/// Prints each promise that some schedule breaks, with one such schedule, and returns whether there was none.
bool explore(const scenario *it);

/// Where the explorer may let another thread go on. Does nothing outside the threads.
void may_switch(void);

/// For a thread that cannot go on: lets the next one run, which is no choice and no preemption.
void wait_for_others(void);

/// The running thread's number; outside the threads, `acting_thread`.
unsigned current_thread(void);
extern unsigned acting_thread;

/// Reports `broken_promise` unless `holds`.
void expect(bool holds, const char *broken_promise);

/// For the allocator under test, at a multiple of 64. Nobody owns any of it when a schedule starts.
extern unsigned char memory[MEMORY_SIZE];

/// Stamps a block as owned, expecting that none of it is, and returns whether there is a block.
bool own(const void *block, size_t size);
void disown(const void *block, size_t size);

#endif
