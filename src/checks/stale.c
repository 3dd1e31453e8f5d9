// Catches stale pointers. The region's addresses are reserved ALIAS_COUNT times over, and each reset moves
// its pages to the next alias. Only that one is backed, so a pointer into any other faults, and its alias
// tells its frame.
//
// A process may hold several copies of neap, and a copy may be unloaded while its allocators live on. So a
// list of watched checkers lies on a page that is never freed, each checker knows its list, and a copy judges
// faults by every list that it has met.
#include "checker.h"

#include "../core/atomic.h"
#include "../os/os.h"
#include <stdio.h>

struct watch_list {
    uint32_t lock;
    uint32_t has_remapped; ///< until then no pointer is stale
    neap_checker *first;
};

static struct {
    uint32_t lock;
    checker_list lists;                    // of pointers; new checkers join the first
    alignas(8) uint64_t catches_faults_of; // the address of the list last met, or 0 while it catches none
} this_copy;

static struct watch_list **known_lists(void) {
    return this_copy.lists.items;
}

size_t neap_ask_aliases(const neap_region_ *region) {
    return check_is_on(region->listener, NEAP_CHECK_STALE) ? ALIAS_COUNT : 1;
}

// ---- Faults ----------------------------------------------------------------------------------------------

// The checker that has left an alias with this address in it, or NULL.
static const neap_checker *find_left_alias(struct watch_list *list, const void *address, size_t *alias) {
    neap_checker_lock(&list->lock);
    const neap_checker *checker = list->first;
    for (; checker; checker = checker->aliases.next) {
        *alias = ((uintptr_t)address - (uintptr_t)checker->aliases.first) / checker->aliases.stride;
        if (*alias < ALIAS_COUNT && checker->aliases.was_left[*alias])
            break;
    }
    store_release_u32(&list->lock, 0);
    return checker;
}

// Returns only if the fault is not from a stale pointer.
static void judge_fault(const void *address, os_access access) {
    static const char *const verbs[] = {
        [OS_READ] = "read of", [OS_WRITE] = "write to", [OS_ACCESS] = "use of"};
    const neap_checker *checker = NULL;
    size_t alias = 0;
    neap_checker_lock(&this_copy.lock);
    for (size_t i = 0; i < this_copy.lists.count && !checker; i++)
        checker = find_left_alias(known_lists()[i], address, &alias);
    store_release_u32(&this_copy.lock, 0);
    if (!checker)
        return;

    unsigned long long born = checker->aliases.frames[alias], now = load_relaxed_u64(&checker->aliases.now);
    char way_out[MESSAGE_SIZE / 3];
    (void)snprintf(way_out, sizeof way_out,
                   "Blocks that outlive their frame belong in a pool, or in frames with in_flight = %llu.",
                   now > born ? now - born + 1 : 2);
    checker_note note = {0};
    neap_checker_note(checker, &note, NEAP_CHECK_STALE, address, way_out,
                      "%s a block from frame %llu in frame %llu", verbs[access], born, now);
    neap_checker_deliver(checker, &note);
}

static void remember_list(struct watch_list *list) {
    for (size_t i = 0; i < this_copy.lists.count; i++)
        if (known_lists()[i] == list)
            return;
    *(struct watch_list **)neap_checker_append(&this_copy.lists, sizeof(struct watch_list *)) = list;
}

// `again` because the program may have installed a handler of its own since the last time.
static void catch_faults_of(struct watch_list *list, bool again) {
    neap_checker_lock(&this_copy.lock);
    remember_list(list);
    if (again || load_relaxed_u64(&this_copy.catches_faults_of) == 0)
        neap_os_catch_faults(judge_fault);
    store_relaxed_u64(&this_copy.catches_faults_of, (uintptr_t)list);
    store_release_u32(&this_copy.lock, 0);
}

void neap_checker_meet(const neap_checker *checker) {
    struct watch_list *list = checker->aliases.list;
    if (list && load_relaxed_u64(&this_copy.catches_faults_of) != (uintptr_t)list &&
        load_relaxed_u32(&list->has_remapped))
        catch_faults_of(list, false);
}

