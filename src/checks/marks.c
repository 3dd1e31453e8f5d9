// Tells the marks and leases that are live from those that have ended.
//
// A stack's level is the bytes used at one end. The region's epoch steps on whenever a level falls, and a
// mark carries both, so (epoch, level) orders marks by age. A rewind ends the marks that are younger than its
// own: those of the epochs since, above its level. A list of such endings tells a stale mark even when the
// level has since grown back past it.
#include "checker.h"

#include <string.h>

enum { MOST_ENDINGS = 4096 }; // then the older half is forgotten

typedef struct {
    uint64_t first_epoch, last_epoch, level;
} mark_ending;

static bool mark_has_ended(const neap_region_ *region, neap_rewind mark) {
    const checker_list *list = &region->listener->endings[mark.end];
    const mark_ending *endings = list->items;
    for (size_t i = list->count; i-- > 0 && endings[i].last_epoch >= mark.epoch;)
        if (endings[i].first_epoch <= mark.epoch && endings[i].level < mark.level)
            return true;
    return mark.epoch > region->epoch; // from before a destroy
}

static void add_ending(checker_list *list, mark_ending ending) {
    mark_ending *endings = list->items;
    for (; list->count > 0; list->count--) {
        mark_ending last = endings[list->count - 1];
        bool is_covered = last.first_epoch >= ending.first_epoch && last.level >= ending.level;
        bool adjoins = last.level == ending.level && last.last_epoch + 1 >= ending.first_epoch;
        if (!is_covered && !adjoins)
            break;
        if (!is_covered)
            ending.first_epoch = last.first_epoch;
    }
    if (list->count == MOST_ENDINGS) {
        list->count /= 2;
        memcpy(endings, endings + list->count, list->count * sizeof *endings);
    }
    *(mark_ending *)neap_checker_append(list, sizeof ending) = ending;
}

bool neap_on_rewind(const neap_region_ *region, neap_rewind rewind) {
    neap_checker *checker = region->listener;
    if (!check_is_on(checker, NEAP_CHECK_MARKS))
        return true;
    if (!rewind.is_own) {
        NOTE_MISUSE(checker, NEAP_CHECK_MARKS, NULL, "Rewind the allocator that the mark was taken from.",
                    "rewind to a mark that is not its own");
        return false;
    }
    if (mark_has_ended(region, rewind)) {
        NOTE_MISUSE(checker, NEAP_CHECK_MARKS, NULL,
                    "Marks nest: rewind to inner ones first, and keep none across a reset or a fiber switch.",
                    "rewind to a stale mark at byte %llu, which an earlier rewind or reset ended",
                    (unsigned long long)rewind.level);
        return false;
    }
    if (rewind.level <= rewind.used)
        add_ending(&checker->endings[rewind.end], (mark_ending){rewind.epoch, region->epoch, rewind.level});
    return true;
}

void neap_checker_end_marks(const neap_region_ *region) {
    neap_checker *checker = region->listener;
    for (size_t end = 0; end < 2 && check_is_on(checker, NEAP_CHECK_MARKS); end++)
        add_ending(&checker->endings[end], (mark_ending){0, region->epoch, 0});
    checker->ended_leases += checker->leases.count;
    checker->leases.count = 0;
}

// ---- Leases ----------------------------------------------------------------------------------------------
// A lease's own window must stay closed, so the open one is kept here. The closed one's limit is its number.

typedef struct {
    neap_window_ window;
    bool is_in_use;
} kept_lease;

void neap_on_lease(const neap_region_ *region, neap_window_ *window) {
    neap_checker *checker = region->listener;
    *(kept_lease *)neap_checker_append(&checker->leases, sizeof(kept_lease)) = (kept_lease){*window, false};
    *window = (neap_window_){.limit = (unsigned char *)(checker->ended_leases + checker->leases.count)};
}

static kept_lease *find_lease(const neap_checker *checker, neap_window_ closed) {
    uintptr_t index = (uintptr_t)closed.limit - checker->ended_leases - 1;
    return index < checker->leases.count ? (kept_lease *)checker->leases.items + index : NULL;
}

neap_window_ *neap_ask_lease(const neap_region_ *region, neap_window_ closed) {
    neap_checker *checker = region->listener;
    kept_lease *lease = find_lease(checker, closed);
    if (lease && lease->is_in_use) {
        NOTE_MISUSE(checker, NEAP_CHECK_THREADS, NULL, "Give each thread a lease of its own.",
                    "two threads in one lease at once");
        return NULL;
    }
    // The arena's lock would keep two threads in one lease apart, and so hide them. It is let go for a
    // moment.
    if (lease && check_is_on(checker, NEAP_CHECK_THREADS)) {
        lease->is_in_use = true;
        neap_on_leave(region);
        neap_on_enter(region, ROLE_ANY);
        lease = find_lease(checker, closed);
    }
    if (!lease) {
        NOTE_MISUSE(checker, NEAP_CHECK_MARKS, NULL,
                    "Close every lease before the reset, and take new ones after it.",
                    "request to a lease from before a reset");
        return NULL;
    }
    lease->is_in_use = false;
    return &lease->window;
}
