#include <neap/string_builder.h>

static char text_without_block[1]; // never written

static void set_string_length(neap_string *string, size_t length) {
    string->length = length;
    string->text[length] = '\0';
}

static bool set_string_capacity(neap_string *string, size_t capacity) {
    char *old = string->capacity != 0 ? string->text : NULL;
    char *text = neap_storage_resize_(string->allocator, old, string->capacity, capacity, NEAP_LAYOUT(char));
    if (!text)
        return false;
    string->text = text;
    string->capacity = capacity;
    set_string_length(string, string->length);
    return true;
}

static size_t capacity_for_more(const neap_string *string, size_t size) {
    return neap_storage_next_capacity_(string->capacity, neap_size_sum_(string->length + 1, size), 1);
}

static bool refuse_addition(neap_string *string) {
    string->was_refused = true;
    return false;
}

void neap_string_init(neap_string *string, neap_allocator allocator) {
    *string = (neap_string){.text = text_without_block, .allocator = allocator};
}

void neap_string_destroy(neap_string *string) {
    neap_storage_release_(string->allocator, string->text, string->capacity, NEAP_LAYOUT(char));
    neap_string_init(string, (neap_allocator){0});
}

void neap_string_reset(neap_string *string) {
    neap_string_truncate(string, 0);
    string->was_refused = false;
}

void neap_string_truncate(neap_string *string, size_t length) {
    if (length < string->length)
        set_string_length(string, length);
}

bool neap_string_append(neap_string *string, const char *text) {
    return neap_string_append_bytes(string, text, neap_text_length_(text));
}

bool neap_string_append_bytes(neap_string *string, const void *bytes, size_t size) {
    if (size == 0)
        return true;
    if (size >= string->capacity - string->length) {
        uintptr_t before = (uintptr_t)string->text;
        if (!set_string_capacity(string, capacity_for_more(string, size)))
            return refuse_addition(string);
        bytes = neap_after_move_(bytes, before, string->length + 1, string->text);
    }
    memmove(string->text + string->length, bytes, size);
    set_string_length(string, string->length + size);
    return true;
}

// An argument of printf may be the string's own text, which must then keep its place and its terminator until
// all is formatted. So a piece below this size is formatted on the stack. A longer one is formatted behind
// the terminator, which takes one byte more, or else in a new block.
enum { SHORT_PIECE_BYTES = 1024 };

bool neap_string_reserve(neap_string *string, size_t length) {
    size_t capacity = neap_size_sum_(length, length < SHORT_PIECE_BYTES ? 1 : 2);
    return capacity <= string->capacity || set_string_capacity(string, capacity);
}

bool neap_string_trim(neap_string *string) {
    return string->length + 1 >= string->capacity || set_string_capacity(string, string->length + 1);
}

#if __STDC_HOSTED__
#include <stdio.h>

NEAP_PRINTF_(3, 0)
static bool append_long_piece(neap_string *string, size_t size, const char *format, va_list arguments) {
    if (size + 1 < string->capacity - string->length) {
        char *end = string->text + string->length;
        (void)vsnprintf(end + 1, size + 1, format, arguments);
        memmove(end, end + 1, size);
    } else {
        size_t capacity = capacity_for_more(string, size);
        char *text = neap_storage_resize_(string->allocator, NULL, 0, capacity, NEAP_LAYOUT(char));
        if (!text)
            return refuse_addition(string);
        memcpy(text, string->text, string->length);
        (void)vsnprintf(text + string->length, size + 1, format, arguments);
        neap_storage_release_(string->allocator, string->text, string->capacity, NEAP_LAYOUT(char));
        string->text = text;
        string->capacity = capacity;
    }
    set_string_length(string, string->length + size);
    return true;
}

bool neap_string_vprintf(neap_string *string, const char *format, va_list arguments) {
    char piece[SHORT_PIECE_BYTES];
    va_list first_try;
    va_copy(first_try, arguments);
    int size = vsnprintf(piece, sizeof piece, format, first_try);
    va_end(first_try);
    if (size < 0)
        return refuse_addition(string);
    return size < SHORT_PIECE_BYTES ? neap_string_append_bytes(string, piece, (size_t)size)
                                    : append_long_piece(string, (size_t)size, format, arguments);
}

bool neap_string_printf(neap_string *string, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool is_added = neap_string_vprintf(string, format, arguments);
    va_end(arguments);
    return is_added;
}
#endif
