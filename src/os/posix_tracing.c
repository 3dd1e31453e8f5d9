// tracing.h on Linux, macOS and the BSDs, but for modules.
#include "tracing.h"

#ifdef NEAP_OS_POSIX
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#if defined(__GLIBC__) || defined(__APPLE__)
#include <execinfo.h>
#else
#include <unwind.h>
#endif

bool neap_os_create_file(const char *path, intptr_t *file) {
    *file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    return *file >= 0 && fcntl((int)*file, F_SETFD, FD_CLOEXEC) == 0; // a strict unity build hides O_CLOEXEC
}

bool neap_os_write_file(intptr_t file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write((int)file, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool neap_os_close_file(intptr_t file) {
    return close((int)file) == 0 || errno == EINTR;
}

void neap_os_describe_failure(char *text, size_t size) {
    (void)snprintf(text, size, "%s", strerror(errno));
}

static pthread_t writer_thread;
static void (*writer_job)(void);

static void *run_writer_job(void *argument) {
    writer_job();
    return argument;
}

// With SIGPIPE and SIGXFSZ blocked, a closed pipe or a limit on file sizes is only an error.
bool neap_os_start_writer(void (*run)(void)) {
    sigset_t all, before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    writer_job = run;
    bool has_started = pthread_create(&writer_thread, NULL, run_writer_job, NULL) == 0;
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

void neap_os_join_writer(void) {
    (void)pthread_join(writer_thread, NULL);
}

void neap_os_sleep_ms(unsigned ms) {
    int kept = errno;
    (void)nanosleep(&(struct timespec){.tv_nsec = (long)ms * 1000000}, NULL);
    errno = kept;
}

uintptr_t neap_os_plain_thread_id(void) {
    return (uintptr_t)pthread_self();
}

void neap_os_watch_process(void (*at_exit)(void), void (*in_child)(void)) {
    (void)atexit(at_exit);
    (void)pthread_atfork(NULL, NULL, in_child);
}

#if defined(__GLIBC__) || defined(__APPLE__)
unsigned neap_os_backtrace(void **addresses, unsigned most) {
    int kept = errno, depth = backtrace(addresses, (int)most);
    errno = kept;
    return (unsigned)depth;
}
#else
// The compiler's unwinder, if the program has it, as every C++ program does.
#pragma weak _Unwind_Backtrace
#pragma weak _Unwind_GetIP

typedef struct {
    void **next, **end;
} backtrace_room;

static _Unwind_Reason_Code note_return_address(struct _Unwind_Context *context, void *argument) {
    backtrace_room *room = argument;
    *room->next++ = (void *)_Unwind_GetIP(context);
    return room->next < room->end ? _URC_NO_REASON : _URC_END_OF_STACK;
}

unsigned neap_os_backtrace(void **addresses, unsigned most) {
    backtrace_room room = {addresses, addresses + most};
    if (_Unwind_Backtrace)
        (void)_Unwind_Backtrace(note_return_address, &room);
    return (unsigned)(room.next - addresses);
}
#endif
#endif
