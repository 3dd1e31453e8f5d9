#include <neap/budgets.h>

#include "../core/lock.h"
#include "../core/name.h"
#include "../core/plan.h"
#include "measures.h"

static const neap_kind budgets_kind = {.name = "budgets", .has_no_blocks = true};

static neap_layout plan_budgets(unsigned capacity) {
    neap_layout plan = plan_empty();
    plan_add(&plan, NEAP_LAYOUT(tree_member), capacity);
    return plan;
}

size_t neap_budgets_bytes(unsigned capacity) {
    return plan_bytes(plan_budgets(capacity));
}

neap_result neap_budgets_init(neap_budgets *budgets, unsigned capacity, const neap_desc *desc) {
    *budgets = (neap_budgets){0};
    if (desc && desc->budgets)
        return neap_bad_argument(desc, "desc.budgets is set, but a tree of budgets is no member of one");
    neap_result result =
        neap_region_init_planned(&budgets->region, &budgets_kind, desc, plan_budgets(capacity));
    budgets->members = (void *)budgets->region.base;
    budgets->capacity = result == NEAP_OK ? capacity : 0;
    return result;
}

void neap_budgets_destroy(neap_budgets *budgets) {
    neap_members_dismiss(budgets);
    neap_region_destroy(&budgets->region);
    *budgets = (neap_budgets){0};
}

static neap_result add_probe(neap_budgets *budgets, neap_probe probe) {
    for (unsigned i = 0; i < budgets->count; i++)
        if (budgets->members[i].probe.stats == probe.stats && budgets->members[i].probe.self == probe.self)
            return NEAP_OK;
    if (budgets->count == budgets->capacity) {
        budgets->left_out++;
        return NEAP_NO_MEMORY;
    }
    tree_member *member = &budgets->members[budgets->count++];
    *member = (tree_member){.probe = probe, .kind = "probe"};
    name_copy(member->name, sizeof member->name, probe.name);
    return NEAP_OK;
}

neap_result neap_budgets_watch(neap_budgets *budgets, neap_probe probe) {
    const char *kind;
    neap_region_ *region = neap_region_of_probe(probe, &kind);
    if (region) {
        const neap_region_ *memory = neap_memory_of(region, kind);
        if (region->group || (region->name[0] == '\0' && !memory->base))
            return NEAP_BAD_ARGUMENT;
        return neap_members_join(region, memory, kind, budgets, memory->parent, false);
    }
    if (!probe.name || !probe.stats || probe.unit != NEAP_BYTES)
        return NEAP_BAD_ARGUMENT;
    neap_lock_acquire(&budgets->lock);
    neap_result result = add_probe(budgets, probe);
    neap_lock_release(&budgets->lock);
    return result;
}

uint64_t neap_budgets_left_out(const neap_budgets *budgets) {
    return budgets->left_out;
}

// ---- Reading ---------------------------------------------------------------------------------------------

// One that was zeroed, or set up again outside the tree, has had no chance to leave.
static bool is_present(const neap_budgets *budgets, const tree_member *member) {
    return !member->region || member->region->budgets == budgets;
}

// A parent's advice has room for its children to follow theirs.
// NOLINTNEXTLINE(misc-no-recursion): as deep as allocators are nested
static neap_budget row_of_member(const neap_budgets *budgets, const tree_member *member) {
    neap_budget row = neap_measure_member(member);
    uint64_t needed = row.peak;
    for (unsigned i = 0; member->region && i < budgets->count; i++) {
        if (budgets->members[i].above != member->region || !is_present(budgets, &budgets->members[i]))
            continue;
        neap_budget child = row_of_member(budgets, &budgets->members[i]);
        if (!child.is_offsets && child.advice > child.budget)
            needed = add_u64(needed, child.advice - child.budget);
    }
    row.advice = max_u64(row.advice, needed);
    return row;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as allocators are nested
static bool walk_below(const neap_budgets *budgets, const neap_region_ *above, unsigned depth,
                       neap_budget_visitor *visit, void *user) {
    for (unsigned i = 0; i < budgets->count; i++) {
        const tree_member *member = &budgets->members[i];
        if (member->above != above || !is_present(budgets, member))
            continue;
        neap_budget row = row_of_member(budgets, member);
        row.depth = depth;
        if (!visit(&row, user) ||
            (member->region && !walk_below(budgets, member->region, depth + 1, visit, user)))
            return false;
    }
    return true;
}

bool neap_budgets_walk(const neap_budgets *budgets, neap_budget_visitor *visit, void *user) {
    return walk_below(budgets, NULL, 0, visit, user);
}

static bool falls_back_on_member(const neap_budgets *budgets, const tree_member *member) {
    neap_region_ *fallback = member->region ? neap_region_of_parent(member->region->overflow.fallback) : NULL;
    return fallback && shown_as(fallback)->budgets == budgets;
}

neap_budget neap_budgets_total(const neap_budgets *budgets) {
    neap_budget total = {.name = "total", .kind = ""};
    for (unsigned i = 0; i < budgets->count; i++) {
        const tree_member *member = &budgets->members[i];
        if (!is_present(budgets, member))
            continue;
        neap_budget row = row_of_member(budgets, member);
        add_misses(&total, &row, !falls_back_on_member(budgets, member));
        if (row.is_offsets)
            row = neap_measure_fixed(neap_memory_of(member->region, member->kind));
        if (!member->above)
            add_amounts(&total, &row);
    }
    return total;
}

// ---- Sizes -----------------------------------------------------------------------------------------------

// `number` / 10^`decimals` of 1024^`unit` bytes.
typedef struct {
    uint64_t number;
    unsigned decimals, unit;
} rounded_size;

// In the lowest unit in which it rounds to less than 1024, with as many decimals as leave it three digits.
static rounded_size round_size(uint64_t bytes) {
    if (bytes < 1024)
        return (rounded_size){bytes, 0, 0};
    rounded_size size = {.decimals = 2, .unit = 1};
    uint64_t in_1024ths = bytes;
    for (; in_1024ths >= 1024 * 1024 - 512; in_1024ths /= 1024)
        size.unit++;
    for (uint64_t scale = 100;; scale /= 10, size.decimals--) {
        size.number = (in_1024ths * scale + 512) / 1024;
        if (size.number < 1000 || size.decimals == 0)
            return size;
    }
}

neap_size_text neap_size_as_text(uint64_t bytes) {
    rounded_size rounded = round_size(bytes);
    neap_size_text size = {{0}};
    char *next = size.text;
    for (uint64_t place = 1000, left = 4; left-- > 0; place /= 10) {
        if (rounded.number >= place || left == 0)
            *next++ = (char)('0' + rounded.number / place % 10);
        if (left == rounded.decimals && rounded.decimals != 0)
            *next++ = '.';
    }
    *next++ = ' ';
    if (rounded.unit != 0) {
        *next++ = " KMGTPE"[rounded.unit];
        *next++ = 'i';
    }
    *next = 'B';
    return size;
}
