// This may run before the C library has a locale, so it calls nothing that reads one.
#include "settings.h"

#include "../os/for_malloc/for_malloc.h"
#include <string.h>

static const char *after_blanks(const char *text) {
    return text + strspn(text, " \t\r\n\"'"); // cmd.exe keeps the quotes of `set NAME="1G"`
}

static const char *after_letter(const char *text, char lower) {
    return text + (*text == lower || *text == lower - 'a' + 'A');
}

// Multiplies `*scale` by 10 for each digit.
static const char *after_digits(const char *text, double *value, double *scale) {
    for (; *text >= '0' && *text <= '9'; text++) {
        *value = *value * 10 + (*text - '0');
        *scale *= 10;
    }
    return text;
}

static const char *after_unit(const char *text, double *value) {
    double factor = 1;
    for (const char *prefix = "kmgt"; *prefix; prefix++) {
        factor *= 1024;
        if (after_letter(text, *prefix) != text) {
            *value *= factor;
            return after_letter(after_letter(text + 1, 'i'), 'b');
        }
    }
    return after_letter(text, 'b');
}

static bool parse_size_setting(const char *text, size_t *size) {
    double value = 0, whole_scale = 1, fraction_scale = 1;
    text = after_digits(text, &value, &whole_scale);
    if (*text == '.')
        text = after_digits(text + 1, &value, &fraction_scale);
    value /= fraction_scale;
    text = after_blanks(after_unit(after_blanks(text), &value));
    *size = value < (double)PTRDIFF_MAX ? (size_t)value : (size_t)PTRDIFF_MAX;
    return *text == '\0' && whole_scale * fraction_scale > 1;
}

bool neap_read_size_setting(const char *name, size_t *size) {
    const char *text = neap_os_setting(name);
    if (!text || *after_blanks(text) == '\0')
        return false;
    if (parse_size_setting(after_blanks(text), size))
        return true;
    neap_os_say("neap: ");
    neap_os_say(name);
    neap_os_say(" is not a size such as 512M or 1.5G, so malloc goes on without it.\n");
    return false;
}
