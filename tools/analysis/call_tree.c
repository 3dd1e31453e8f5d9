#include "analysis/call_tree.h"

#include "analysis/call_path.h"
#include "analysis/pass.h"
#include "trace/number_map.h"

static uint64_t hash_child(uint32_t parent, const call *function) {
    uint64_t identity = function->source.function ? (uintptr_t)function->source.function : function->offset;
    return identity * UINT64_C(0x9e3779b97f4a7c15) / 2 + parent + 1; // never 0
}

// `children` has each node under its hash, or if that was taken, under one of the next numbers.
static uint32_t child_for(GArray *nodes, number_map *children, uint32_t parent, const call *function) {
    call_node *all = &g_array_index(nodes, call_node, 0);
    uint32_t child = all[parent].first_child; // the newest, and so the likeliest
    if (child && is_same_function(all[child].function, function))
        return child;
    uint64_t key = hash_child(parent, function);
    for (; (child = number_map_find(children, key)->number) != 0; key++)
        if (all[child].parent == parent && is_same_function(all[child].function, function))
            return child;
    call_node added = {function, parent, .next_sibling = all[parent].first_child};
    child = all[parent].first_child = nodes->len;
    g_array_append_val(nodes, added);
    number_map_set(children, key, child);
    return child;
}

static bool has_weight(const stack_figures *figures) {
    return figures->weights[BY_ALLOCS] || figures->weights[BY_TIME] || figures->weights[BY_LIVE];
}

static call_tree *tree_new(const profile *run, bool is_bottom_up) {
    const stack_table *table = run->by_stack;
    call_tree *tree = g_new(call_tree, 1);
    tree->nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(call_node)), 1);
    tree->node_of = g_new0(uint32_t, table->count);
    number_map children;
    number_map_init(&children);
    for (uint32_t i = 0; i < table->count; i++) {
        if (i % 4096 == 4095)
            progress_show("Naming the callers", (double)i / table->count);
        bool is_in_history = run->history.rows && g_array_index(run->survey.stacks, stack_use, i).allocs > 0;
        if (!(is_in_history || has_weight(&table->figures[i])) ||
            profile_site(run, table->stacks[i].site)->is_ignored)
            continue;
        g_autoptr(GPtrArray) path = call_path(run, table->stacks[i]);
        for (unsigned step = 0; step < path->len; step++)
            tree->node_of[i] = child_for(tree->nodes, &children, tree->node_of[i],
                                         g_ptr_array_index(path, is_bottom_up ? path->len - 1 - step : step));
    }
    number_map_destroy(&children);
    progress_clear();
    return tree;
}

const call_tree *profile_call_tree(const profile *run) {
    if (!run->by_stack->tree)
        run->by_stack->tree = tree_new(run, false);
    return run->by_stack->tree;
}

call_tree *call_tree_bottom_up(const profile *run) {
    return tree_new(run, true);
}

void call_tree_free(call_tree *tree) {
    if (!tree)
        return;
    g_array_unref(tree->nodes);
    g_free(tree->node_of);
    g_free(tree);
}

uint64_t *call_tree_own_weights(const profile *run, const call_tree *tree, weight_kind kind) {
    uint64_t *weights = g_new0(uint64_t, tree->nodes->len);
    for (uint32_t i = 0; i < run->by_stack->count; i++)
        weights[tree->node_of[i]] += run->by_stack->figures[i].weights[kind];
    weights[0] = 0;
    return weights;
}

void call_tree_add_up(const call_tree *tree, uint64_t *values) {
    for (uint32_t i = tree->nodes->len; i-- > 1;)
        values[tree_node(tree, i)->parent] += values[i];
}

const char *function_home(const call *function) {
    if (function->source.file)
        return base_name(function->source.file);
    return function->source.function && function->is_foreign ? base_name(function->module) : "";
}
