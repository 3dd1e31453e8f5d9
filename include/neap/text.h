// Strings in an arena.
#ifndef NEAP_TEXT_H
#define NEAP_TEXT_H

#include <neap/arena.h>
#include <stdarg.h>

NEAP_BEGIN_C_

/// Each of these returns a terminated string in the arena, or NULL if it does not fit.
NEAP_API_ char *neap_arena_strdup(neap_arena *arena, const char *text);

/// Copies `text` up to its terminator or `length` bytes, whichever comes first. With a `length` of 0, `text`
/// may be NULL, as an empty string view's is.
NEAP_API_ char *neap_arena_strndup(neap_arena *arena, const char *text, size_t length);

#if __STDC_HOSTED__
/// Formats as printf does, straight into the arena. Also NULL if the C library reports an encoding error.
NEAP_API_ char *neap_arena_printf(neap_arena *arena, const char *format, ...) NEAP_PRINTF_(2, 3);
NEAP_API_ char *neap_arena_vprintf(neap_arena *arena, const char *format, va_list arguments)
    NEAP_PRINTF_(2, 0);
#endif

NEAP_END_C_
#endif
