#include <neap/text.h>

#include "../core/arithmetic.h"
#include <neap/detail/bytes.h>

char *neap_arena_strndup(neap_arena *arena, const char *text, size_t length) {
    size_t kept = 0;
    while (kept < length && text[kept] != '\0')
        kept++;
    char *copy = neap_arena_alloc(arena, add_size(kept, 1), 1);
    if (!copy)
        return NULL;
    copy[kept] = '\0';
    return kept ? memcpy(copy, text, kept) : copy;
}

char *neap_arena_strdup(neap_arena *arena, const char *text) {
    return neap_arena_strndup(arena, text, SIZE_MAX);
}

#if __STDC_HOSTED__
#include <limits.h>
#include <stdio.h>

char *neap_arena_printf(neap_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = neap_arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

// Formats into the window and then allocates what that took. Only text that overran it is formatted twice.
char *neap_arena_vprintf(neap_arena *arena, const char *format, va_list arguments) {
    size_t room = min_size(arena->window.room, INT_MAX); // POSIX lets vsnprintf fail on more
    char *top = room ? (char *)arena->window.limit - arena->window.room : NULL;

    va_list first_try;
    va_copy(first_try, arguments);
    int length = vsnprintf(top, room, format, first_try);
    va_end(first_try);
    if (length < 0)
        return NULL;

    size_t size = (size_t)length + 1;
    char *text = neap_arena_alloc(arena, size, 1);
    if (text && size > room)
        (void)vsnprintf(text, size, format, arguments);
    return text;
}
#endif
