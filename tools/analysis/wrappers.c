// The stacks form a tree of callers, in which a node has those that share their first `depth` places. Each
// node is judged by the sizes that its children asked for.
#include "analysis/wrappers.h"

#include <string.h>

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
    uint64_t caller; // stands for its place at the depth in hand; 0 if it ends before that
    const trace_place *places;
    uint32_t depth, number;
} used_stack;

typedef struct {
    stack_use use;
    int reach; // above 0 for a wrapper
} verdict;

static void swap(used_stack *left, used_stack *right) {
    used_stack kept = *left;
    *left = *right;
    *right = kept;
}

// Most stacks have one of a few callers. A three-way quicksort is done with those in one round, unlike qsort.
static void sort_by_caller(used_stack *first, used_stack *end) {
    while (end - first > 1) {
        ptrdiff_t count = end - first;
        uint64_t pivot = first[count < 64 ? count / 2 : g_random_int() % count].caller;
        used_stack *low = first, *high = end;
        for (used_stack *next = first; next < high;) {
            if (next->caller > pivot)
                swap(next, --high);
            else if (next->caller < pivot)
                swap(next++, low++);
            else
                next++;
        }
        sort_by_caller(first, low);
        first = high;
    }
}

static void group_by_caller(used_stack *stacks, size_t count, uint32_t depth) {
    for (used_stack *next = stacks; next < stacks + count; next++) {
        next->caller = 0;
        if (depth < MIN(next->depth, MAX_DEPTH))
            next->caller =
                ((uint64_t)next->places[depth].module << 48 ^ next->places[depth].offset) | 1ULL << 63;
    }
    sort_by_caller(stacks, stacks + count);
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
static verdict judge(call_namer *namer, const stack_use *uses, used_stack *stacks, size_t count,
                     uint32_t depth) {
    if (count == 1)
        return (verdict){uses[stacks->number], 0};
    group_by_caller(stacks, count, depth);
    verdict result = {0};
    evidence found = {0};
    int callers_reach = 0;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        if (stacks[first].caller == 0) {
            add_use(&result.use, uses[stacks[first].number]);
            continue;
        }
        while (end < count && stacks[end].caller == stacks[first].caller)
            end++;
        verdict caller = judge(namer, uses, stacks + first, end - first, depth + 1);
        add_use(&result.use, caller.use);
        weigh_caller(&found, stacks[first].places[depth], caller.use);
        callers_reach = MAX(callers_reach, caller.reach);
    }
    if (depth > 0 && (found.weight >= EVIDENCE_IF_NAMELESS || callers_reach > 1))
        result.reach = judge_place(namer, stacks->places[depth - 1], &found, callers_reach);
    return result;
}

// ---- Stacks that begin inside neap -----------------------------------------------------------------------

enum { PLACES_INSIDE = 8 };

static bool has_name_from(const call *which, const char *start) {
    return which->source.function && g_str_has_prefix(which->source.function, start);
}

// `first` is in src/FOLDER/traced.c, or in the library as one file.
static bool is_neaps_file(const char *file, const call *first) {
    const char *own = first->source.file, *folder = own ? g_strrstr(own, "src/") : NULL;
    if (folder && g_str_has_suffix(own, "/traced.c") &&
        strncmp(file, own, (size_t)(folder - own) + strlen("src/")) == 0)
        return true;
    return (own && strcmp(file, own) == 0) || strstr(file, "include/neap/") ||
           strcmp(base_name(file), "neap.h") == 0 || strcmp(base_name(file), "neap.hpp") == 0;
}

// A call without a file is neap's if one further out is known to be.
static void mark_calls_in(call_namer *namer, trace_stack stack) {
    const call *first = call_namer_name(namer, stack.places[0])->calls;
    if (!has_name_from(first, "neap_report_"))
        return;
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    for (uint32_t i = 0; i < MIN(stack.depth, PLACES_INSIDE); i++) {
        named_place *named = call_namer_name(namer, stack.places[i]);
        for (call *at = named->calls; at < named->calls + named->count; at++) {
            bool is_neaps = has_name_from(at, "neap_") || has_name_from(at, "neap::") ||
                            has_name_from(at, "operator new") ||
                            (at->source.file && is_neaps_file(at->source.file, first));
            if (!is_neaps && at->source.file)
                return;
            g_ptr_array_add(doubtful, at);
            while (is_neaps && doubtful->len > 0) {
                call *inside = g_ptr_array_steal_index(doubtful, doubtful->len - 1);
                inside->role = inside->role == ROLE_CALLER ? ROLE_WRAPPER : inside->role;
            }
        }
    }
}

static void mark_neaps_calls(const trace_survey *survey, call_namer *namer) {
    for (uint32_t i = 0; i < survey->stacks->len && trace_get_info(survey->reader)->reporter_count > 0; i++) {
        trace_stack stack = trace_get_stack(survey->reader, i);
        if (stack.depth > 0 && g_array_index(survey->stacks, stack_use, i).allocs > 0)
            mark_calls_in(namer, stack);
    }
}

void mark_wrappers(const trace_survey *survey, call_namer *namer) {
    mark_neaps_calls(survey, namer);
    const stack_use *uses = (const void *)survey->stacks->data;
    g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof(used_stack));
    for (uint32_t i = 0; i < survey->stacks->len; i++) {
        trace_stack stack = trace_get_stack(survey->reader, i);
        if (uses[i].allocs > 0)
            g_array_append_vals(stacks, &(used_stack){0, stack.places, stack.depth, i}, 1);
    }
    if (stacks->len > 0)
        judge(namer, uses, &g_array_index(stacks, used_stack, 0), stacks->len, 0);
}
