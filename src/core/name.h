// Allocators' names, which are UTF-8 if they are anything.
#ifndef NEAP_SRC_CORE_NAME_H
#define NEAP_SRC_CORE_NAME_H

#include <neap/common.h>
#include <neap/detail/bytes.h>

static inline bool is_utf8_continuation(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/// Copies as many whole characters as fit in `size` bytes with a terminator, and returns their length.
static inline size_t name_copy(char *to, size_t size, const char *name) {
    size_t length = 0;
    while (length < size - 1 && name[length] != '\0')
        length++;
    while (length > 0 && is_utf8_continuation(name[length]))
        length--;
    memcpy(to, name, length);
    to[length] = '\0';
    return length;
}

/// Writes "NAME/NUMBER", and cuts the name rather than the number.
static inline void name_part(char to[NEAP_NAME_SIZE], const char *name, unsigned number) {
    size_t digits = 1;
    for (unsigned rest = number; rest >= 10; rest /= 10)
        digits++;
    char *slash = to + name_copy(to, NEAP_NAME_SIZE - 1 - digits, name);
    slash[0] = '/';
    slash[digits + 1] = '\0';
    for (; digits > 0; digits--, number /= 10)
        slash[digits] = (char)('0' + number % 10);
}

#endif
