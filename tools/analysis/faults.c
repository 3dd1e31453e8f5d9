#include "analysis/faults.h"

#include "analysis/attribute.h"
#include "analysis/listener.h"

const char faults_have_no_places[] =
    "This trace does not say where they happen. `neap record` adds that where the system lets it.";

typedef struct {
    playback *now;
    fault_places *result;
    GHashTable *by_stacks; // from the bytes of a kind and two stacks to their place
    GHashTable *by_label;
    GHashTable *open_frame; // from a place to its struct fault_share
} meter;

// ---- Places ----

// Without lines, the instructions of one function are one place. So is the nameless code of a driver or a
// JIT.
static const char *toucher_label(const site *toucher) {
    const call *at = &toucher->at;
    bool has_use_for_offset = !at->source.function && !toucher->is_driver && is_file_path(at->module);
    if (at->source.file || has_use_for_offset)
        return site_label(at, toucher->is_driver);
    const char *function = at->source.function;
    g_autofree char *label =
        g_strconcat(function ? function : "", function ? "  " : "", base_name(at->module),
                    toucher->is_driver ? "  (graphics driver)" : "", NULL);
    return g_intern_string(label);
}

static const char *owner_label(const profile *run, const site *owner) {
    const char *caller = profile_named_caller(run, owner);
    g_autofree char *label =
        g_strconcat(site_label(&owner->at, owner->is_driver), caller ? "  under " : NULL, caller, NULL);
    return g_intern_string(label);
}

// Fills in all but the figures.
static void describe(const meter *m, fault_place *place, uint32_t stack, uint32_t block_stack) {
    const profile *run = m->now->run;
    site toucher = site_of_stack(&run->survey, run->namer, stack);
    site owner = site_of_stack(&run->survey, run->namer, block_stack);
    g_autoptr(GString) label = g_string_new(NULL);
    if (place->kind == FAULT_IN_SYSTEM_CALL)
        g_string_append(label, "inside system calls, such as a read into fresh memory");
    else if (place->kind == FAULT_LOST)
        g_string_append(label, "not known: they came faster than the recorder could read them");
    else if (place->kind == FAULT_IN_ALLOCATOR && stack == 0)
        g_string_append(label, "inside the allocator, as it frees blocks");
    else if (place->kind == FAULT_IN_ALLOCATOR)
        g_string_printf(label, "inside the allocator, for %s", owner_label(run, &owner));
    else if (block_stack)
        g_string_printf(label, "%s, in blocks from %s", toucher_label(&toucher), owner_label(run, &owner));
    else
        g_string_printf(label, "%s, outside the heap's blocks", toucher_label(&toucher));

    place->label = g_intern_string(label->str);
    place->at = stack ? toucher.at : (call){0};
    place->block = block_stack ? owner.at : (call){0};
    bool has_site = block_stack && block_stack < run->survey.stacks->len &&
                    g_array_index(run->survey.stacks, stack_use, block_stack).allocs > 0;
    place->site = has_site ? m->now->stacks[block_stack].site : NO_BLOCK_SITE;
}

static fault_place *place_of(const meter *m, fault_kind kind, uint32_t stack, uint32_t block_stack) {
    const uint32_t numbers[] = {kind, stack, block_stack};
    g_autoptr(GBytes) key = g_bytes_new(numbers, sizeof numbers);
    fault_place *place = g_hash_table_lookup(m->by_stacks, key);
    if (place)
        return place;
    fault_place described = {.kind = kind};
    describe(m, &described, stack, block_stack);
    place = g_hash_table_lookup(m->by_label, described.label);
    if (!place) {
        place = g_memdup2(&described, sizeof described);
        g_ptr_array_add(m->result->ranked, place);
        g_hash_table_insert(m->by_label, (void *)place->label, place);
    }
    g_hash_table_insert(m->by_stacks, g_steal_pointer(&key), place);
    return place;
}

