#include "members.h"

#include "lock.h"
#include "name.h"

known_parent neap_known_parents[PARENT_KINDS];

neap_region_ *neap_region_of_parent(neap_allocator parent) {
    for (unsigned kind = 0; kind < PARENT_KINDS; kind++)
        if (is_parent_of_kind(parent, (parent_kind)kind))
            return (neap_region_ *)((uintptr_t)parent.self +
                                    (size_t)load_relaxed_u64(&neap_known_parents[kind].region_offset));
    return NULL;
}

static neap_budgets *tree_of_children(const neap_region_ *host) {
    return (neap_budgets *)(uintptr_t)load_relaxed_u64(&host->children_in);
}

// ---- With the lock held ----------------------------------------------------------------------------------

static tree_member *end_of_members(const neap_budgets *budgets) {
    return budgets->count ? budgets->members + budgets->count : budgets->members;
}

static tree_member *member_for(const neap_budgets *budgets, const neap_region_ *region) {
    for (tree_member *member = budgets->members; member != end_of_members(budgets); member++)
        if (region && member->region == region)
            return member;
    return NULL;
}

static bool lies_in(const tree_member *member, const neap_region_ *host) {
    return member->host == host || member->above == host || member->part == host;
}

// Tells a host whether its frees concern the tree, and an arena how far down a rewind may go without a look.
static void update_host(neap_budgets *budgets, neap_region_ *host) {
    if (!host)
        return;
    bool has_children = false;
    size_t reach = 0;
    for (tree_member *member = budgets->members; member != end_of_members(budgets); member++) {
        size_t offset = member->block - (uintptr_t)host->base;
        has_children |= lies_in(member, host);
        reach = lies_in(member, host) && offset < host->size ? max_size(reach, offset + 1) : reach;
    }
    store_relaxed_u64(&host->children_in, has_children ? (uintptr_t)budgets : 0);
    host->child_reach = reach;
    host->rewind_reach = max_size(host->rewind_reach, reach);
}

static void update_hosts_of(neap_budgets *budgets, const tree_member *member) {
    update_host(budgets, member->host);
    update_host(budgets, member->above);
    update_host(budgets, member->part);
}

// Removes those that are marked, and all that is below them.
static void remove_leaving(neap_budgets *budgets) {
    for (tree_member *member = budgets->members; member != end_of_members(budgets);) {
        if (!member->is_leaving) {
            member++;
            continue;
        }
        for (tree_member *other = budgets->members; other != end_of_members(budgets); other++)
            other->is_leaving |= other->above == member->region;
        memmove(member, member + 1, (size_t)(end_of_members(budgets) - member - 1) * sizeof *member);
        budgets->count--;
        member = budgets->members;
    }
}

static bool lies_within(const tree_member *inner, const tree_member *outer, bool may_fill_it) {
    return inner->block - outer->block < outer->size &&
           (inner->size < outer->size || (may_fill_it && inner->size == outer->size));
}

static void place_member(tree_member *member, const neap_region_ *memory) {
    bool is_on_pages = neap_region_is_on_pages(memory); // where checks may move the base about
    member->block = (uintptr_t)(is_on_pages ? memory->block : memory->base);
    member->size = is_on_pages ? memory->block_layout.size : memory->size;
}

static void keep_innermost(tree_member *found, const tree_member *outer, const tree_member *inner,
                           bool may_fill_it) {
    if (lies_within(inner, outer, may_fill_it) && (!found->region || outer->size <= found->size))
        *found = *outer;
}

// The innermost member or arena of a member, for one on a buffer or on a parent that neap does not know.
static neap_region_ *region_around(const neap_budgets *budgets, const tree_member *inner, bool may_fill_it) {
    tree_member found = {0};
    for (tree_member *member = budgets->members; member != end_of_members(budgets); member++) {
        keep_innermost(&found, member, inner, may_fill_it);
        for (tree_member part = *member; part.region && (part.region = part.region->next_part);) {
            place_member(&part, part.region);
            keep_innermost(&found, &part, inner, may_fill_it);
        }
    }
    return found.region;
}

static void adopt_children(neap_budgets *budgets, const tree_member *parent) {
    for (tree_member *member = budgets->members; member != end_of_members(budgets); member++)
        if (shown_as(member->host) == parent->region ||
            (member->above == parent->above && lies_within(member, parent, false)))
            member->above = parent->region;
}

