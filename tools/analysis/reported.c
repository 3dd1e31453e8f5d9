#include "analysis/reported.h"

#include "../../src/trace/encoding.h"
#include "../../src/trace/pattern.h"
#include "analysis/json.h"
#include "analysis/words.h"
#include "common/size.h"
#include "common/terminal.h"
#include "symbols/names.h"

#include <string.h>

enum { LISTED_NAMES = 12 };

// Frees the names, which are printable.
static char *quoted_list(GPtrArray *names) {
    GString *list = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(names->len, LISTED_NAMES); i++)
        g_string_append_printf(list, "%s\"%s\"", i ? ", " : "", (const char *)g_ptr_array_index(names, i));
    if (names->len > LISTED_NAMES)
        g_string_append_printf(list, " and %s more", AS_COUNT(names->len - LISTED_NAMES));
    g_ptr_array_unref(names);
    return g_string_free(list, FALSE);
}

// ---- Allocators ------------------------------------------------------------------------------------------

bool is_general_heap(const trace_reporter *reporter) {
    return strcmp(reporter->name, GENERAL_HEAP) == 0;
}

bool has_general_heap(const trace_info *info) {
    for (uint32_t i = 0; i < info->reporter_count; i++)
        if (is_general_heap(&info->reporters[i]))
            return true;
    return !info->system;
}

// Those other than the general heap; empty if there are none.
static char *reporter_list(const trace_info *info) {
    GPtrArray *names = g_ptr_array_new();
    for (uint32_t i = 0; i < info->reporter_count; i++)
        if (!is_general_heap(&info->reporters[i]))
            g_ptr_array_add(names, (void *)intern_printable(info->reporters[i].name));
    return quoted_list(names);
}

trace_choice *choose_allocators(const char *path, const profile_options *options) {
    trace_choice *choice = trace_choice_new(options->allocator, options->allocator_is_name);
    g_autoptr(trace_reader) reader = choice && trace_is_file(path) ? trace_open(path, NULL) : NULL;
    if (reader)
        trace_choice_learn(choice, reader);
    return choice;
}

static bool chooses_heap(const profile_options *options) {
    g_autoptr(trace_choice) choice = trace_choice_new(options->allocator, options->allocator_is_name);
    return !choice;
}

// With NULL, whether any is chosen.
static bool has_chosen(const trace_info *info, const char *pattern) {
    for (uint32_t i = 0; i < info->reporter_count; i++)
        if (info->reporters[i].is_chosen && (!pattern || pattern_has_name(pattern, info->reporters[i].name)))
            return true;
    return false;
}

// Each part of a list must match, or a misspelt name would pass a gate unwatched. NULL if all do.
static char *unmatched_part(const trace_info *info, const char *pattern) {
    if (!has_chosen(info, NULL))
        return g_strdup(pattern);
    for (uint32_t i = 0; i < info->reporter_count; i++)
        if (strcmp(info->reporters[i].name, pattern) == 0)
            return NULL;
    g_auto(GStrv) parts = g_strsplit(pattern, ",", 0);
    for (char **part = parts; *part; part++)
        if (*g_strstrip(*part) && !has_chosen(info, *part))
            return g_strdup(*part);
    return NULL;
}

bool choice_has_matched(const trace_info *info, const profile_options *options) {
    g_autofree char *unmatched = chooses_heap(options) ? NULL : unmatched_part(info, options->allocator);
    if (!unmatched)
        return true;
    g_autofree char *list = reporter_list(info);
    const char *pattern = intern_printable(unmatched);
    if (*list)
        complain("--allocator \"%s\" matches no allocator. The trace has the blocks of %s.", pattern, list);
    else
        complain("--allocator \"%s\" matches no allocator: none reported its blocks. neap's own do so under "
                 "`neap record --allocator PATTERN`, and others through <neap/trace.h>.",
                 pattern);
    return false;
}

// Takes over `sentence`.
static void add_note(profile *run, char *sentence) {
    g_ptr_array_add(run->notes, sentence);
}

static void add_choice_notes(profile *run, const trace_info *info) {
    g_autofree char *list = reporter_list(info);
    if (has_general_heap(info)) {
        if (*list && !run->options.allocator)
            add_note(run,
                     g_strdup_printf("This is the general heap. --allocator shows the blocks of %s.", list));
        return;
    }
    char *doubt =
        *list ? g_strdup_printf("The trace has no general heap. Choose with --allocator among %s.", list)
              : g_strdup("The trace has no general heap, and no allocator reported a block. Link "
                         "neap::malloc, or call neap_trace_alloc.");
    g_ptr_array_add(run->doubts, g_strdup(doubt));
    add_note(run, doubt);
}

