// A rebuild moves lines and offsets. So sites pair in rounds, each of which asks less of a pair than the one
// before: from the same function, sizes and rate down to only the same module and sizes.
#include "compare/changes.h"

#include <inttypes.h>
#include <math.h>

// What two sites must share. A site without a name has its module and offset as one.
typedef enum { SAME_NAME = 1, SAME_FILE = 2, SAME_LINE = 4, SAME_SIZES = 8, SAME_RATE = 16 } likeness;

static char *key_of(const side_site *which, likeness wanted) {
    const source_line *source = &which->at.source;
    GString *key = g_string_new(which->is_driver ? "driver " : "game ");
    g_string_append(key, wanted & SAME_NAME ? call_name(&which->at) : base_name(which->at.module));
    if (wanted & SAME_FILE)
        g_string_append_printf(key, "\n%s", source->file ? base_name(source->file) : "");
    if (wanted & SAME_LINE)
        g_string_append_printf(key, "\n%u", source->line);
    if (wanted & SAME_SIZES)
        g_string_append_printf(key, "\n%" PRIu64 " %" PRIu64, which->min_size, which->max_size);
    if (wanted & SAME_RATE)
        g_string_append_printf(key, "\n%.3g", which->allocs);
    return g_string_free(key, FALSE);
}

static void add_steady_part(steady_part *sum, steady_part next) {
    sum->total += next.total;
    sum->variance += next.variance;
}

static void merge(side_site *sum, const side_site *next) {
    if (sum->allocs == 0) {
        *sum = *next;
        return;
    }
    sum->allocs += next->allocs;
    sum->bytes += next->bytes;
    sum->startup_allocs += next->startup_allocs;
    sum->startup_bytes += next->startup_bytes;
    add_steady_part(&sum->steady_allocs, next->steady_allocs);
    add_steady_part(&sum->steady_bytes, next->steady_bytes);
    sum->active_frames = MAX(sum->active_frames, next->active_frames);
    sum->min_size = MIN(sum->min_size, next->min_size);
    sum->max_size = MAX(sum->max_size, next->max_size);
}

// Adds a change for each line of source; without lines, for each function.
static void add_side(GArray *changes, const side sides[2], int which) {
    g_autoptr(GHashTable) positions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL); // from 1
    for (unsigned i = 0; i < sides[which].sites->len; i++) {
        const side_site *next = &g_array_index(sides[which].sites, side_site, i);
        char *key = key_of(next, SAME_NAME | SAME_FILE | SAME_LINE);
        unsigned position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, key));
        if (position == 0)
            position = g_array_set_size(changes, changes->len + 1)->len;
        g_hash_table_insert(positions, key, GUINT_TO_POINTER(position));
        merge(&g_array_index(changes, change, position - 1).sides[which], next);
    }
}

static bool may_be_one(const call *a, const call *b) {
    return !a->source.function || !b->source.function || a->source.function == b->source.function;
}

// Sites come busiest first, so among several alike the busiest pair with each other.
static void pair_leftovers(GArray *changes, likeness wanted) {
    g_autoptr(GHashTable) gone =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (unsigned i = 0; i < changes->len; i++) { // all that the old side has come first
        change *next = &g_array_index(changes, change, i);
        bool is_gone = next->sides[NEW].allocs == 0;
        if (is_gone == (next->sides[OLD].allocs == 0)) // paired already
            continue;
        g_autofree char *key = key_of(&next->sides[is_gone ? OLD : NEW], wanted);
        GQueue *alike = g_hash_table_lookup(gone, key);
        if (!alike) {
            alike = g_queue_new();
            g_hash_table_insert(gone, g_steal_pointer(&key), alike);
        }
        change *earlier = g_queue_peek_head(alike);
        if (is_gone) {
            g_queue_push_tail(alike, next);
        } else if (earlier && may_be_one(&earlier->sides[OLD].at, &next->sides[NEW].at)) {
            earlier->sides[NEW] = next->sides[NEW];
            *next = (change){0};
            g_queue_pop_head(alike);
        }
    }
}

// Which functions are wrappers is inferred from each recording, and by each release in its own way. So the
// sites of one side may be the callers of one site on the side `inner`. They join that one.
static void join_callers(GArray *changes, int inner) {
    int outer = inner == OLD ? NEW : OLD;
    uint64_t *keys = g_new(uint64_t, changes->len);
    g_autoptr(GHashTable) unpaired = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (unsigned i = 0; i < changes->len; i++) {
        change *next = &g_array_index(changes, change, i);
        if (next->sides[inner].allocs > 0 && next->sides[outer].allocs == 0) {
            keys[i] = call_key(&next->sides[inner].at);
            g_hash_table_insert(unpaired, &keys[i], next);
        }
    }
    for (unsigned i = 0; i < changes->len; i++) {
        change *next = &g_array_index(changes, change, i), *wrapper = NULL;
        const side_site *caller = &next->sides[outer];
        if (caller->allocs == 0 || next->sides[inner].allocs > 0)
            continue;
        for (unsigned j = 0; j < PATH_DEPTH && caller->path[j] != call_key(&caller->at) && !wrapper; j++)
            wrapper = g_hash_table_lookup(unpaired, &caller->path[j]);
        if (wrapper) {
            merge(&wrapper->sides[outer], caller);
            *next = (change){0};
        }
    }
    g_hash_table_remove_all(unpaired);
    g_free(keys);
}

static bool differs(double before, double after, double share) {
    return before != after && fabs(after - before) >= MAX(before, after) * share;
}

static int larger_difference(const void *a, const void *b) {
    const side_site *left = ((const change *)a)->sides, *right = ((const change *)b)->sides;
    double order = fabs(right[NEW].allocs - right[OLD].allocs) - fabs(left[NEW].allocs - left[OLD].allocs);
    if (order == 0)
        order = fabs(right[NEW].bytes - right[OLD].bytes) - fabs(left[NEW].bytes - left[OLD].bytes);
    return (order > 0) - (order < 0);
}

static GArray *paired_sites(const side sides[2]) {
    GArray *pairs = g_array_new(FALSE, TRUE, sizeof(change));
    add_side(pairs, sides, OLD);
    add_side(pairs, sides, NEW);
    pair_leftovers(pairs, SAME_NAME | SAME_FILE | SAME_SIZES | SAME_RATE);
    pair_leftovers(pairs, SAME_NAME | SAME_FILE | SAME_SIZES);
    pair_leftovers(pairs, SAME_NAME | SAME_FILE | SAME_LINE);
    pair_leftovers(pairs, SAME_NAME | SAME_FILE);
    pair_leftovers(pairs, SAME_NAME);
    join_callers(pairs, OLD);
    join_callers(pairs, NEW);
    pair_leftovers(pairs, SAME_SIZES);
    return pairs;
}

GArray *changed_sites(const side sides[2], double share) {
    g_autoptr(GArray) pairs = paired_sites(sides);
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(change));
    for (unsigned i = 0; i < pairs->len; i++) {
        change next = g_array_index(pairs, change, i);
        if (differs(next.sides[OLD].allocs, next.sides[NEW].allocs, share) ||
            differs(next.sides[OLD].bytes, next.sides[NEW].bytes, share))
            g_array_append_val(changes, next);
    }
    g_array_sort(changes, larger_difference);
    return changes;
}
