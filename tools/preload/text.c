#include "text.h"

// The compiler may call the first three on its own, also for a loop: hence the volatile.

void *memcpy(void *restrict dest, const void *restrict src, size_t n) {
    typedef uint64_t __attribute__((may_alias, aligned(1))) any_word;
    size_t at = 0;
    for (; at + sizeof(any_word) <= n; at += sizeof(any_word))
        *(volatile any_word *)((char *)dest + at) = *(const any_word *)((const char *)src + at);
    for (; at < n; at++)
        ((volatile char *)dest)[at] = ((const char *)src)[at];
    return dest;
}

void *memset(void *s, int c, size_t n) {
    for (size_t at = 0; at < n; at++)
        ((volatile char *)s)[at] = (char)c;
    return s;
}

int memcmp(const void *s1, const void *s2, size_t n) {
    int difference = 0;
    for (size_t at = 0; at < n && !difference; at++)
        difference = ((const uint8_t *)s1)[at] - ((const uint8_t *)s2)[at];
    return difference;
}

size_t strlen(const char *s) {
    size_t size = 0;
    while (s[size])
        size++;
    return size;
}

int strcmp(const char *s1, const char *s2) {
    while (*s1 && *s1 == *s2)
        s1++, s2++;
    return (uint8_t)*s1 - (uint8_t)*s2;
}

const char *after_prefix(const char *text, const char *prefix) {
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return *prefix ? NULL : text;
}

void append_text(char *buffer, size_t size, const char *text) {
    size_t at = strlen(buffer);
    while (*text && at + 1 < size)
        buffer[at++] = *text++;
    buffer[at] = '\0';
}

void append_hexadecimal(char *buffer, size_t size, uintptr_t number) {
    if (number >= 16)
        append_hexadecimal(buffer, size, number / 16);
    append_text(buffer, size, (const char[]){"0123456789abcdef"[number % 16], '\0'});
}
