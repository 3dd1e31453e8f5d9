// There are no threads here, so a test that starts one is skipped.
#ifndef NEAP_TESTS_WASM_PTHREAD_H
#define NEAP_TESTS_WASM_PTHREAD_H

#include "support/test.h"

static inline int needs_threads(int unused, ...) {
    (void)unused;
    only_if(false);
}

#define pthread_t int
#define pthread_key_t int
#define pthread_create(...) needs_threads(0, __VA_ARGS__)
#define pthread_join(...) needs_threads(0, __VA_ARGS__)
#define pthread_key_create(...) needs_threads(0, __VA_ARGS__)
#define pthread_setspecific(...) needs_threads(0, __VA_ARGS__)

#endif
