#include "matcher.h"

#include "../../src/trace/pattern.h"
#include "format.h"
#include "number_map.h"

#include <string.h>

#define WAS_FREED UINT32_MAX
#define HOLDS_OTHERS UINT32_MAX

typedef struct {
    uint64_t address, size;
    uint64_t serial; // from 1; 0 in a free slot
    uint32_t number; // in events, or HOLDS_OTHERS. In a free slot, the next free one
    uint32_t reporter;
    bool is_offset;
} matched_block;

// Slots are counted from 1.
typedef struct {
    number_map slots; // by one more than the address, or WAS_FREED; set up at the first report
    GTree *in_order;  // the live ones, from the first free of a range on
} reporter_blocks;

struct block_matcher {
    trace_info *info;
    GArray *events;
    const trace_choice *choice;
    GHashTable *indices;
    GArray *reporters, *live; // of trace_reporter and reporter_blocks
    GArray *blocks;           // of matched_block
    uint32_t first_free, chosen_count;
    uint64_t serial;
    GTree *leaves; // while learning: the live blocks in which none has been found, by address
    block_numbers numbers;
};

static int compare_addresses(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void *as_key(uint64_t number) {
    return (void *)(uintptr_t)number;
}

static matched_block *block_in(const block_matcher *matcher, uint32_t slot) {
    return &g_array_index(matcher->blocks, matched_block, slot);
}

static uint32_t slot_of(GTreeNode *node) {
    return GPOINTER_TO_UINT(g_tree_node_value(node));
}

// The last node at or before the address; NULL if there is none.
static GTreeNode *node_up_to(GTree *tree, uint64_t address) {
    GTreeNode *after = g_tree_upper_bound(tree, as_key(address));
    return after ? g_tree_node_previous(after) : g_tree_node_last(tree);
}

static uint64_t last_byte_of(uint64_t address, uint64_t size) {
    return size == 0 ? address : address + MIN(size - 1, UINT64_MAX - address);
}

// ---- Blocks inside blocks --------------------------------------------------------------------------------
// A block that holds others leaves the tree, so those in it never overlap, and one look-up tells.

static void look_for_holder(block_matcher *matcher, uint32_t slot) {
    const matched_block *inner = block_in(matcher, slot);
    if (!matcher->leaves || inner->is_offset)
        return;
    GTreeNode *before = node_up_to(matcher->leaves, inner->address);
    const matched_block *outer = before ? block_in(matcher, slot_of(before)) : NULL;
    if (outer && outer->reporter != inner->reporter && outer->size > 0 &&
        last_byte_of(inner->address, inner->size) <= last_byte_of(outer->address, outer->size)) {
        g_hash_table_add(matcher->choice->holders, as_key(outer->serial));
        g_tree_remove(matcher->leaves, as_key(outer->address));
    }
    g_tree_insert(matcher->leaves, as_key(inner->address), GUINT_TO_POINTER(slot));
}

static void begin_leaves(block_matcher *matcher) {
    matcher->leaves = g_tree_new(compare_addresses);
    for (uint32_t slot = 1; slot < matcher->blocks->len; slot++)
        if (block_in(matcher, slot)->serial != 0)
            look_for_holder(matcher, slot);
}

// ---- One block -------------------------------------------------------------------------------------------

static reporter_blocks *live_of(const block_matcher *matcher, uint32_t reporter) {
    return &g_array_index(matcher->live, reporter_blocks, reporter);
}

static void emit(block_matcher *matcher, trace_event call, trace_event_kind kind,
                 const matched_block *block) {
    if (block->number == HOLDS_OTHERS)
        return;
    call.kind = kind;
    call.block = block->number;
    call.size = kind == TRACE_FREE ? 0 : block->size;
    call.stack = kind == TRACE_FREE ? 0 : call.stack;
    g_array_append_val(matcher->events, call);
}

static void list_block(block_matcher *matcher, uint32_t slot) {
    const matched_block *block = block_in(matcher, slot);
    reporter_blocks *live = live_of(matcher, block->reporter);
    number_map_set(&live->slots, block->address + 1, slot);
    if (live->in_order)
        g_tree_insert(live->in_order, as_key(block->address), GUINT_TO_POINTER(slot));
    look_for_holder(matcher, slot);
}

static void unlist_block(block_matcher *matcher, uint32_t slot) {
    const matched_block *block = block_in(matcher, slot);
    reporter_blocks *live = live_of(matcher, block->reporter);
    number_map_find(&live->slots, block->address + 1)->number = WAS_FREED;
    if (live->in_order)
        g_tree_remove(live->in_order, as_key(block->address));
    if (matcher->leaves && GPOINTER_TO_UINT(g_tree_lookup(matcher->leaves, as_key(block->address))) == slot)
        g_tree_remove(matcher->leaves, as_key(block->address));
}

static void free_block(block_matcher *matcher, uint32_t slot, trace_event call) {
    matched_block *block = block_in(matcher, slot);
    unlist_block(matcher, slot);
    emit(matcher, call, TRACE_FREE, block);
    if (block->number != HOLDS_OTHERS)
        block_release(&matcher->numbers, block->number);
    *block = (matched_block){.number = matcher->first_free};
    matcher->first_free = slot;
}

// The slot of the live block there. If there is none, 0 after counting the mistake.
static uint32_t slot_to_free(block_matcher *matcher, uint32_t reporter, uint64_t address) {
    uint32_t slot = number_map_find(&live_of(matcher, reporter)->slots, address + 1)->number;
    matcher->info->unmatched_frees += slot == 0;
    matcher->info->double_frees += slot == WAS_FREED;
    return slot == WAS_FREED ? 0 : slot;
}

// An empty block may share its address with the next.
static void vacate(block_matcher *matcher, uint32_t reporter, uint64_t address, trace_event call) {
    uint32_t slot = number_map_find(&live_of(matcher, reporter)->slots, address + 1)->number;
    if (slot == 0 || slot == WAS_FREED)
        return;
    matcher->info->missing_frees += block_in(matcher, slot)->size > 0;
    free_block(matcher, slot, call);
}

static void add_block(block_matcher *matcher, uint32_t reporter, const neap_report *report,
                      trace_event call) {
    vacate(matcher, reporter, report->block, call);
    uint32_t slot = matcher->first_free;
    if (slot != 0)
        matcher->first_free = block_in(matcher, slot)->number;
    else
        slot = g_array_set_size(matcher->blocks, matcher->blocks->len + 1)->len - 1;
    uint64_t serial = ++matcher->serial;
    bool holds_others = matcher->choice && g_hash_table_contains(matcher->choice->holders, as_key(serial));
    *block_in(matcher, slot) =
        (matched_block){.address = report->block,
                        .size = report->size,
                        .serial = serial,
                        .number = holds_others ? HOLDS_OTHERS : block_take(&matcher->numbers),
                        .reporter = reporter,
                        .is_offset = report->is_offset};
    list_block(matcher, slot);
    emit(matcher, call, TRACE_ALLOC, block_in(matcher, slot));
}

static void resize_block(block_matcher *matcher, uint32_t reporter, const neap_report *report,
                         trace_event call) {
    uint32_t slot = slot_to_free(matcher, reporter, report->old);
    bool is_call = report->size != REPORT_SAME_SIZE;
    if (slot == 0) {
        if (is_call)
            add_block(matcher, reporter, report, call);
        return;
    }
    unlist_block(matcher, slot);
    vacate(matcher, reporter, report->block, call);
    matched_block *block = block_in(matcher, slot);
    block->address = report->block;
    block->size = is_call ? report->size : block->size;
    list_block(matcher, slot);
    if (is_call)
        emit(matcher, call, TRACE_RESIZE, block);
}

// ---- Ranges ----------------------------------------------------------------------------------------------

static GTree *blocks_in_order(block_matcher *matcher, uint32_t reporter) {
    reporter_blocks *live = live_of(matcher, reporter);
    if (live->in_order)
        return live->in_order;
    live->in_order = g_tree_new(compare_addresses);
    for (const number_slot *each = live->slots.slots; each <= live->slots.slots + live->slots.mask; each++)
        if (each->key != 0 && each->number != WAS_FREED)
            g_tree_insert(live->in_order, as_key(each->key - 1), GUINT_TO_POINTER(each->number));
    return live->in_order;
}

// From the top down, as a stack frees. Only the topmost block can reach past the range.
static void free_range(block_matcher *matcher, uint32_t reporter, const neap_report *report,
                       trace_event call) {
    if (report->size == 0)
        return;
    GTree *tree = blocks_in_order(matcher, reporter);
    uint64_t first = report->block,
             last = report->size == UINT64_MAX ? UINT64_MAX : last_byte_of(first, report->size);
    uint64_t top = last;
    bool has_passed_one = false;
    for (GTreeNode *node; (node = node_up_to(tree, top));) {
        const matched_block *block = block_in(matcher, slot_of(node));
        uint64_t end = last_byte_of(block->address, block->size);
        if (end < first || (end > last && (has_passed_one || block->address == 0)))
            return;
        if (end <= last) {
            free_block(matcher, slot_of(node), call);
        } else {
            has_passed_one = true;
            top = block->address - 1;
        }
    }
}

// ---- The matcher -----------------------------------------------------------------------------------------

void matcher_take(block_matcher *matcher, uint32_t reporter, const neap_report *report, trace_event call) {
    trace_reporter *who = &g_array_index(matcher->reporters, trace_reporter, reporter);
    who->allocs += takes_stack(report) && report->size != REPORT_SAME_SIZE;
    // These would make a key of 0.
    if (!who->is_chosen || report->block == UINT64_MAX || report->old == UINT64_MAX)
        return;
    if (!live_of(matcher, reporter)->slots.slots)
        number_map_init(&live_of(matcher, reporter)->slots);
    uint32_t slot;
    if (report->kind == REPORT_ALLOC)
        add_block(matcher, reporter, report, call);
    else if (report->kind == REPORT_RESIZE)
        resize_block(matcher, reporter, report, call);
    else if (report->kind == REPORT_FREE_RANGE)
        free_range(matcher, reporter, report, call);
    else if ((slot = slot_to_free(matcher, reporter, report->block)) != 0)
        free_block(matcher, slot, call);
}

bool matcher_has(const block_matcher *matcher, uint32_t reporter, uint64_t address) {
    const number_map *slots = &live_of(matcher, reporter)->slots;
    uint32_t slot = slots->slots ? number_map_find(slots, address + 1)->number : 0;
    return slot != 0 && slot != WAS_FREED;
}

// The general heap stands alone: `neap record` does not write its addresses, so nothing could tell which
// blocks lie in it.
static bool is_chosen(const block_matcher *matcher, const char *name) {
    const trace_choice *choice = matcher->choice;
    if (strcmp(name, GENERAL_HEAP) == 0)
        return !choice && matcher->info->system;
    return choice && (strcmp(choice->pattern, name) == 0 ||
                      (!choice->is_name && pattern_has_name(choice->pattern, name)));
}

uint32_t matcher_name(block_matcher *matcher, const char *name) {
    void *index;
    if (g_hash_table_lookup_extended(matcher->indices, name, NULL, &index))
        return GPOINTER_TO_UINT(index);
    trace_reporter added = {.name = name, .is_chosen = is_chosen(matcher, name)};
    g_hash_table_insert(matcher->indices, (void *)name, GUINT_TO_POINTER(matcher->reporters->len));
    matcher->info->reporter_count = g_array_append_val(matcher->reporters, added)->len;
    matcher->info->reporters = &g_array_index(matcher->reporters, trace_reporter, 0);
    g_array_set_size(matcher->live, matcher->reporters->len);
    if (added.is_chosen && ++matcher->chosen_count == 2 && matcher->choice->is_learning)
        begin_leaves(matcher);
    return matcher->reporters->len - 1;
}

void matcher_choose(block_matcher *matcher, const trace_choice *choice) {
    matcher->choice = choice;
}

static void clear_reporter_blocks(void *element) {
    reporter_blocks *live = element;
    number_map_destroy(&live->slots);
    g_clear_pointer(&live->in_order, g_tree_unref);
}

block_matcher *matcher_new(trace_info *info, GArray *events) {
    block_matcher *matcher = g_new0(block_matcher, 1);
    matcher->info = info;
    matcher->events = events;
    matcher->indices = g_hash_table_new(NULL, NULL);
    matcher->reporters = g_array_new(FALSE, FALSE, sizeof(trace_reporter));
    matcher->live = g_array_new(FALSE, TRUE, sizeof(reporter_blocks));
    g_array_set_clear_func(matcher->live, clear_reporter_blocks);
    matcher->blocks = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(matched_block)), 1);
    return matcher;
}

void matcher_free(block_matcher *matcher) {
    g_hash_table_unref(matcher->indices);
    g_array_unref(matcher->reporters);
    g_array_unref(matcher->live);
    g_array_unref(matcher->blocks);
    g_clear_pointer(&matcher->leaves, g_tree_unref);
    g_free(matcher->numbers.blocks);
    g_free(matcher);
}
