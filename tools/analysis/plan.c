#include "analysis/plan.h"

#include "analysis/reported.h"
#include "analysis/stack_meter.h"
#include "analysis/words.h"

// `indices` has the place in `calls`, plus 1, of each pair of a user's line and the library function that it
// calls.
static void add_library_call(GArray *calls, GHashTable *indices, plan_entry next) {
    char *key = g_strconcat(next.own.at ? site_label(next.own.at, false) : "", "\n",
                            next.own.at ? library_name(next.own.library) : next.own.library->module, NULL);
    unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(indices, key));
    if (index == 0) {
        g_array_append_val(calls, next);
        g_hash_table_insert(indices, key, GUINT_TO_POINTER(calls->len));
        return;
    }
    g_free(key);
    plan_entry *kept = &g_array_index(calls, plan_entry, index - 1);
    kept->allocs += next.allocs;
    if (next.site->rank < kept->site->rank)
        kept->site = next.site;
}

static GArray *list_entries(const profile *run) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(plan_entry));
    own_call *in_library = g_new0(own_call, run->sites->len);
    for (unsigned i = 0; i < run->ranked->len; i++) {
        const site *next = g_ptr_array_index(run->ranked, i);
        if (next->figures.allocs == 0 || next->is_driver)
            continue;
        plan_entry entry = {next, own_call_of(run, next->stacks[0]), next->figures.allocs, false};
        if (entry.own.library)
            in_library[next - profile_site(run, 0)] = entry.own;
        else
            g_array_append_val(entries, entry);
    }
    g_autoptr(GHashTable) indices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < run->by_stack->count; i++) {
        site_stack stack = run->by_stack->stacks[i];
        if (stack.allocs == 0 || !in_library[stack.site].library)
            continue;
        own_call own = own_call_of(run, stack);
        add_library_call(entries, indices,
                         (plan_entry){profile_site(run, stack.site),
                                      own.library ? own : in_library[stack.site], stack.allocs, false});
    }
    g_free(in_library);
    return entries;
}

static int busier(const void *a, const void *b) {
    return compare_numbers(((const plan_entry *)b)->allocs, ((const plan_entry *)a)->allocs);
}

// Left out are the sites with a caveat, such as another thread, and those whose one large frame would set the
// size.
static bool may_share_arena(const profile *run, const site_figures *seen, const advice *given) {
    bool has_spike =
        seen->peak_frame_bytes > 1 << 20 && (double)seen->peak_frame_bytes > 10 * per_frame(run, seen->bytes);
    return given->kind == ADVICE_FRAME_ARENA && given->in_flight == 1 && given->exception_count == 0 &&
           !has_spike;
}

// A call into a library is taken to have its bursts as the busiest site behind it has.
static void add_entry(program_plan *plan, plan_entry entry, const advice *given) {
    if (given->burst.allocs > 0) {
        plan_entry burst = entry;
        burst.allocs = MIN(entry.allocs, given->burst.most);
        g_array_append_val(plan->bursts, burst);
        uint64_t all = entry.site->figures.allocs;
        entry.allocs = (uint64_t)((double)entry.allocs * (double)(all - given->burst.allocs) / (double)all);
    }
    if (given->kind != ADVICE_BURST)
        g_array_append_val(plan->steady, entry);
}

program_plan *plan_new(const profile *run) {
    program_plan *plan = g_new0(program_plan, 1);
    plan->steady = g_array_new(FALSE, FALSE, sizeof(plan_entry));
    plan->bursts = g_array_new(FALSE, FALSE, sizeof(plan_entry));
    advice *arena = &plan->arena;
    uint64_t arena_bytes = 0; // each site's busiest frame, as if they all came together
    g_autoptr(GArray) entries = list_entries(run);
    for (unsigned i = 0; i < entries->len; i++) {
        plan_entry next = g_array_index(entries, plan_entry, i);
        advice given = advise_on_call(run, next.site, next.own);
        plan->advised += saves_allocations(&given);
        plan->growing += given.kind == ADVICE_GROWTH;
        plan->saved_allocs += given.saved_allocs;
        next.shares_arena = may_share_arena(run, &next.site->figures, &given);
        add_entry(plan, next, &given);
        if (!next.shares_arena)
            continue;
        plan->arena_sites++;
        arena_bytes += next.site->figures.peak_frame_bytes;
        arena->saved_allocs += given.saved_allocs;
        arena->saved_ns += given.saved_ns;
        arena->is_reset_late |= given.is_reset_late;
    }
    g_array_sort(plan->steady, busier);
    g_array_sort(plan->bursts, busier);
    arena->kind = ADVICE_FRAME_ARENA;
    arena->in_flight = 1;
    arena->size = with_room(arena_bytes);
    bool is_timed = profile_has_allocator_time(run);
    g_snprintf(arena->evidence, sizeof arena->evidence,
               "One frame arena of %s serves %s, and saves %s allocations%s%s a frame", AS_BYTES(arena->size),
               AS_COUNT_OF(plan->arena_sites, "site"), AS_RATE(arena->saved_allocs), is_timed ? " and " : "",
               is_timed ? AS_TIME(arena->saved_ns) : "");
    return plan;
}

void plan_free(program_plan *plan) {
    g_array_unref(plan->steady);
    g_array_unref(plan->bursts);
    g_free(plan);
}
