#include "symbols/rust_names.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

// The first `mark` in `text` that is outside all brackets, or the end. The ">" of "->" is no bracket.
static const char *find_outside(const char *text, const char *mark) {
    const char *at = text;
    for (int depth = 0; *at && (depth > 0 || !g_str_has_prefix(at, mark)); at++) {
        depth += (strchr("<([", *at) != NULL) - (strchr(">)]", *at) != NULL);
        at += g_str_has_prefix(at, "->");
    }
    return at;
}

static bool is_standard(const char *path) {
    return g_str_has_prefix(path, "core::") || g_str_has_prefix(path, "alloc::") ||
           g_str_has_prefix(path, "std::");
}

// Not a primitive, a slice, a reference or a type's parameter.
static bool is_path(const char *type) {
    return strstr(type, "::") && strspn(type, "&*[(<") == 0 && !strchr(type, ' ');
}

static char *without_generics(const char *text) {
    GString *name = g_string_new(NULL);
    for (const char *at = text; *at;) {
        if (g_str_has_prefix(at, "::<") || *at == '<') {
            at = find_outside(strchr(at, '<') + 1, ">");
            at += *at != '\0';
        } else {
            g_string_append_c(name, *at++);
        }
    }
    return g_string_free(name, FALSE);
}

// What stands for "TYPE as TRAIT": the type, unless only the trait tells whose function it is.
static char *owner_of(const char *inside) {
    const char *as = find_outside(inside, " as ");
    g_autofree char *whole_type = g_strndup(inside, (size_t)(as - inside));
    g_autofree char *type = shorten_rust(whole_type);
    g_autofree char *trait = *as ? shorten_rust(as + strlen(" as ")) : NULL;
    if (trait && (!is_path(type) || (is_standard(type) && !is_standard(trait))))
        return g_steal_pointer(&trait);
    return is_path(type) ? g_steal_pointer(&type) : g_strdup_printf("<%s>", type);
}

char *shorten_rust(const char *text) {
    const char *end = *text == '<' ? find_outside(text + 1, ">") : "";
    if (!*end)
        return without_generics(text);
    g_autofree char *inside = g_strndup(text + 1, (size_t)(end - text - 1));
    g_autofree char *owner = owner_of(inside), *rest = without_generics(end + 1);
    return g_strconcat(owner, rest, NULL);
}
