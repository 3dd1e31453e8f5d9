#include "../frozen.h"

#include <neap/arena.h>
#include <neap/string_builder.h>
#include <string.h>

PIN_FIRST_FIELD(neap_string, text, char *);
PIN_NEXT_FIELD(neap_string, text, length, size_t);
PIN_NEXT_FIELD(neap_string, length, capacity, size_t);
PIN_NEXT_FIELD(neap_string, capacity, was_refused, bool);
PIN_NEXT_FIELD(neap_string, was_refused, allocator, neap_allocator);
PIN_FUNCTION(neap_string_init, void(neap_string *, neap_allocator));
PIN_FUNCTION(neap_string_destroy, void(neap_string *));
PIN_FUNCTION(neap_string_reset, void(neap_string *));
PIN_FUNCTION(neap_string_truncate, void(neap_string *, size_t));
PIN_FUNCTION(neap_string_append, bool(neap_string *, const char *));
PIN_FUNCTION(neap_string_append_bytes, bool(neap_string *, const void *, size_t));
PIN_FUNCTION(neap_string_push, bool(neap_string *, char));
PIN_FUNCTION(neap_string_printf, bool(neap_string *, const char *, ...));
PIN_FUNCTION(neap_string_vprintf, bool(neap_string *, const char *, va_list));
PIN_FUNCTION(neap_string_reserve, bool(neap_string *, size_t));
PIN_FUNCTION(neap_string_trim, bool(neap_string *));

__attribute__((format(printf, 2, 3))) static void say(neap_string *string, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    EXPECT(neap_string_vprintf(string, format, arguments));
    va_end(arguments);
}

int main(void) {
    neap_arena arena;
    EXPECT(neap_arena_init(&arena, &(neap_desc){.size = 4096}) == NEAP_OK);
    neap_string line;
    neap_string_init(&line, neap_arena_allocator(&arena));
    EXPECT(line.allocator.self == &arena && neap_string_reserve(&line, 10) && line.capacity > 10);
    EXPECT(neap_string_append(&line, "ab") && neap_string_append_bytes(&line, "cde", 2));
    EXPECT(neap_string_push(&line, '-') && neap_string_printf(&line, "%d", 1));
    say(&line, "%d", 23);
    neap_string_truncate(&line, 7);
    EXPECT(neap_string_trim(&line) && strcmp(line.text, "abcd-12") == 0 && line.length == 7);
    EXPECT(!neap_string_printf(&line, "%5000d", 1) && line.was_refused);
    neap_string_reset(&line);
    EXPECT(line.text[0] == '\0' && !line.was_refused);
    neap_string_destroy(&line);
    neap_arena_destroy(&arena);
}
