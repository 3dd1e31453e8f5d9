// tracing.h with no operating system: no thread, stack or module, and a file only from a C library.
#include "tracing.h"

#ifdef NEAP_OS_NONE
#include <neap/detail/bytes.h>

#if __STDC_HOSTED__
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

bool neap_os_create_file(const char *path, intptr_t *file) {
    FILE *stream = fopen(path, "wb");
    if (stream)
        (void)setvbuf(stream, NULL, _IONBF, 0);
    *file = (intptr_t)stream;
    return stream != NULL;
}

bool neap_os_write_file(intptr_t file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, (FILE *)file) == size;
}

bool neap_os_close_file(intptr_t file) {
    return fclose((FILE *)file) == 0;
}

void neap_os_describe_failure(char *text, size_t size) {
    (void)snprintf(text, size, "%s", strerror(errno));
}

uintptr_t neap_os_plain_thread_id(void) {
    return neap_os_thread_id();
}

void neap_os_watch_process(void (*at_exit)(void), void (*in_child)(void)) {
    (void)in_child;
    (void)atexit(at_exit);
}
#else
bool neap_os_create_file(const char *path, intptr_t *file) {
    (void)path;
    *file = 0;
    return false;
}

bool neap_os_write_file(intptr_t file, const void *bytes, size_t size) {
    (void)file, (void)bytes, (void)size;
    return false;
}

bool neap_os_close_file(intptr_t file) {
    (void)file;
    return false;
}

void neap_os_describe_failure(char *text, size_t size) {
    static const char reason[] = "there are no files here; call neap_trace_start_with";
    memcpy(text, reason, size < sizeof reason ? size : sizeof reason);
    text[size - 1] = '\0';
}

uintptr_t neap_os_plain_thread_id(void) {
    return NO_THREAD_ID;
}

void neap_os_watch_process(void (*at_exit)(void), void (*in_child)(void)) {
    (void)at_exit, (void)in_child;
}
#endif

bool neap_os_start_writer(void (*run)(void)) {
    (void)run;
    return false;
}

void neap_os_join_writer(void) {}

void neap_os_sleep_ms(unsigned ms) {
    (void)ms;
}

unsigned neap_os_backtrace(void **addresses, unsigned most) {
    (void)addresses, (void)most;
    return 0;
}

bool neap_os_find_module(uintptr_t address, os_module *found) {
    (void)address, (void)found;
    return false;
}

void neap_os_count_unloads(bool is_on) {
    (void)is_on;
}

uint64_t neap_os_unloads(void) {
    return 0;
}
#endif
