#include "observers.h"

#if defined(NEAP_OS_POSIX) && defined(__linux__)
#include <dlfcn.h>
#include <neap/count.h>
#include <pthread.h>
#include <stdlib.h>

#pragma weak neap_count_heap_calls
#pragma weak neap_malloc_trace_
#pragma weak dlsym // outside libc before glibc 2.34; the recorder brings it along

bool neap_counted_heap_calls(uint64_t *total) {
    *total = neap_count_heap_calls ? neap_count_heap_calls() : 0;
    return neap_count_heap_calls != NULL;
}

bool neap_listen_to_heap(neap_report_listener *listener) {
    return neap_malloc_trace_ && neap_malloc_trace_(listener);
}

static pthread_once_t recorder_once = PTHREAD_ONCE_INIT;
static const neap_recorder_hook *recorder_hook, *first_recorder_hook;
static const neap_report_hook *report_hook;

// A weak reference would not do, since the linker may settle it. dlsym allocates when it fails, so it is only
// asked in a recorded program.
static void find_recorder(void) {
    if (!getenv(NEAP_RECORDER_VARIABLE) || !dlsym)
        return;
    recorder_hook = dlsym(NULL, NEAP_RECORDER_SYMBOL); // RTLD_DEFAULT, which needs _GNU_SOURCE
    if (!recorder_hook)
        recorder_hook = first_recorder_hook = dlsym(NULL, NEAP_FIRST_RECORDER_SYMBOL);
    else
        report_hook = dlsym(NULL, NEAP_REPORT_SYMBOL);
}

const neap_recorder_hook *neap_recorder(bool *is_first_version) {
    if (pthread_once(&recorder_once, find_recorder) != 0)
        return NULL;
    *is_first_version = first_recorder_hook != NULL;
    return recorder_hook;
}

const neap_report_hook *neap_recorder_of_reports(void) {
    return neap_recorder(&(bool){0}) ? report_hook : NULL;
}

#else

bool (*neap_malloc_tracer)(neap_report_listener *listener);

bool neap_listen_to_heap(neap_report_listener *listener) {
    return neap_malloc_tracer && neap_malloc_tracer(listener);
}

bool neap_counted_heap_calls(uint64_t *total) {
    *total = 0;
    return false;
}

const neap_recorder_hook *neap_recorder(bool *is_first_version) {
    *is_first_version = false;
    return NULL;
}

const neap_report_hook *neap_recorder_of_reports(void) {
    return NULL;
}

#endif
