// The calls with most of the extra weight form one path, from main down to perhaps a parser's constructor.
// Its outer end also works in usual frames. The culprit is where the path leaves those.
#include "analysis/culprit.h"

#include "analysis/call_tree.h"

// For each node, what the stacks below it had in this frame above their mean in the others.
static uint64_t *extra_weights(const profile *run, const notable_frame *frame, weight_kind by) {
    const call_tree *tree = profile_call_tree(run);
    uint64_t *extra = g_new0(uint64_t, tree->nodes->len);
    for (unsigned i = 0; i < frame->shares->len; i++) {
        stack_share share = g_array_index(frame->shares, stack_share, i);
        uint64_t here = by == BY_TIME ? share.ns : share.allocs;
        uint64_t usual =
            (run->by_stack->figures[share.stack].weights[by] - here) / MAX(run->summary.frames - 1, 1);
        extra[tree->node_of[share.stack]] += here - MIN(usual, here);
    }
    extra[0] = 0;
    call_tree_add_up(tree, extra);
    return extra;
}

// For each node, the most frames in which any one stack below it allocated.
static uint32_t *active_frames(const profile *run) {
    const call_tree *tree = profile_call_tree(run);
    uint32_t *active = g_new0(uint32_t, tree->nodes->len);
    for (uint32_t i = 0; i < run->by_stack->count; i++)
        active[tree->node_of[i]] = MAX(active[tree->node_of[i]], run->by_stack->figures[i].active_frames);
    for (uint32_t i = tree->nodes->len; i-- > 1;)
        active[tree_node(tree, i)->parent] = MAX(active[tree_node(tree, i)->parent], active[i]);
    return active;
}

// The child with more than half of all the extra weight, or 0.
static uint32_t heavy_child(const call_tree *tree, const uint64_t *extra, uint32_t parent) {
    uint32_t child = tree_node(tree, parent)->first_child;
    while (child && extra[child] <= extra[0] / 2)
        child = tree_node(tree, child)->next_sibling;
    return child;
}

static bool is_users_own(const call *function) {
    return *function->module && !function->is_foreign;
}

// Where usual frames allocate nothing, only its name tells the game's loop from what that calls.
static bool is_named_like_a_loop(const call *function) {
    return g_regex_match_simple(
        "(?:^|::|_)(?i:main|run|play|tick|update|step|frame)$|(?i:loop)$|[a-z](?:Main|Frame)$",
        call_name(function), G_REGEX_RAW, 0);
}

static uint32_t outermost_unusual(const profile *run, const uint64_t *extra, const uint32_t *active,
                                  uint32_t end) {
    const call_tree *tree = profile_call_tree(run);
    if (active[end] > run->summary.frames / 2)
        return 0;
    uint32_t rarely = MAX(active[end], run->summary.frames / 10), nameless = 0;
    bool has_passed_loop = false;
    for (uint32_t at = 0; (at = heavy_child(tree, extra, at)) != 0;) {
        const call *function = tree_node(tree, at)->function;
        if (active[at] > rarely)
            has_passed_loop = true;
        else if (!is_users_own(function) || (!has_passed_loop && is_named_like_a_loop(function)))
            continue;
        else if (function->source.function)
            return at;
        else if (!nameless)
            nameless = at;
    }
    return nameless;
}

culprit find_culprit(const profile *run, const notable_frame *frame, weight_kind by) {
    const call_tree *tree = profile_call_tree(run);
    g_autofree uint64_t *extra = extra_weights(run, frame, by);
    uint32_t end = 0, innermost_own = 0;
    for (uint32_t next; (next = heavy_child(tree, extra, end)) != 0; end = next)
        if (is_users_own(tree_node(tree, next)->function))
            innermost_own = next;
    if (end == 0)
        return (culprit){0};
    uint32_t *active = active_frames(run);
    uint32_t found = outermost_unusual(run, extra, active, end);
    g_free(active);
    if (!found)
        found = innermost_own ? innermost_own : end;

    uint64_t in_callees = 0;
    for (uint32_t i = tree_node(tree, found)->first_child; i; i = tree_node(tree, i)->next_sibling)
        in_callees += extra[i];
    return (culprit){tree_node(tree, found)->function, in_callees < extra[found] / 2, extra[found], extra[0]};
}