// ---- The lists -------------------------------------------------------------------------------------------

void neap_checker_watch(const neap_region_ *region) {
    neap_checker *checker = region->listener;
    checker_aliases *aliases = &checker->aliases;
    if (!check_is_on(checker, NEAP_CHECK_STALE))
        return;
    aliases->stride = round_up(region->size, region->block_layout.align);
    if (region->block_layout.size / ALIAS_COUNT < aliases->stride) {
        checker_note note = {0};
        neap_checker_note(checker, &note, NEAP_CHECK_STALE, NULL,
                          "That takes 65 times its largest size. The other checks stay on.",
                          "too little address space to check for stale pointers");
        neap_os_print_error(note.message);
        return;
    }
    aliases->first = region->base;
    neap_checker_lock(&this_copy.lock);
    if (this_copy.lists.count == 0)
        remember_list(neap_checker_alloc(sizeof(struct watch_list)));
    struct watch_list *list = aliases->list = known_lists()[0];
    neap_checker_lock(&list->lock);
    aliases->next = list->first;
    aliases->link = &list->first;
    if (list->first)
        list->first->aliases.link = &aliases->next;
    list->first = checker;
    store_release_u32(&list->lock, 0);
    store_release_u32(&this_copy.lock, 0);
}

static bool is_any_checker_watched(void) {
    bool is_any = false;
    for (size_t i = 0; i < this_copy.lists.count && !is_any; i++) {
        neap_checker_lock(&known_lists()[i]->lock);
        is_any = known_lists()[i]->first != NULL;
        store_release_u32(&known_lists()[i]->lock, 0);
    }
    return is_any;
}

void neap_checker_unwatch(neap_checker *checker) {
    checker_aliases *aliases = &checker->aliases;
    if (!aliases->list)
        return;
    neap_checker_lock(&this_copy.lock);
    neap_checker_lock(&aliases->list->lock);
    *aliases->link = aliases->next;
    if (aliases->next)
        aliases->next->aliases.link = aliases->link;
    if (!aliases->list->first)
        store_relaxed_u32(&aliases->list->has_remapped, false);
    store_release_u32(&aliases->list->lock, 0);
    if (!is_any_checker_watched()) {
        neap_os_release_faults();
        store_relaxed_u64(&this_copy.catches_faults_of, 0);
    }
    store_release_u32(&this_copy.lock, 0);
}

// ---- Resets ----------------------------------------------------------------------------------------------

static bool move_to_next_alias(neap_region_ *region) {
    checker_aliases *aliases = &region->listener->aliases;
    unsigned next = (aliases->current + 1) % ALIAS_COUNT;
    unsigned char *base = aliases->first + next * aliases->stride;
    size_t size = round_up(region->committed, neap_os_page_size(region->flags));
    neap_checker_inspect(region);
    neap_bytes_expose_all(region); // or ASan would speak first, and know less
    if (size != 0 && !neap_os_move(region->base, base, size, region->flags))
        return false;
    store_relaxed_u32(&aliases->list->has_remapped, true);
    catch_faults_of(aliases->list, true);
    aliases->was_left[aliases->current] = true;
    aliases->was_left[next] = false;
    aliases->current = next;
    aliases->has_granted = false;
    region->base = base;
    neap_bytes_hide_unused(region, 0, region->committed);
    return true;
}

bool neap_checker_remap(neap_region_ *region) {
    checker_aliases *aliases = &region->listener->aliases;
    uint64_t frame = aliases->frames[aliases->current] + 1;
    bool has_moved = aliases->list && aliases->has_granted && move_to_next_alias(region);
    neap_on_frame(region, frame, true);
    return has_moved;
}

void neap_on_frame(const neap_region_ *region, uint64_t frame, bool is_own) {
    checker_aliases *aliases = &region->listener->aliases;
    if (is_own)
        aliases->frames[aliases->current] = frame;
    store_relaxed_u64(&aliases->now, frame);
}
