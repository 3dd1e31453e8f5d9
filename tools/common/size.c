#include "common/size.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

// Text that is copied from a web page can have no-break spaces.
#define SPACE "(?:\\s|\\xc2\\xa0|\\xe2\\x80\\xaf)*"
#define WHOLE "(?:[1-9][0-9]{0,2}(?:[,_][0-9]{3})+|[0-9]+)"
#define PREFIX "[kmgt]i?|kilo|mega|giga|tera|kibi|mebi|gibi|tebi"

// NULL if `text` does not match. Otherwise the pattern's first group without its separators, and in `prefix`
// the first letter of its second, or 0.
static char *match_number(const char *pattern, const char *text, char *prefix) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return NULL;
    g_autofree char *number = g_match_info_fetch(match, 1), *unit = g_match_info_fetch(match, 2);
    *prefix = g_ascii_tolower(*(unit ? unit : ""));
    g_auto(GStrv) groups = g_strsplit_set(number, ",_", 0);
    return g_strjoinv("", groups);
}

bool parse_count(const char *text, uint64_t *count) {
    char prefix;
    g_autofree char *number = match_number("^" SPACE "(" WHOLE ")" SPACE "$", text, &prefix);
    guint64 value;
    if (!number || !g_ascii_string_to_unsigned(number, 10, 0, UINT64_MAX, &value, NULL))
        return false;
    *count = value;
    return true;
}

bool parse_percent(const char *text, double *percent) {
    char prefix;
    g_autofree char *number =
        match_number("^" SPACE "([0-9]*\\.[0-9]+|[0-9]+)" SPACE "%" SPACE "$", text, &prefix);
    if (!number || g_ascii_strtod(number, NULL) > 100)
        return false;
    *percent = g_ascii_strtod(number, NULL);
    return true;
}

bool parse_size(const char *text, uint64_t *bytes) {
    static const char prefixes[] = "kmgt";
    char prefix;
    g_autofree char *number =
        match_number("^" SPACE "(" WHOLE "?\\.[0-9]+|" WHOLE ")" SPACE "(" PREFIX ")?(?:b|bytes?)?" SPACE "$",
                     text, &prefix);
    if (!number || (!prefix && strchr(number, '.'))) // "1.024" may be meant as 1,024
        return false;
    long double value = strtold(number, NULL);
    if (prefix)
        value *= (long double)(1ULL << 10 * (strchr(prefixes, prefix) - prefixes + 1));
    if (value >= 0x1p64L)
        return false;
    *bytes = (uint64_t)value;
    return true;
}
