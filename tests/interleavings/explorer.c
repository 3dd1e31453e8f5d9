// A depth-first search over schedules. Threads are coroutines, so a schedule can be replayed exactly: each
// run repeats the last one's choices up to the latest that has an alternative left, and takes that.
#include "explorer.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { MOST_STEPS = 512, MOST_REPORTS = 8, STACK_SIZE = 64 << 10, NOBODY = MOST_THREADS };

typedef struct {
    unsigned taken, options, thread;
} choice;

static struct {
    const scenario *scenario;
    unsigned bound; // on preemptions
    choice choices[MOST_STEPS];
    size_t replayed; // how many of the choices are fixed
    const char *reports[MOST_REPORTS];
    size_t report_count;
} search;

static struct {
    ucontext_t contexts[MOST_THREADS + 1]; // the last is the explorer's own
    bool is_alive[MOST_THREADS];
    unsigned current, preemptions;
    size_t steps;
} run = {.current = NOBODY};

alignas(64) unsigned char memory[MEMORY_SIZE];

void expect(bool holds, const char *broken_promise) {
    if (holds || search.report_count == MOST_REPORTS)
        return;
    for (size_t i = 0; i < search.report_count; i++)
        if (strcmp(search.reports[i], broken_promise) == 0)
            return;
    search.reports[search.report_count++] = broken_promise;
    printf("%s: %s, with at most %u preemptions: ", search.scenario->name, broken_promise, search.bound);
    for (size_t step = 0; step < run.steps; step++)
        putchar('A' + (int)search.choices[step].thread);
    putchar('\n');
    if (getenv("NEAP_STOP_AT_SHARED_BYTE") && strstr(broken_promise, "share a byte"))
        exit(EXIT_FAILURE); // a planted fault is found, and would go on to damage lists
}

bool own(const void *block, size_t size) {
    if (!block)
        return false;
    unsigned char *bytes = memory + ((const unsigned char *)block - memory);
    expect(!memchr(bytes, 1, size), "two live blocks share a byte");
    memset(bytes, 1, size);
    return true;
}

void disown(const void *block, size_t size) {
    if (block)
        memset(memory + ((const unsigned char *)block - memory), 0, size);
}

// The first option is to go on with the current thread, if it is alive.
static unsigned choose_thread(void) {
    bool can_go_on = run.current != NOBODY && run.is_alive[run.current];
    unsigned options[MOST_THREADS], count = 0;
    if (can_go_on)
        options[count++] = run.current;
    for (unsigned thread = 0; thread < MOST_THREADS; thread++)
        if (run.is_alive[thread] && thread != run.current && (!can_go_on || run.preemptions < search.bound))
            options[count++] = thread;
    if (count == 0)
        return NOBODY;
    if (run.steps == MOST_STEPS) {
        printf("%s: a thread does not finish\n", search.scenario->name);
        exit(EXIT_FAILURE);
    }
    unsigned taken = run.steps < search.replayed ? search.choices[run.steps].taken : 0;
    search.choices[run.steps++] = (choice){taken, count, options[taken]};
    run.preemptions += can_go_on && taken != 0;
    return options[taken];
}

static void switch_thread(void) {
    unsigned from = run.current;
    run.current = choose_thread();
    if (run.current != from)
        swapcontext(&run.contexts[from], &run.contexts[run.current]);
}

void may_switch(void) {
    if (run.current != NOBODY)
        switch_thread();
}

void wait_for_others(void) {
    unsigned from = run.current;
    do
        run.current = (run.current + 1) % MOST_THREADS;
    while (!run.is_alive[run.current]);
    if (run.current != from)
        swapcontext(&run.contexts[from], &run.contexts[run.current]);
}

unsigned acting_thread;

unsigned current_thread(void) {
    return run.current != NOBODY ? run.current : acting_thread;
}

static void thread_main(void) {
    search.scenario->threads[run.current]();
    run.is_alive[run.current] = false;
    switch_thread();
}

static void start_thread(unsigned thread) {
    static unsigned char stacks[MOST_THREADS][STACK_SIZE];
    ucontext_t *context = &run.contexts[thread];
    if (!context->uc_stack.ss_sp)
        getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stacks[thread], .ss_size = STACK_SIZE};
    makecontext(context, thread_main, 0);
    run.is_alive[thread] = true;
}

static void run_schedule(void) {
    run.steps = run.preemptions = 0;
    memset(memory, 0, sizeof memory);
    search.scenario->start();
    for (unsigned thread = 0; thread < MOST_THREADS && search.scenario->threads[thread]; thread++)
        start_thread(thread);
    switch_thread();
    search.scenario->finish();
}

static bool next_schedule(void) {
    for (search.replayed = run.steps; search.replayed > 0; search.replayed--) {
        choice *last = &search.choices[search.replayed - 1];
        if (++last->taken < last->options)
            return true;
    }
    return false;
}

bool explore(const scenario *it) {
    search.scenario = it;
    search.report_count = 0;
    size_t schedules = 0;
    for (search.bound = 0; search.bound <= it->preemptions; search.bound++) { // the simplest failures first
        schedules = 0;
        do {
            run_schedule();
            schedules++;
        } while (next_schedule());
    }
    printf("%s: %zu schedules, %zu promises broken\n", it->name, schedules, search.report_count);
    return search.report_count == 0;
}
