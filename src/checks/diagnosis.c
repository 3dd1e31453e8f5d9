// Words misuse, and passes it on.
#include "checker.h"

#include "../core/atomic.h"
#include "../os/os.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void neap_checker_note(const neap_checker *checker, checker_note *note, unsigned check, const void *address,
                       const char *way_out, const char *format, ...) {
    if (note->check != 0 && !note->is_warning)
        return;
    char name[NEAP_NAME_SIZE], what[133];
    for (size_t i = 0; i < sizeof name; i++) {
        bool is_control = checker->name[i] != '\0' && (unsigned char)checker->name[i] < ' ';
        name[i] = (char)(is_control ? '?' : checker->name[i]);
    }
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    (void)snprintf(note->message, sizeof note->message, "neap: %s \"%s\": %s.\n      %s", checker->kind, name,
                   what, way_out);
    note->check = check;
    note->is_warning = false;
    note->address = address;
}

void neap_checker_deliver(const neap_checker *checker, const checker_note *note) {
    if (checker->on_misuse) {
        checker->on_misuse(&(neap_misuse){note->check, checker->name, note->address, note->message},
                           checker->user);
        if (note->check != NEAP_CHECK_STALE)
            return;
    }
    neap_os_print_error(note->message);
    if (note->check != NEAP_CHECK_LEAKS && !note->is_warning)
        abort();
}

// For a call whose answer is defined, so that the program may be counting on it: it goes on, and without a
// handler hears once for each allocator.
static void deliver_warning(neap_checker *checker, const checker_note *note) {
    if (checker->on_misuse)
        neap_checker_deliver(checker, note);
    else if (compare_swap_u32(&checker->has_warned, &(uint32_t){0}, 1))
        neap_os_print_error(note->message);
}

void neap_on_refusal(const neap_region_ *region, uint64_t size, uint64_t align) {
    bool looks_swapped = size <= SIZE_MAX && neap_is_power_of_two((size_t)size) && align != 0 &&
                         !neap_is_power_of_two((size_t)align);
    if (!looks_swapped || !region->base || !check_is_on(region->listener, NEAP_CHECK_CALLS))
        return;
    checker_note note = {0};
    neap_checker_note(region->listener, &note, NEAP_CHECK_CALLS, NULL,
                      "Are the size and the alignment swapped? The size comes first.",
                      "refused %llu bytes at an alignment of %llu, which is no power of two",
                      (unsigned long long)size, (unsigned long long)align);
    deliver_warning(region->listener, &note);
}

void neap_on_mistake(const neap_region_ *region, neap_mistake mistake, uint64_t number) {
    neap_checker *checker = region->listener;
    if (!check_is_on(checker, mistake == NO_SUCH_WORKER || mistake == PLAIN_RANGES ? NEAP_CHECK_CALLS
                                                                                   : NEAP_CHECK_MARKS))
        return;
    checker_note note = {0};
    switch (mistake) {
    case ENDED_CURSOR:
        neap_checker_note(checker, &note, NEAP_CHECK_MARKS, NULL,
                          "Close the cursor before the rewind or reset, and take a new one after it.",
                          "request to a cursor from before a rewind or reset");
        break;
    case FOREIGN_TICKET:
        neap_checker_note(checker, &note, NEAP_CHECK_MARKS, NULL,
                          "Release a ticket in the ring that it was taken from.",
                          "release of ticket %llu, which it never gave", (unsigned long long)number);
        break;
    case PLAIN_RANGES:
        neap_checker_note(checker, &note, NEAP_CHECK_CALLS, NULL, "Set them up with neap_ranges_init_gpu.",
                          "plain ranges have no fences, user words or moves");
        break;
    case NO_SUCH_WORKER:
        neap_checker_note(
            checker, &note, NEAP_CHECK_CALLS, NULL,
            "Workers are numbered from 0, and the count must include the main thread if it works.",
            "worker %llu is out of range", (unsigned long long)number);
        deliver_warning(checker, &note);
        return;
    }
    neap_checker_deliver(checker, &note);
}
