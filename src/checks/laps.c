// Catches stale pointers. The region is reserved LAP_COUNT times over, and each reset moves its pages on to
// the next lap. Only that lap is backed, so a pointer into any other faults, and its lap tells its frame.
#include "checker.h"

#include "../core/atomic.h"
#include "../os/os.h"
#include <stdio.h>

static neap_checker *watched_checkers;
static uint32_t watched_lock;

size_t neap_check_lap_count(const neap_checker *checker) {
    return neap_check_is_on(checker, NEAP_CHECK_STALE) ? LAP_COUNT : 1;
}

static void describe_stale_access(const neap_checker *checker, checker_note *note, uint64_t born,
                                  os_access access) {
    static const char *const verbs[] = {
        [OS_READ] = "read of", [OS_WRITE] = "write to", [OS_ACCESS] = "use of"};
    unsigned long long now = load_relaxed_u64(&checker->laps.now);
    char what[MESSAGE_SIZE / 3], way_out[MESSAGE_SIZE / 3];
    (void)snprintf(what, sizeof what, "%s a block from frame %llu in frame %llu", verbs[access],
                   (unsigned long long)born, now);
    (void)snprintf(way_out, sizeof way_out,
                   "Blocks that outlive their frame belong in a pool, or in frames with in_flight = %llu.",
                   now > born ? now - born + 1 : 2);
    neap_checker_describe(checker, note, what, way_out);
}

// Returns only if the address lies in no lap that has been left.
static void judge_fault(const void *address, os_access access) {
    neap_checker_lock(&watched_lock);
    const neap_checker *checker = watched_checkers;
    size_t lap = 0;
    for (; checker; checker = checker->laps.next) {
        lap = ((uintptr_t)address - (uintptr_t)checker->laps.first) / checker->laps.stride;
        if (lap < LAP_COUNT && checker->laps.was_left[lap])
            break;
    }
    store_release_u32(&watched_lock, 0);
    if (!checker)
        return;
    checker_note note = {.check = NEAP_CHECK_STALE, .address = address};
    describe_stale_access(checker, &note, checker->laps.frames[lap], access);
    neap_checker_deliver(checker, &note, true);
}

// A program may have installed a handler of its own since the last time.
static void catch_faults(void) {
    neap_checker_lock(&watched_lock);
    neap_os_catch_faults(judge_fault);
    store_release_u32(&watched_lock, 0);
}

void neap_checker_watch_laps(neap_region_ *region) {
    neap_checker *checker = region->checker;
    if (!neap_check_is_on(checker, NEAP_CHECK_STALE))
        return;
    size_t stride = round_up(region->size, region->block_layout.align);
    if (region->block_layout.size / LAP_COUNT < stride) {
        checker->checks &= ~(unsigned)NEAP_CHECK_STALE;
        checker_note note;
        neap_checker_describe(checker, &note, "too little address space to check for stale pointers",
                              "That takes 65 times its largest size. The other checks stay on.");
        neap_os_print_error(note.message);
        return;
    }
    checker->laps.first = region->base;
    checker->laps.stride = stride;
    neap_checker_lock(&watched_lock);
    checker->laps.next = watched_checkers;
    watched_checkers = checker;
    store_release_u32(&watched_lock, 0);
}

void neap_checker_unwatch_laps(neap_checker *checker) {
    if (!checker->laps.first)
        return;
    neap_checker_lock(&watched_lock);
    neap_checker **link = &watched_checkers;
    while (*link != checker)
        link = &(*link)->laps.next;
    *link = checker->laps.next;
    if (!watched_checkers)
        neap_os_release_faults();
    store_release_u32(&watched_lock, 0);
}

static bool move_to_next_lap(neap_region_ *region) {
    neap_checker *checker = region->checker;
    checker_laps *laps = &checker->laps;
    unsigned next = (laps->current + 1) % LAP_COUNT;
    unsigned char *base = laps->first + next * laps->stride;
    size_t size = round_up(region->committed, neap_os_page_size(region->flags));
    neap_checker_expose_all(checker); // or ASan would speak first, and know less
    if (size != 0 && !neap_os_move(region->base, base, size, region->flags))
        return false;
    catch_faults();
    laps->was_left[laps->current] = true;
    laps->was_left[next] = false;
    laps->current = next;
    laps->has_granted = false;
    region->base = base;
    neap_check_hide_unused(checker, base, region->committed);
    return true;
}

bool neap_check_move_on(neap_region_ *region) {
    checker_laps *laps = &region->checker->laps;
    uint64_t frame = laps->frames[laps->current] + 1;
    bool has_moved = laps->first && laps->has_granted && move_to_next_lap(region);
    neap_check_set_frame(region->checker, frame);
    neap_check_set_now(region->checker, frame);
    return has_moved;
}

void neap_check_set_frame(neap_checker *checker, uint64_t frame) {
    checker->laps.frames[checker->laps.current] = frame;
}

void neap_check_set_now(neap_checker *checker, uint64_t frame) {
    store_relaxed_u64(&checker->laps.now, frame);
}
