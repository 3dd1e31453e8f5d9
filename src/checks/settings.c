#include "settings.h"

#include "../core/atomic.h"
#include "../os/observers.h"
#include "../os/os.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *word;
    unsigned checks;
} check_words[] = {
    {"all", NEAP_CHECK_ALL},     {"none", 0},
    {"stale", NEAP_CHECK_STALE}, {"marks", NEAP_CHECK_MARKS},
    {"frees", NEAP_CHECK_FREES}, {"overruns", NEAP_CHECK_OVERRUNS},
    {"fill", NEAP_CHECK_FILL},   {"threads", NEAP_CHECK_THREADS},
    {"calls", NEAP_CHECK_CALLS}, {"leaks", NEAP_CHECK_LEAKS},
    {"1", NEAP_CHECK_ALL},       {"0", 0},
};

// cmd.exe keeps the quotes of `set NEAP_CHECKS="all"`.
#define BLANKS " \t\r\n\"'"

typedef struct {
    const char *at, *end;
} setting_text;

static setting_text trimmed(setting_text text) {
    while (text.at < text.end && strchr(BLANKS, text.at[0]))
        text.at++;
    while (text.at < text.end && strchr(BLANKS, text.end[-1]))
        text.end--;
    return text;
}

// Takes what comes before the first of `separators` off `rest`.
static setting_text next_part(setting_text *rest, const char *separators) {
    setting_text part = {rest->at, rest->at};
    while (part.end < rest->end && !strchr(separators, *part.end))
        part.end++;
    rest->at = part.end < rest->end ? part.end + 1 : part.end;
    return trimmed(part);
}

