// memcpy and its three relatives. A freestanding build has no <string.h>, but gcc and clang need these four
// from it all the same.
#ifndef NEAP_DETAIL_BYTES_H
#define NEAP_DETAIL_BYTES_H

#include <neap/detail/compiler.h>

#if __STDC_HOSTED__
#include <string.h>
#else
NEAP_BEGIN_C_
void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);
NEAP_END_C_
#endif

// strlen and strcmp, which a freestanding build may lack.

static inline size_t neap_text_length_(const char *text) {
#if __STDC_HOSTED__
    return strlen(text);
#else
    size_t length = 0;
    while (text[length] != '\0')
        length++;
    return length;
#endif
}

static inline bool neap_is_same_text_(const char *a, const char *b) {
#if __STDC_HOSTED__
    return strcmp(a, b) == 0;
#else
    size_t length = neap_text_length_(a);
    return length == neap_text_length_(b) && memcmp(a, b, length) == 0;
#endif
}

#endif