// ---- Frames ----

static void add_faults(const meter *m, fault_place *place, uint64_t count) {
    struct fault_share *share = g_hash_table_lookup(m->open_frame, place);
    if (!share) {
        share = g_new0(struct fault_share, 1);
        share->place = place;
        g_hash_table_insert(m->open_frame, place, share);
        place->frames++;
    }
    share->count += count;
    place->count += count;
}

static bool is_ahead(struct fault_share left, struct fault_share right) {
    if (left.count != right.count)
        return left.count > right.count;
    return left.place && right.place && g_strcmp0(left.place->label, right.place->label) < 0;
}

static gboolean offer_share(void *place, void *offered, void *frame) {
    (void)place;
    struct fault_share share = *(struct fault_share *)offered, *top = ((frame_faults *)frame)->top;
    for (int i = 0; i < FRAME_FAULT_PLACES; i++)
        if (is_ahead(share, top[i])) {
            struct fault_share displaced = top[i];
            top[i] = share;
            share = displaced;
        }
    return TRUE;
}

static void count_frame(const meter *m, const trace_frame *ended) {
    uint32_t stack_count = trace_get_info(m->now->run->survey.reader)->stack_count;
    uint64_t rest = ended->page_faults;
    for (uint32_t i = 0; i < ended->fault_count; i++) {
        trace_faults faults = ended->faults[i];
        if (faults.count == 0 || MAX(faults.stack, faults.block_stack) >= stack_count) // the file has changed
            continue;
        rest -= MIN(rest, faults.count);
        if (faults.kind == TRACE_FAULT_TOUCH)
            add_faults(m, place_of(m, FAULT_BY_TOUCH, faults.stack, faults.block_stack), faults.count);
        else if (faults.kind == TRACE_FAULT_IN_HEAP)
            add_faults(m, place_of(m, FAULT_IN_ALLOCATOR, faults.stack, faults.stack), faults.count);
        else
            add_faults(m, place_of(m, FAULT_LOST, 0, 0), faults.count);
    }
    if (rest > 0)
        add_faults(m, place_of(m, FAULT_IN_SYSTEM_CALL, 0, 0), rest);
}

static void on_frame(void *self, const trace_frame *ended) {
    const meter *m = self;
    if (m->now->is_judged)
        count_frame(m, ended);
    frame_faults frame = {0};
    g_hash_table_foreach_remove(m->open_frame, offer_share, &frame);
    g_array_append_val(m->result->frames, frame);
}

static void *begin(playback *now) {
    if (!trace_get_info(now->run->survey.reader)->has_kernel_events)
        return NULL;
    fault_places *result = now->run->faults = g_new(fault_places, 1);
    *result = (fault_places){g_ptr_array_new_with_free_func(g_free),
                             g_array_new(FALSE, FALSE, sizeof(frame_faults))};
    meter *m = g_new(meter, 1);
    *m = (meter){now, result,
                 g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
                 g_hash_table_new(NULL, NULL), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return m;
}

static int more_faults(const void *a, const void *b) {
    return compare_numbers((*(fault_place *const *)b)->count, (*(fault_place *const *)a)->count);
}

static void end(void *self) {
    meter *m = self;
    GPtrArray *ranked = m->result->ranked;
    g_ptr_array_sort(ranked, more_faults);
    for (uint32_t i = 0; i < ranked->len; i++)
        ((fault_place *)g_ptr_array_index(ranked, i))->rank = i;
    g_hash_table_unref(m->by_stacks);
    g_hash_table_unref(m->by_label);
    g_hash_table_unref(m->open_frame);
    g_free(m);
}

const listener fault_listener = {.begin = begin, .frame = on_frame, .end = end};

void fault_places_free(fault_places *faults) {
    if (!faults)
        return;
    g_ptr_array_unref(faults->ranked);
    g_array_unref(faults->frames);
    g_free(faults);
}
