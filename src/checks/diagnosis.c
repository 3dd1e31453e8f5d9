// Words misuse, and passes it on.
#include "checker.h"

#include "../os/os.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void neap_checker_describe(const neap_checker *checker, checker_note *note, const char *what,
                           const char *way_out) {
    char name[NEAP_NAME_SIZE];
    for (size_t i = 0; i < sizeof name; i++) {
        bool is_control = checker->name[i] != '\0' && (unsigned char)checker->name[i] < ' ';
        name[i] = (char)(is_control ? '?' : checker->name[i]);
    }
    (void)snprintf(note->message, sizeof note->message, "neap: %s \"%s\": %s.\n      %s", checker->kind, name,
                   what, way_out);
}

void neap_check_note(neap_checker *checker, unsigned check, const void *address, const char *way_out,
                     const char *format, ...) {
    if (checker->note.check != 0)
        return;
    char what[MESSAGE_SIZE / 3];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    checker->note.check = check;
    checker->note.address = address;
    neap_checker_describe(checker, &checker->note, what, way_out);
}

void neap_checker_deliver(const neap_checker *checker, const checker_note *note, bool is_fatal) {
    if (checker->on_misuse) {
        checker->on_misuse(&(neap_misuse){note->check, checker->name, note->address, note->message},
                           checker->user);
        if (!is_fatal)
            return;
    }
    neap_os_print_error(note->message);
    if (note->check != NEAP_CHECK_LEAKS)
        abort();
}

void neap_check_note_bad_free(neap_checker *checker, bad_free what, const void *address) {
    static const struct {
        const char *what, *way_out;
    } texts[] = {
        [FREE_OF_FOREIGN] = {"which is not its own", "Free a block in the allocator that it came from."},
        [FREE_OF_INTERIOR] = {"which is in the middle of a block",
                              "Free the address that the allocator gave."},
        [FREE_OF_FREED] = {"which is free already",
                           "Give the block one owner, or refer to it by a handle from slots or a table."},
    };
    neap_check_note(checker, NEAP_CHECK_FREES, address, texts[what].way_out, "free of %p, %s", address,
                    texts[what].what);
}

void neap_check_note_leaks(neap_checker *checker, uint64_t count, const void *first) {
    if (count == 0 || !neap_check_is_on(checker, NEAP_CHECK_LEAKS))
        return;
    const char *way_out = "Free them first, or reset it if they are meant to go together.";
    if (first)
        neap_check_note(checker, NEAP_CHECK_LEAKS, first, way_out,
                        "%llu still live at destroy, the first at %p", (unsigned long long)count, first);
    else
        neap_check_note(checker, NEAP_CHECK_LEAKS, NULL, way_out, "%llu still live at destroy",
                        (unsigned long long)count);
}
