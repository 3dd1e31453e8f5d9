// A profile's history, with the call paths of its stacks, as page/report.d.ts describes it. It is written in
// columns of small differences, which pack well.
#include "analysis/call_path.h"
#include "analysis/call_tree.h"
#include "analysis/json.h"
#include "report/outputs.h"

#include <inttypes.h>

static unsigned hash_function(const void *data) {
    const call *which = data;
    return which->source.function ? g_direct_hash(which->source.function) : g_int64_hash(&which->offset);
}

static gboolean equal_functions(const void *left, const void *right) {
    return is_same_function(left, right);
}

static GArray *new_column(void) {
    return g_array_new(FALSE, FALSE, sizeof(int64_t));
}

static void append(GArray *column, int64_t value) {
    g_array_append_val(column, value);
}

typedef struct {
    json_dump_callback_t put;
    void *data;
} sink;

G_GNUC_PRINTF(2, 3) static void print(sink to, const char *format, ...) {
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    int size = g_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    to.put(text, (size_t)size, to.data);
}

// Frees the column.
static void put_column(sink to, const char *name, GArray *column) {
    print(to, ",\"%s\":[", name);
    for (unsigned i = 0; i < column->len; i++)
        print(to, "%s%" PRId64, i ? "," : "", g_array_index(column, int64_t, i));
    print(to, "]");
    g_array_unref(column);
}

// Frees the list.
static void put_list(sink to, const char *name, json_t *list) {
    print(to, ",\"%s\":", name);
    json_dump_callback(list, to.put, to.data, JSON_COMPACT);
    json_decref(list);
}

static void put_tree(sink to, const call_tree *tree) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(hash_function, equal_functions);
    json_t *functions = json_array();
    GArray *parent_steps = new_column(), *node_functions = new_column();
    for (uint32_t i = 1; i < tree->nodes->len; i++) {
        const call *function = tree_node(tree, i)->function;
        void *number;
        if (!g_hash_table_lookup_extended(numbers, function, NULL, &number)) {
            number = GSIZE_TO_POINTER(json_array_size(functions));
            g_hash_table_insert(numbers, (void *)function, number);
            json_array_append_new(functions, json_pack("[ss]", call_name(function), function_home(function)));
        }
        append(parent_steps, i - tree_node(tree, i)->parent);
        append(node_functions, GPOINTER_TO_UINT(number));
    }
    put_list(to, "functions", functions);
    put_column(to, "parent_steps", parent_steps);
    put_column(to, "node_functions", node_functions);
}

static void put_stacks(sink to, const stack_table *table, const call_tree *tree) {
    GArray *leaf_steps = new_column(), *sites = new_column();
    for (uint32_t i = 0; i < table->count; i++) {
        append(leaf_steps, (int64_t)tree->node_of[i] - (i ? tree->node_of[i - 1] : 0));
        append(sites, table->stacks[i].site);
    }
    put_column(to, "leaf_steps", leaf_steps);
    put_column(to, "stack_sites", sites);
}

static void put_sites(sink to, const profile *run) {
    json_t *sites = json_array();
    for (uint32_t i = 0; i < run->sites->len; i++) {
        const site *which = profile_site(run, i);
        if (which->is_ignored) { // it has no name, and no rows
            json_array_append_new(sites, json_null());
            continue;
        }
        json_array_append_new(sites, json_pack("[ssbo?]", call_name(&which->at), call_source(&which->at),
                                               which->is_driver,
                                               profile_ranks(run, which) ? json_integer(which->rank) : NULL));
    }
    put_list(to, "sites", sites);
}

static void put_rows(sink to, const GArray *rows) {
    static const char *const names[] = {"frame_steps", "stack_steps", "ages", "allocs", "bytes",
                                        "ns",          "blocks",      "kept", "grown"};
    for (size_t field = 0; field < G_N_ELEMENTS(names); field++) {
        GArray *column = new_column();
        history_row last = {0};
        for (unsigned i = 0; i < rows->len; i++) {
            history_row row = g_array_index(rows, history_row, i);
            int64_t values[] = {row.frame - last.frame, (int64_t)row.stack - last.stack,
                                row.frame - row.born,   json_count(row.allocs),
                                json_count(row.bytes),  json_count(row.ns),
                                (int64_t)row.blocks,    (int64_t)row.kept,
                                (int64_t)row.grown};
            append(column, values[field]);
            last = row;
        }
        put_column(to, names[field], column);
    }
}

void dump_history_json(const profile *run, json_dump_callback_t put, void *data) {
    sink to = {put, data};
    print(to, "{\"span\":%" PRIu32, run->history.span);
    put_tree(to, profile_call_tree(run));
    put_stacks(to, run->by_stack, profile_call_tree(run));
    put_sites(to, run);
    put_rows(to, run->history.rows);
    print(to, "}");
}
