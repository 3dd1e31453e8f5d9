#include "printing.h"

#include "../core/name.h"

#if __STDC_HOSTED__
bool neap_print_finish(FILE *out) {
    return fflush(out) == 0 && !ferror(out);
}

static bool is_control(char byte) {
    return (unsigned char)byte < ' ' || byte == 0x7F;
}

// The length of the character at `text` if it is well-formed UTF-8 (RFC 3629), else 0.
static size_t utf8_length(const char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)text[0];
    if (lead < 0xC0 || lead > 0xF4)
        return lead < 0x80 ? 1 : 0;
    size_t length = 2U + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!is_utf8_continuation(text[i]))
            return 0;
        code = code << 6 | ((unsigned char)text[i] & 0x3FU);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

// Control characters, C1's too, and bytes that are not UTF-8 could steer a terminal.
void neap_print_for_terminal(FILE *out, const char *text) {
    while (*text) {
        size_t length = utf8_length(text);
        bool is_c1 = length == 2 && (unsigned char)text[0] == 0xC2 && (unsigned char)text[1] < 0xA0;
        if (length == 0 || is_c1 || is_control(*text))
            fputc('?', out);
        else
            fwrite(text, 1, length, out);
        text += length ? length : 1;
    }
}

void neap_print_json_string(FILE *out, const char *text) {
    fputc('"', out);
    while (*text) {
        size_t length = utf8_length(text);
        if (length == 0)
            fputs("\\ufffd", out);
        else if (is_control(*text) || *text == '"' || *text == '\\')
            fprintf(out, "\\u%04x", (unsigned)*text);
        else
            fwrite(text, 1, length, out);
        text += length ? length : 1;
    }
    fputc('"', out);
}
#endif