// Not tolower, which follows the locale.
static int folded(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

// Whether `name` is `text` and then the character `next`.
static bool starts_with(const char *name, setting_text text, char next) {
    for (; text.at < text.end; text.at++, name++)
        if (folded(*text.at) != folded(*name))
            return false;
    return *name == next;
}

static bool is_word(setting_text text, const char *word) {
    return starts_with(word, text, '\0');
}

// What has become of the names in the variable. Bit n is for the n-th, from 1 to 63.
static struct {
    alignas(8) uint64_t variable; // its address
    alignas(8) uint64_t matched;
} names_seen;

// "frame" also stands for "frame/0" and "frame/1". `*bit` moves on by one for each name.
static bool lists_name(setting_text names, const char *name, uint64_t *bit) {
    uint64_t matched = 0;
    for (; names.at < names.end; *bit <<= 1) {
        setting_text listed = next_part(&names, ",");
        if (is_word(listed, name) || starts_with(name, listed, '/'))
            matched |= *bit | 1;
    }
    uint64_t seen = load_relaxed_u64(&names_seen.matched);
    while (!compare_swap_u64(&names_seen.matched, &seen, seen | matched)) {
    }
    return matched != 0;
}

static bool read_request_number(setting_text digits, uint64_t *number) {
    uint64_t value = 0;
    for (; digits.at < digits.end; digits.at++) {
        if (*digits.at < '0' || *digits.at > '9' || value >= UINT64_MAX / 10)
            return false;
        value = value * 10 + (uint64_t)(*digits.at - '0');
    }
    *number = value;
    return value != 0;
}

static setting_text next_word(setting_text *rest) {
    setting_text word = {rest->at, rest->at};
    while (word.at == word.end && rest->at < rest->end)
        word = next_part(rest, ",=" BLANKS);
    return word;
}

static bool apply_word(check_settings *settings, setting_text word, setting_text *rest) {
    if (word.at == word.end)
        return true;
    if (is_word(word, "fail"))
        return read_request_number(next_word(rest), &settings->fail_at);
    for (size_t i = 0; i < sizeof check_words / sizeof *check_words; i++) {
        if (is_word(word, check_words[i].word)) {
            settings->checks |= check_words[i].checks;
            return true;
        }
    }
    return false;
}

static void complain_of_word(setting_text word) {
    char message[400];
    (void)snprintf(
        message, sizeof message,
        "neap: NEAP_CHECKS: cannot make sense of \"%.*s\", and goes on without it.\n"
        "      The words are all, none, stale, marks, frees, overruns, fill, threads, leaks, calls, and "
        "fail=N with N from 1.\n"
        "      Allocators' names go before a colon, as in \"frame: stale; bullets, sparks: frees\".",
        (int)min_size((size_t)(word.end - word.at), 60), word.at);
    neap_os_print_error(message);
}

// Whether a name starts with a check's word or holds a wildcard, as in "frame: stale, ui: frees".
static bool names_look_mistyped(setting_text names) {
    if (memchr(names.at, '*', (size_t)(names.end - names.at)))
        return true;
    while (names.at < names.end) {
        setting_text listed = next_part(&names, ",:"), word = next_word(&listed);
        if (word.at == word.end || is_word(word, "0") || is_word(word, "1")) // likely names too
            continue;
        if (is_word(word, "fail") || apply_word(&(check_settings){0}, word, &listed))
            return true;
    }
    return false;
}

static void complain_of_names(setting_text names) {
    char message[400];
    (void)snprintf(
        message, sizeof message,
        "neap: NEAP_CHECKS: takes \"%.*s\" for allocators' names, since a colon follows.\n"
        "      Commas go between checks and a semicolon between groups, as in \"stale, fill; ui: frees\".\n"
        "      A group without names is for every allocator.",
        (int)min_size((size_t)(names.end - names.at), 60), names.at);
    neap_os_print_error(message);
}

// Takes the names off a group, which are before its last colon; `at` is NULL if there is no colon.
static setting_text take_names(setting_text *group) {
    for (const char *at = group->end; at > group->at; at--) {
        if (at[-1] == ':') {
            setting_text names = {group->at, at - 1};
            group->at = at;
            return names;
        }
    }
    return (setting_text){0};
}

// As a shared library, neap::malloc is a copy of neap with one allocator, beside the program's with the
// others.
static bool may_be_another_copys(setting_text name) {
#ifdef NEAP_MALLOC_IS_SHARED
    (void)name;
    return true;
#else
    return is_word(name, "malloc") && neap_counted_heap_calls(&(uint64_t){0});
#endif
}

// Only the end of the program tells that no allocator will have a name.
static void complain_of_unmatched_names(void) {
    const char *variable = neap_os_trusted_variable("NEAP_CHECKS");
    if (!variable || (uintptr_t)variable != load_relaxed_u64(&names_seen.variable))
        return;
    uint64_t unmatched = ~load_relaxed_u64(&names_seen.matched), bit = 2;
    for (setting_text rest = {variable, variable + strlen(variable)}; rest.at < rest.end;) {
        setting_text group = next_part(&rest, ";");
        for (setting_text names = take_names(&group); names.at != names.end; bit <<= 1) {
            setting_text name = next_part(&names, ",");
            if (!(unmatched & bit) || name.at == name.end || may_be_another_copys(name))
                continue;
            char message[400];
            (void)snprintf(
                message, sizeof message,
                "neap: NEAP_CHECKS: no allocator was named \"%.*s\", so nothing was checked for it.\n"
                "      Use the name in its desc. A module that links neap statically knows only its own.",
                (int)min_size((size_t)(name.end - name.at), 60), name.at);
            neap_os_print_error(message);
        }
    }
}

check_settings neap_check_settings_for(const char *name) {
    check_settings settings = {0};
    const char *variable = neap_os_trusted_variable("NEAP_CHECKS");
    if (!variable)
        return settings;
    bool complains = compare_swap_u64(&names_seen.variable, &(uint64_t){0}, (uintptr_t)variable);
    if (complains)
        (void)atexit(complain_of_unmatched_names);

    uint64_t bit = 2;
    for (setting_text rest = {variable, variable + strlen(variable)}; rest.at < rest.end;) {
        setting_text group = next_part(&rest, ";"), names = take_names(&group);
        if (names.at && complains && names_look_mistyped(names))
            complain_of_names(trimmed(names));
        check_settings of_others = {0};
        check_settings *target = !names.at || lists_name(names, name, &bit) ? &settings : &of_others;
        while (group.at < group.end) {
            setting_text word = next_word(&group);
            if (!apply_word(target, word, &group) && complains)
                complain_of_word(word);
        }
    }
    return settings;
}
