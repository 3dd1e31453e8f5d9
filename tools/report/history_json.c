// A profile's history, with the call paths of its stacks, as page/report.d.ts describes it. It is written in
// columns of small differences, which pack well.
#include "analysis/call_path.h"
#include "analysis/json.h"
#include "report/outputs.h"
#include "trace/number_map.h"

#include <inttypes.h>

// The call paths of all stacks, as one tree. Node 0 is its root.
typedef struct {
    GHashTable *function_numbers; // from const call *
    json_t *functions;
    number_map nodes; // from a parent and a function
    GArray *parent_steps, *node_functions;
} path_tree;

static unsigned hash_function(const void *data) {
    const call *which = data;
    return which->source.function ? g_direct_hash(which->source.function) : g_int64_hash(&which->offset);
}

static gboolean equal_functions(const void *left, const void *right) {
    return is_same_function(left, right);
}

static uint32_t function_number(path_tree *tree, const call *which) {
    void *number;
    if (!g_hash_table_lookup_extended(tree->function_numbers, which, NULL, &number)) {
        number = GSIZE_TO_POINTER(json_array_size(tree->functions));
        g_hash_table_insert(tree->function_numbers, (void *)which, number);
        const char *home = which->source.file ? which->source.file : base_name(which->module);
        json_array_append_new(tree->functions,
                              json_pack("[ss]", call_name(which), which->source.function ? home : ""));
    }
    return GPOINTER_TO_UINT(number);
}

static GArray *new_column(void) {
    return g_array_new(FALSE, FALSE, sizeof(int64_t));
}

static void append(GArray *column, int64_t value) {
    g_array_append_val(column, value);
}

// Returns the node at which the stack's path ends.
static uint32_t add_path(path_tree *tree, const profile *run, site_stack stack) {
    g_autoptr(GPtrArray) path = call_path(run, stack);
    uint32_t node = 0;
    for (unsigned i = 0; i < path->len; i++) {
        uint32_t function = function_number(tree, g_ptr_array_index(path, i));
        uint64_t key = ((uint64_t)node << 32 | function) + 1;
        uint32_t child = number_map_find(&tree->nodes, key)->number;
        if (child == 0) {
            child = tree->node_functions->len + 1;
            number_map_set(&tree->nodes, key, child);
            append(tree->parent_steps, child - node);
            append(tree->node_functions, function);
        }
        node = child;
    }
    return node;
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

static void put_stacks(sink to, const profile *run) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(hash_function, equal_functions);
    path_tree tree = {numbers, json_array(), .parent_steps = new_column(), .node_functions = new_column()};
    number_map_init(&tree.nodes);
    GArray *leaf_steps = new_column(), *sites = new_column();
    int64_t last_leaf = 0;
    for (uint32_t i = 0; i < run->survey.stacks->len; i++) {
        bool is_used = g_array_index(run->survey.stacks, stack_use, i).allocs > 0;
        int64_t leaf = is_used ? add_path(&tree, run, run->stacks[i]) : 0;
        append(leaf_steps, leaf - last_leaf);
        append(sites, run->stacks[i].site);
        last_leaf = leaf;
    }
    number_map_destroy(&tree.nodes);
    put_list(to, "functions", tree.functions);
    put_column(to, "parent_steps", tree.parent_steps);
    put_column(to, "node_functions", tree.node_functions);
    put_column(to, "leaf_steps", leaf_steps);
    put_column(to, "stack_sites", sites);
}

static void put_sites(sink to, const profile *run) {
    json_t *sites = json_array();
    for (uint32_t i = 0; i < run->sites->len; i++) {
        const site *which = profile_site(run, i);
        bool is_ranked = which->rank < run->ranked->len && g_ptr_array_index(run->ranked, which->rank) == which;
        json_array_append_new(sites, json_pack("[ssbo?]", call_name(&which->at), call_source(&which->at),
                                               which->is_driver, is_ranked ? json_integer(which->rank) : NULL));
    }
    put_list(to, "sites", sites);
}

static void put_rows(sink to, const GArray *rows) {
    static const char *const names[] = {"frame_steps", "stack_steps", "ages",  "allocs", "bytes",
                                        "ns",          "blocks",      "kept", "grown"};
    for (size_t field = 0; field < G_N_ELEMENTS(names); field++) {
        GArray *column = new_column();
        history_row last = {0};
        for (unsigned i = 0; i < rows->len; i++) {
            history_row row = g_array_index(rows, history_row, i);
            int64_t values[] = {row.frame - last.frame, (int64_t)row.stack - last.stack, row.frame - row.born,
                                json_count(row.allocs), json_count(row.bytes), json_count(row.ns),
                                (int64_t)row.blocks, (int64_t)row.kept, (int64_t)row.grown};
            append(column, values[field]);
            last = row;
        }
        put_column(to, names[field], column);
    }
}

void dump_history_json(const profile *run, json_dump_callback_t put, void *data) {
    sink to = {put, data};
    print(to, "{\"span\":%" PRIu32, run->history.span);
    put_stacks(to, run);
    put_sites(to, run);
    put_rows(to, run->history.rows);
    print(to, "}");
}
