// The call tree as text, and as the folded stacks that flame graph tools read.
#include "analysis/call_tree.h"
#include "analysis/words.h"
#include "common/terminal.h"
#include "report/outputs.h"

#include <inttypes.h>
#include <string.h>

enum { LEAST_PERCENT = 2 };

typedef struct {
    const call_tree *tree;
    uint64_t *totals;
    bool *is_shown;
    words (*as)(double);
    FILE *out;
} listing;

// Of equals a parent comes before its children, so any first part of this order is a tree.
static int heavier(const void *a, const void *b, void *totals) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    int order = compare_numbers(((uint64_t *)totals)[right], ((uint64_t *)totals)[left]);
    return order ? order : compare_numbers(left, right);
}

static bool is_slight(const listing *list, uint64_t weight) {
    return (double)weight * 100 < (double)list->totals[0] * LEAST_PERCENT;
}

static void choose_nodes(listing *list, unsigned top) {
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 1; i < list->tree->nodes->len; i++)
        if (list->totals[i] > 0 && (top || !is_slight(list, list->totals[i])))
            g_array_append_val(order, i);
    g_array_sort_with_data(order, heavier, list->totals);
    for (unsigned i = 0; i < (top ? MIN(top, order->len) : order->len); i++)
        list->is_shown[g_array_index(order, uint32_t, i)] = true;
}

static void put_weight(const listing *list, uint64_t weight, unsigned depth) {
    fprintf(list->out, "%12s %6s  %*s", list->as((double)weight).text, AS_PERCENT(weight, list->totals[0]),
            (int)(2 * depth), "");
}

static void put_children(const listing *list, uint32_t parent, unsigned depth) {
    g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint64_t hidden = 0, hidden_weight = 0;
    for (uint32_t i = tree_node(list->tree, parent)->first_child; i;
         i = tree_node(list->tree, i)->next_sibling) {
        if (list->is_shown[i]) {
            g_array_append_val(shown, i);
        } else {
            hidden += list->totals[i] > 0;
            hidden_weight += list->totals[i];
        }
    }
    g_array_sort_with_data(shown, heavier, list->totals);
    FILE *out = list->out;
    for (unsigned i = 0; i < shown->len; i++) {
        uint32_t child = g_array_index(shown, uint32_t, i);
        const call *function = tree_node(list->tree, child)->function;
        const char *home = function_home(function);
        put_weight(list, list->totals[child], depth);
        fprintf(out, "%s%s%s%s%s\n", call_name(function), style(out, STYLE_DIM), *home ? "  " : "", home,
                style(out, STYLE_PLAIN));
        put_children(list, child, depth + 1);
    }
    bool is_worth_a_line = parent == 0 || (shown->len > 0 && !is_slight(list, hidden_weight));
    if (hidden > 0 && is_worth_a_line) {
        put_weight(list, hidden_weight, depth);
        fprintf(out, "%s(%s)%s\n", style(out, STYLE_DIM), AS_COUNT_OF(hidden, "smaller one"),
                style(out, STYLE_PLAIN));
    }
}

static void put_title(const profile *run, tree_view view, const listing *list) {
    static const char *const titles[] = {[BY_ALLOCS] = "Allocations",
                                         [BY_BYTES] = "Bytes allocated",
                                         [BY_TIME] = "Allocator time",
                                         [BY_LIVE] = "Bytes live"};
    FILE *out = list->out;
    uint32_t last = run->frames->len - 1;
    fprintf(out, "%s%s ", style(out, STYLE_BOLD), titles[view.by]);
    if (run->frames->len == 0)
        fputs(view.by == BY_LIVE ? "at the end of the run" : "in the whole run", out);
    else if (view.by == BY_LIVE)
        fprintf(out, "at the end of frame %u", last);
    else if (run->summary.frames == 0)
        fputs("in the start-up", out);
    else if (run->summary.frames == 1)
        fprintf(out, "in frame %u", last);
    else
        fprintf(out, "in frames %u to %u", run->startup_frames, last);
    fprintf(out, ": %s.%s Below each function are %s.\n", list->as((double)list->totals[0]).text,
            style(out, STYLE_PLAIN), view.is_bottom_up ? "its callers" : "those that it calls");
}

void write_callers(const profile *run, tree_view view, unsigned top, FILE *out) {
    g_autoptr(call_tree) inverted = view.is_bottom_up ? call_tree_bottom_up(run) : NULL;
    const call_tree *tree = inverted ? inverted : profile_call_tree(run);
    g_autofree uint64_t *totals = call_tree_own_weights(run, tree, view.by);
    bool *is_shown = g_new0(bool, tree->nodes->len);
    call_tree_add_up(tree, totals);
    words (*as)(double) = view.by == BY_ALLOCS ? rate_words : view.by == BY_TIME ? time_words : bytes_words;
    listing list = {tree, totals, is_shown, as, out};
    choose_nodes(&list, top);
    put_title(run, view, &list);
    put_children(&list, 0, 0);
    g_free(is_shown);
}

// ---- Folded stacks ----

// The format has no escapes. A semicolon would end the frame, and a number after a last space be read as a
// count.
static void put_frame(const char *name, FILE *out) {
    for (const char *next = name; *next; next++) {
        bool precedes_number = *next == ' ' && next[1 + strspn(next + 1, "0123456789.")] == '\0';
        putc_unlocked(*next == ';' ? ':' : precedes_number ? '_' : *next, out);
    }
}

static void put_frames(const call_tree *tree, uint32_t index, FILE *out) {
    const call_node *node = tree_node(tree, index);
    if (node->parent) {
        put_frames(tree, node->parent, out);
        putc_unlocked(';', out);
    }
    put_frame(call_name(node->function), out);
}

void write_folded(const profile *run, tree_view view, FILE *out) {
    g_autoptr(call_tree) inverted = view.is_bottom_up ? call_tree_bottom_up(run) : NULL;
    const call_tree *tree = inverted ? inverted : profile_call_tree(run);
    g_autofree uint64_t *weights = call_tree_own_weights(run, tree, view.by);
    for (uint32_t i = 1; i < tree->nodes->len; i++) {
        if (weights[i] == 0)
            continue;
        put_frames(tree, i, out);
        fprintf(out, " %" PRIu64 "\n", weights[i]);
    }
}
