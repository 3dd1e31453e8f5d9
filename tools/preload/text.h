// text.c also has the library's own memcpy, memset, memcmp, strlen and strcmp.
#ifndef NEAP_TOOLS_PRELOAD_TEXT_H
#define NEAP_TOOLS_PRELOAD_TEXT_H

#include <stdint.h>
#include <string.h>

/// What follows the prefix, or NULL if the text does not start with it.
const char *after_prefix(const char *text, const char *prefix);

// Each cuts the result to fit the buffer's size.
void append_text(char *buffer, size_t size, const char *text);
void append_hexadecimal(char *buffer, size_t size, uintptr_t number);

#endif