static neap_result add_member(neap_budgets *budgets, tree_member member, bool is_new) {
    tree_member *earlier = member_for(budgets, member.region); // set up again with no destroy
    if (earlier) {
        earlier->is_leaving = true;
        remove_leaving(budgets);
    }
    if (budgets->count == budgets->capacity) {
        budgets->left_out++;
        return NEAP_NO_MEMORY;
    }
    bool has_known_host = member_for(budgets, shown_as(member.host));
    neap_region_ *around = has_known_host ? member.host : region_around(budgets, &member, is_new);
    member.above = shown_as(around);
    member.part = around != member.above ? around : NULL;
    if (!is_new)
        adopt_children(budgets, &member);
    budgets->members[budgets->count++] = member;
    member.region->budgets = budgets;
    update_hosts_of(budgets, &member);
    update_host(budgets, member.region);
    return NEAP_OK;
}

// ---- Calls -----------------------------------------------------------------------------------------------

static bool is_other_tree(const neap_budgets *tree, const neap_budgets *budgets) {
    return tree && tree != budgets;
}

neap_result neap_members_join(neap_region_ *region, const neap_region_ *memory, const char *kind,
                              neap_budgets *named, neap_allocator parent, bool is_new) {
    neap_region_ *host = neap_region_of_parent(parent);
    neap_budgets *inherited = host ? shown_as(host)->budgets : NULL, *budgets = named ? named : inherited;
    if (!budgets)
        return NEAP_OK;
    if (is_other_tree(inherited, budgets) || is_other_tree(region->budgets, budgets) ||
        is_other_tree(tree_of_children(region), budgets) ||
        (host && is_other_tree(tree_of_children(host), budgets)))
        return NEAP_BAD_ARGUMENT;
    if (region->budgets)
        return NEAP_OK;
    tree_member member = {.region = region, .host = host};
    place_member(&member, memory);
    name_copy(member.kind, sizeof member.kind, kind);
    memcpy(member.name, region->name, sizeof member.name);
    neap_lock_acquire(&budgets->lock);
    neap_result result = add_member(budgets, member, is_new);
    neap_lock_release(&budgets->lock);
    return result;
}

void neap_members_add_part(neap_region_ *group, neap_region_ *part) {
    neap_budgets *budgets = group->budgets;
    part->group = group;
    part->next_part = group->next_part;
    if (budgets)
        neap_lock_acquire(&budgets->lock);
    group->next_part = part;
    if (budgets)
        neap_lock_release(&budgets->lock);
}

void neap_members_leave(neap_region_ *region) {
    drop_all_children(region);
    neap_budgets *budgets = region->budgets;
    if (!budgets)
        return;
    neap_lock_acquire(&budgets->lock);
    tree_member *member = member_for(budgets, region);
    if (member) {
        tree_member left = *member;
        member->is_leaving = true;
        remove_leaving(budgets);
        update_hosts_of(budgets, &left);
    }
    neap_lock_release(&budgets->lock);
}

void neap_members_note_move(const neap_region_ *region, const neap_region_ *memory) {
    neap_budgets *budgets = region->budgets;
    if (!budgets)
        return;
    neap_lock_acquire(&budgets->lock);
    tree_member *member = member_for(budgets, region);
    if (member) {
        place_member(member, memory);
        update_hosts_of(budgets, member);
    }
    neap_lock_release(&budgets->lock);
}

void neap_members_drop(neap_region_ *host, uintptr_t from, size_t size) {
    neap_budgets *budgets = tree_of_children(host);
    if (!budgets) // another thread has just destroyed the last
        return;
    neap_lock_acquire(&budgets->lock);
    for (tree_member *member = budgets->members; member != end_of_members(budgets); member++)
        member->is_leaving = lies_in(member, host) && member->block - from < size;
    remove_leaving(budgets);
    update_host(budgets, host);
    neap_lock_release(&budgets->lock);
}

static void forget_tree(neap_region_ *region, const neap_budgets *budgets) {
    if (region && tree_of_children(region) == budgets) {
        store_relaxed_u64(&region->children_in, 0);
        region->child_reach = 0;
    }
}

void neap_members_dismiss(neap_budgets *budgets) {
    for (tree_member *member = budgets->members; member != end_of_members(budgets); member++) {
        if (member->region && member->region->budgets == budgets)
            member->region->budgets = NULL;
        forget_tree(member->region, budgets);
        forget_tree(member->host, budgets);
        forget_tree(member->part, budgets);
    }
}
