// String builder: text that grows on any allocator, and is always terminated. One thread at a time.
//
//     neap_string line;
//     neap_string_init(&line, neap_arena_allocator(frame));
//     neap_string_printf(&line, "%s joined", name);
//     neap_string_append(&line, " the game");
//     puts(line.text);
#ifndef NEAP_STRING_BUILDER_H
#define NEAP_STRING_BUILDER_H

#include <neap/detail/storage.h>
#include <stdarg.h>

NEAP_BEGIN_C_

/// You may read the fields, and write to the characters. The struct may be moved by assignment.
typedef struct {
    char *text;       ///< not NULL after init
    size_t length;    ///< without the terminator
    size_t capacity;  ///< the block's bytes, of which the terminator takes one; 0 while there is no block
    bool was_refused; ///< an addition has failed since init or reset, so one test at the end is enough
    neap_allocator allocator;
} neap_string;

/// Makes an empty string that will grow on `allocator`. It allocates nothing yet.
NEAP_API_ void neap_string_init(neap_string *string, neap_allocator allocator);

/// Releases the block. It is not needed on an arena, where `text` lives until the arena frees it.
NEAP_API_ void neap_string_destroy(neap_string *string);

/// Empties the text, and keeps the block.
NEAP_API_ void neap_string_reset(neap_string *string);

/// Cuts the text to `length` bytes, if it is longer.
NEAP_API_ void neap_string_truncate(neap_string *string, size_t length);

// The calls below return false, and leave the text as it was, if the allocator refuses. Each asks it at most
// once, which may move the text. What is added may come from the string itself.

NEAP_API_ bool neap_string_append(neap_string *string, const char *text);

/// Appends exactly `size` bytes, even zeros. With a `size` of 0, `bytes` may be NULL.
NEAP_API_ bool neap_string_append_bytes(neap_string *string, const void *bytes, size_t size);

static inline bool neap_string_push(neap_string *string, char character);

#if __STDC_HOSTED__
/// Appends what printf would print. Also false if the C library reports an encoding error.
NEAP_API_ bool neap_string_printf(neap_string *string, const char *format, ...) NEAP_PRINTF_(2, 3);
NEAP_API_ bool neap_string_vprintf(neap_string *string, const char *format, va_list arguments)
    NEAP_PRINTF_(2, 0);
#endif

/// Makes room for a text of `length` bytes in all.
NEAP_API_ bool neap_string_reserve(neap_string *string, size_t length);

/// Gives back the room past the terminator.
NEAP_API_ bool neap_string_trim(neap_string *string);

// ---- Inline paths ----------------------------------------------------------------------------------------

static inline bool neap_string_push(neap_string *string, char character) {
    size_t length = string->length;
    if (NEAP_UNLIKELY_(length + 1 >= string->capacity)) {
        char copy = character; // so that the character itself can stay in a register
        return neap_string_append_bytes(string, &copy, 1);
    }
    char *end = string->text + length;
    end[0] = character;
    end[1] = '\0';
    string->length = length + 1;
    return true;
}

NEAP_END_C_
#endif
