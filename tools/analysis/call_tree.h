// All stacks merged into one tree of functions. Each stack ends at one node, so nothing counts twice.
#ifndef NEAP_TOOLS_CALL_TREE_H
#define NEAP_TOOLS_CALL_TREE_H

#include "analysis/profile.h"
#include "analysis/stack_meter.h"

/// Node 0 is the root, and so 0 ends a list of children. A node comes after its parent.
typedef struct {
    const call *function; ///< one of its calls; NULL for the root
    uint32_t parent, first_child, next_sibling;
} call_node;

typedef struct call_tree {
    GArray *nodes;
    uint32_t *node_of; ///< by stack; 0 for one that is ignored or has neither weight nor history
} call_tree;

/// The children of a node are the functions that it calls. The profile makes this tree at the first call, and
/// owns it.
const call_tree *profile_call_tree(const profile *run);

/// The root's children are the functions that allocate, and the children of each its callers.
call_tree *call_tree_bottom_up(const profile *run);
void call_tree_free(call_tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(call_tree, call_tree_free)

/// For each node, the weight of the stacks that end there. Free it with g_free.
uint64_t *call_tree_own_weights(const profile *run, const call_tree *tree, weight_kind kind);

/// Adds to each node's value those of all the nodes below it.
void call_tree_add_up(const call_tree *tree, uint64_t *values);

static inline const call_node *tree_node(const call_tree *tree, uint32_t index) {
    return &g_array_index(tree->nodes, call_node, index);
}

/// The name of the file that a node's function is in, or of its library; else empty.
const char *function_home(const call *function);

#endif