void add_reported_notes(profile *run) {
    const trace_info *info = trace_get_info(run->survey.reader);
    if (!run->survey.choice)
        add_choice_notes(run, info);
    if (info->unmatched_frees > 0)
        add_note(run,
                 g_strdup_printf("Unmatched frees: %s. No block was reported at their addresses, perhaps "
                                 "because it is older than the trace.",
                                 AS_COUNT(info->unmatched_frees)));
    if (info->double_frees > 0)
        add_note(run, g_strdup_printf("Double frees: %s. Their blocks had been freed already.",
                                      AS_COUNT(info->double_frees)));
    if (info->missing_frees > 0)
        add_note(run, g_strdup_printf("Missing frees: %s. A block was reported where another was still live, "
                                      "which counts as freed from then on.",
                                      AS_COUNT(info->missing_frees)));
}

bool profile_has_allocator_time(const profile *run) {
    return !run->survey.choice && !trace_get_info(run->survey.reader)->system;
}

// ---- Markers ---------------------------------------------------------------------------------------------

// The first from this frame on; any name will do for NULL.
static const trace_marker *find_marker(const trace_info *info, const char *name, uint64_t frame) {
    for (uint32_t i = 0; i < info->marker_count; i++)
        if (info->markers[i].frame >= frame && (!name || strcmp(info->markers[i].name, name) == 0))
            return &info->markers[i];
    return NULL;
}

// Each end is empty, a frame or a marker. The range stops short of a marker's frame.
static bool read_ends(const trace_info *info, const char *from, const char *to, profile_options *options) {
    uint64_t first = 0, last = 0;
    const trace_marker *start = find_marker(info, from, 0);
    if (start)
        first = start->frame;
    else if (*from && !parse_count(from, &first))
        return false;
    const trace_marker *end = find_marker(info, to, first + 1);
    if (end)
        last = end->frame - 1;
    else if (*to && (!parse_count(to, &last) || last < first))
        return false;
    options->has_first = *from;
    options->has_last = *to;
    options->first = first;
    options->last = last;
    return true;
}

static void complain_of_range(const trace_info *info, const char *text) {
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < info->marker_count; i++)
        if (g_hash_table_add(seen, (void *)info->markers[i].name))
            g_ptr_array_add(names, (void *)intern_printable(info->markers[i].name));
    g_autofree char *list = quoted_list(names);
    complain("--range takes the first and the last frame, such as 100:500, 100: or :500, or markers in their "
             "order, not \"%s\". The trace has %s%s.",
             intern_printable(text), *list ? "the markers " : "no markers", list);
}

// A marker's name may itself hold a colon.
bool find_marked_range(const trace_info *info, profile_options *options) {
    const char *text = options->marked_range;
    if (!text)
        return true;
    const trace_marker *start = find_marker(info, text, 0);
    if (start) {
        const trace_marker *next = find_marker(info, NULL, start->frame + 1);
        options->has_first = true;
        options->first = start->frame;
        options->has_last = next != NULL;
        options->last = next ? next->frame - 1 : 0;
        return true;
    }
    for (const char *colon = strchr(text, ':'); colon; colon = strchr(colon + 1, ':')) {
        g_autofree char *from = g_strndup(text, (size_t)(colon - text)), *to = g_strdup(colon + 1);
        if (read_ends(info, g_strstrip(from), g_strstrip(to), options))
            return true;
    }
    complain_of_range(info, text);
    return false;
}

// ---- JSON ------------------------------------------------------------------------------------------------

void add_reported_json(const profile *run, json_t *report) {
    const trace_info *info = trace_get_info(run->survey.reader);
    json_t *traced = json_array(), *markers = json_array(), *tree = json_array();
    for (uint32_t i = 0; i < info->reporter_count; i++) {
        const trace_reporter *each = &info->reporters[i];
        if (!is_general_heap(each))
            json_array_append_new(traced,
                                  json_pack("{ss sI sb}", "name", intern_printable(each->name), "allocs",
                                            json_count(each->allocs), "chosen", each->is_chosen));
    }
    for (uint32_t i = 0; i < info->marker_count; i++)
        json_array_append_new(markers, json_pack("{ss sI}", "name", intern_printable(info->markers[i].name),
                                                 "frame", json_count(info->markers[i].frame)));
    for (uint32_t i = 0; i < info->member_count; i++) {
        const trace_member *each = &info->members[i];
        json_array_append_new(tree, json_pack("{ss ss? sI}", "name", intern_printable(each->name), "parent",
                                              *each->parent ? intern_printable(each->parent) : NULL, "bytes",
                                              json_count(each->bytes)));
    }
    json_object_set_new(report, "has_allocator_time", json_boolean(profile_has_allocator_time(run)));
    json_object_update_new(
        report, json_pack("{ss? so s{sI sI sI} so so}", "allocator",
                          run->survey.choice ? intern_printable(run->options.allocator) : NULL, "traced",
                          traced, "mistakes", "unmatched_frees", json_count(info->unmatched_frees),
                          "double_frees", json_count(info->double_frees), "missing_frees",
                          json_count(info->missing_frees), "markers", markers, "tree", tree));
}
