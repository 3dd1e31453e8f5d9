// What `--allocator PATTERN` means, to the command and to the program alike.
#ifndef NEAP_SRC_TRACE_PATTERN_H
#define NEAP_SRC_TRACE_PATTERN_H

#include <stdbool.h>
#include <stddef.h>

#define NEAP_PATTERN_VARIABLE "NEAP_TRACE_ALLOCATORS"

static inline int ascii_lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

// After a mismatch, the last star takes one byte more.
static inline bool matches_wildcards(const char *at, const char *end, const char *name) {
    const char *after_star = NULL, *starred = NULL;
    while (at < end || (*name != '\0' && *name != '/')) {
        if (at < end && *at == '*') {
            after_star = ++at;
            starred = name;
        } else if (at < end && *name != '\0' &&
                   (*at == '?' || ascii_lower_case(*at) == ascii_lower_case(*name))) {
            at++, name++;
        } else if (after_star && *starred != '\0') {
            at = after_star;
            name = ++starred;
        } else {
            return false;
        }
    }
    return true;
}

/// A pattern is a list of names with commas between, in which * and ? are wildcards and case does not matter.
/// "frame" also stands for "frame/0".
static inline bool pattern_has_name(const char *pattern, const char *name) {
    for (const char *at = pattern; *at != '\0';) {
        while (*at == ',' || *at == ' ')
            at++;
        const char *start = at, *end = at;
        while (*at != '\0' && *at != ',')
            end = *at++ == ' ' ? end : at;
        if (start < end && matches_wildcards(start, end, name))
            return true;
    }
    return false;
}

#endif
