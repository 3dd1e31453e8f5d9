// Sorted by their places, the stacks form a tree of callers: those that share their first `depth` places are
// neighbours. Each node is judged by the sizes that its children asked for.
#include "analysis/wrappers.h"

#include "analysis/spread.h"

enum {
    MAX_DEPTH = 12, // of the tree
    REPEATED = 8,   // allocations of one size, from which a caller counts twice
    // The evidence, in callers, that makes a wrapper. A function with a name is of use to the reader as a
    // site.
    EVIDENCE_IF_NAMELESS = 4,
    EVIDENCE_IF_NAMED = 8,
    REACH = 3 // a wrapper, and the functions between it and the heap that pass the size on
};

typedef struct {
    trace_stack stack;
    stack_use use;
} used_stack;

typedef struct {
    stack_use use;
    int reach; // above 0 for a wrapper
} verdict;

static int compare_at(const used_stack *left, const used_stack *right, uint32_t depth) {
    if (depth >= left->stack.depth || depth >= right->stack.depth)
        return (depth < left->stack.depth) - (depth < right->stack.depth);
    trace_place a = left->stack.places[depth], b = right->stack.places[depth];
    return a.module != b.module ? compare_numbers(a.module, b.module) : compare_numbers(a.offset, b.offset);
}

static int compare_stacks(const void *a, const void *b) {
    int order = 0;
    for (uint32_t depth = 0; depth < MAX_DEPTH && order == 0; depth++)
        order = compare_at(a, b, depth);
    return order;
}

static void add_use(stack_use *sum, stack_use use) {
    sum->min_size = sum->allocs ? MIN(sum->min_size, use.min_size) : use.min_size;
    sum->max_size = MAX(sum->max_size, use.max_size);
    sum->allocs += use.allocs;
}

// The callers that each keep to a size of their own, as far as they can matter.
typedef struct {
    struct {
        trace_place place;
        uint64_t size;
        unsigned weight;
    } callers[4 * EVIDENCE_IF_NAMED];
    unsigned count, weight;
} evidence;

static void weigh_caller(evidence *found, trace_place place, stack_use use) {
    if (use.min_size != use.max_size || found->count == G_N_ELEMENTS(found->callers))
        return;
    for (unsigned i = 0; i < found->count; i++)
        if (found->callers[i].size == use.min_size)
            return;
    found->callers[found->count].place = place;
    found->callers[found->count].size = use.min_size;
    found->weight += found->callers[found->count++].weight = use.allocs >= REPEATED ? 2 : 1;
}

// An unrolled loop makes many callers of one line, each with a size of its own. Where there are no lines, a
// function stands for them.
static unsigned weight_without_copies(call_namer *namer, const evidence *found) {
    source_line seen[G_N_ELEMENTS(found->callers)];
    unsigned weight = 0;
    for (unsigned i = 0; i < found->count; i++) {
        seen[i] = call_namer_name(namer, found->callers[i].place)->calls->source;
        bool is_copy = false;
        for (unsigned j = 0; j < i && seen[i].function; j++)
            is_copy |= seen[j].function == seen[i].function && seen[j].line == seen[i].line;
        weight += is_copy ? 0 : found->callers[i].weight;
    }
    return weight;
}

static int judge_place(call_namer *namer, trace_place place, const evidence *found, int callers_reach) {
    named_place *named = call_namer_name(namer, place);
    bool has_name = named->calls[named->count - 1].source.function != NULL;
    int reach = has_name ? 0 : callers_reach - 1;
    if (has_name ? weight_without_copies(namer, found) >= EVIDENCE_IF_NAMED
                 : found->weight >= EVIDENCE_IF_NAMELESS)
        reach = REACH;
    for (unsigned i = 0; i < named->count && reach > 0; i++)
        if (named->calls[i].role == ROLE_CALLER)
            named->calls[i].role = ROLE_WRAPPER;
    return reach;
}

// Judges the last of the `depth` places that these stacks share, and all their callers.
static verdict judge(call_namer *namer, const used_stack *stacks, size_t count, uint32_t depth) {
    if (count == 1)
        return (verdict){stacks->use, 0};
    verdict result = {0};
    evidence found = {0};
    int callers_reach = 0;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        if (depth == MAX_DEPTH || depth == stacks[first].stack.depth) {
            add_use(&result.use, stacks[first].use);
            continue;
        }
        while (end < count && compare_at(&stacks[first], &stacks[end], depth) == 0)
            end++;
        verdict caller = judge(namer, stacks + first, end - first, depth + 1);
        add_use(&result.use, caller.use);
        weigh_caller(&found, stacks[first].stack.places[depth], caller.use);
        callers_reach = MAX(callers_reach, caller.reach);
    }
    if (depth > 0 && (found.weight >= EVIDENCE_IF_NAMELESS || callers_reach > 1))
        result.reach = judge_place(namer, stacks->stack.places[depth - 1], &found, callers_reach);
    return result;
}

void mark_wrappers(const trace_survey *survey, call_namer *namer) {
    g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof(used_stack));
    for (uint32_t i = 0; i < survey->stacks->len; i++) {
        used_stack used = {trace_get_stack(survey->reader, i), g_array_index(survey->stacks, stack_use, i)};
        if (used.use.allocs > 0)
            g_array_append_val(stacks, used);
    }
    g_array_sort(stacks, compare_stacks);
    judge(namer, (used_stack *)(void *)stacks->data, stacks->len, 0);
}
