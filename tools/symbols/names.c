#include "symbols/names.h"

#include "common/terminal.h"
#include "symbols/rust_names.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 // or libiberty declares it again
#include <demangle.h>

// The length of the operator's sign at `at`. Template arguments can follow it with no space:
// "operator+<char>".
static size_t sign_length(const char *at) {
    static const char *const longer[] = {"->*", "<=>", "<<=", ">>=", "->", "<<", ">>",
                                         "++",  "--",  "&&",  "||",  "()", "[]"};
    for (size_t i = 0; i < G_N_ELEMENTS(longer); i++)
        if (g_str_has_prefix(at, longer[i]))
            return strlen(longer[i]);
    return *at && strchr("+-*/%^&|~!=<>,", *at) ? 1 + (size_t)(at[1] == '=') : 0;
}

// The length of the operator's name at `at`, such as "operator<<" or "operator new[]"; 0 if none starts
// there.
static size_t operator_length(const char *text, const char *at) {
    bool starts_word = at == text || !(g_ascii_isalnum(at[-1]) || at[-1] == '_');
    if (!starts_word || !g_str_has_prefix(at, "operator"))
        return 0;
    const char *rest = at + strlen("operator");
    size_t length = *rest == ' ' ? strcspn(rest, "(<") : sign_length(rest);
    return length ? strlen("operator") + length : 0;
}

// What follows the bracket that closes the one at `at`.
static const char *past_brackets(const char *text, const char *at) {
    int depth = 0, parentheses = 0;
    do {
        size_t length = operator_length(text, at);
        if (length) {
            at += length;
            continue;
        }
        parentheses += (*at == '(') - (*at == ')');
        if (parentheses == 0) // inside them, < and > may be comparisons
            depth += (*at == '<' || *at == '[') - (*at == '>' || *at == ']');
        at++;
    } while (*at && depth + parentheses > 0);
    return at;
}

static const char *past_qualifiers(const char *at) {
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};
    for (size_t i = 0; i < G_N_ELEMENTS(qualifiers); i++) {
        size_t length = strlen(qualifiers[i]);
        if (strncmp(at, qualifiers[i], length) == 0 && !g_ascii_isalnum(at[length]) && at[length] != '_')
            at += length;
    }
    return at;
}

// The length of a scope at `at` that nobody writes, or 0.
static size_t hidden_scope_length(const char *text, const char *at) {
    static const char *const scopes[] = {"(anonymous namespace)::", "__cxx11::", "__1::", "__2::", "__Cr::"};
    for (size_t i = 0; i < G_N_ELEMENTS(scopes); i++)
        if ((at == text || strchr(": ", at[-1])) && g_str_has_prefix(at, scopes[i]))
            return strlen(scopes[i]);
    return 0;
}

static char *shorten(const char *text) {
    GString *name = g_string_new(NULL);
    for (const char *at = text; *at;) {
        size_t length = operator_length(text, at), hidden = hidden_scope_length(text, at);
        if (length) {
            g_string_append_len(name, at, (gssize)length);
            at += length + (g_str_has_prefix(at + length, " <") ? 1 : 0);
        } else if (hidden) {
            at += hidden;
        } else if (*at == '`') { // Microsoft's quotes, as in "`dynamic initializer for 'world''"
            const char *end = strstr(at, "'::");
            length = end ? (size_t)(end + 1 - at) : strlen(at);
            g_string_append_len(name, at, (gssize)length);
            at += length;
        } else if (strchr("(<[", *at)) {
            at = past_qualifiers(past_brackets(text, at));
        } else if (*at == ' ') { // all so far was the return type, or "virtual thunk to"
            g_string_truncate(name, 0);
            at++;
        } else {
            g_string_append_c(name, *at++);
        }
    }
    return g_string_free(name, FALSE);
}

const char *intern_printable(const char *text) {
    g_autofree char *copy = text ? printable(text) : NULL;
    return g_intern_string(copy);
}

bool is_mangled(const char *symbol) {
    return g_str_has_prefix(symbol, "_Z") ||
           (g_str_has_prefix(symbol, "_R") && strspn(symbol + 2, "CINMXY") > 0);
}

// The length without a version, such as @GLIBC_2.2.5, and without the mark of a compiler's clone, such as
// .isra.0. Other dots are scopes, as in Zig.
static size_t bare_length(const char *symbol) {
    static const char *const marks[] = {"cold",     "constprop", "isra",   "llvm",        "localalias",
                                        "lto_priv", "part",      "__uniq", "specialized", NULL};
    size_t length = strcspn(symbol, "@.");
    while (symbol[length] == '.' && !is_mangled(symbol)) {
        g_autofree char *word = g_strndup(symbol + length + 1, strcspn(symbol + length + 1, "@."));
        if (g_ascii_isdigit(*word) || g_strv_contains(marks, word))
            break;
        length += 1 + strlen(word);
    }
    return length;
}

// Rust's older symbols are valid C++ ones too, so they are tried first.
static char *demangle(const char *symbol, bool *is_rust) {
    char *text = rust_demangle(symbol, 0);
    *is_rust = text != NULL;
    if (text)
        return text;
    g_autofree char *bare = g_strndup(symbol, bare_length(symbol));
    text = is_mangled(bare) ? cplus_demangle_v3(bare, DMGL_PARAMS | DMGL_ANSI) : NULL;
    return text ? text : g_steal_pointer(&bare);
}

const char *intern_function(const char *symbol) {
    if (!symbol)
        return NULL;
    bool is_rust;
    g_autofree char *text = demangle(symbol, &is_rust);
    g_autofree char *name = is_rust ? shorten_rust(text) : shorten(text);
    return intern_printable(*name ? name : symbol);
}

// A lambda's number is left out, as MSVC's is a hash that changes with the source. "::`2'" is a block.
const char *intern_microsoft_function(const char *name) {
    static GRegex *hidden, *lambda;
    if (!name)
        return NULL;
    if (!hidden) {
        hidden =
            g_regex_new("`anonymous[ -]namespace'::|::(?:`[0-9]+'|__l[0-9]+)(?=::)", G_REGEX_RAW, 0, NULL);
        lambda = g_regex_new("<(?:lambda_[0-9a-f]+|unnamed-tag)>", G_REGEX_RAW, 0, NULL);
    }
    g_autofree char *visible = g_regex_replace_literal(hidden, name, -1, 0, "", 0, NULL);
    g_autofree char *text = g_regex_replace_literal(lambda, visible, -1, 0, "{lambda}", 0, NULL);
    g_autofree char *shortened = shorten(text);
    return intern_printable(*shortened ? shortened : name);
}

// A template has arguments before its parameters.
static bool is_plain_function(const char *text) {
    return text[strcspn(text, "<(")] != '<';
}

bool are_overloads(const char *a, const char *b) {
    bool is_rust;
    g_autofree char *left = demangle(a, &is_rust), *right = demangle(b, &is_rust);
    return strcmp(left, right) != 0 && is_plain_function(left) && is_plain_function(right);
}
