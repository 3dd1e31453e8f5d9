#include "chunks.h"

#include "../core/atomic.h"
#include "../core/call.h"
#include "../fit/heap_blocks.h"
#include "../fit/heap_shared.h"
#include "../os/for_malloc/for_malloc.h"
#include "budget.h"
#include "errands.h"
#include "pages.h"

enum {
    CHUNK_SIZE = 256 << 10,
    CHUNKS_A_HUGE_PAGE = HUGE_PAGE_SIZE / CHUNK_SIZE,
    CHUNKS_BETWEEN_PASSES = 4,
    LEAST_AHEAD = 4 << 20, // between these two, an eighth of what is in use
    MOST_AHEAD = 32 << 20,
    MOST_HOLES = 512,       // that a pass works on
    LARGEST_HOLES = 256,    // it always takes these, and the others only when they have chunks to give back
    MOST_LOAN_CHUNKS = 128, // so that the system call is short
    HOLE_MARGIN = 64        // at each end of a hole, for its own words and those of a loan
};

// A chunk in a hole steps down from CHUNK_USED with each PASS_TO_AGE.
enum { CHUNK_ABSENT, CHUNK_READY, CHUNK_IDLE, CHUNK_USED = CHUNK_IDLE + 4 };

typedef struct {
    size_t from, to;
} heap_stretch;

static struct {            // NOLINT(clang-analyzer-optin.performance.Padding): what changes has its own line
    unsigned char *states; // NULL under checks, which keep watch on free bytes
    unsigned char *is_split; // for each huge page
    alignas(NEAP_CACHE_LINE) uint32_t fresh_uses;
    size_t recent_peak, last_used, last_heap_peak; // of the heap's use, under its lock
} chunks;

void neap_chunks_start(void) {
    const neap_region_ *region = &neap_program_heap.region;
    size_t count = region->size / CHUNK_SIZE + 1;
    if (region->base && !HAS_LISTENER(region))
        chunks.states =
            neap_os_map(round_up(count + count / CHUNKS_A_HUGE_PAGE + 1, neap_os_page_size(0)), 1);
    chunks.is_split = chunks.states ? chunks.states + count : NULL;
}

static unsigned state_of(size_t chunk) {
    return load_relaxed_u8(&chunks.states[chunk]);
}

static void set_states(size_t first, size_t end, unsigned state) {
    for (size_t chunk = first; chunk < end; chunk++)
        store_relaxed_u8(&chunks.states[chunk], (unsigned char)state);
}

static unsigned char *chunk_address(size_t chunk) {
    return neap_program_heap.region.base + chunk * CHUNK_SIZE;
}

// ---- Requests --------------------------------------------------------------------------------------------

// No pass is needed while the heap is small, or far from the end of what stays resident.
static bool is_fresh_use(size_t chunk) {
    size_t reach = (chunk + CHUNKS_BETWEEN_PASSES) * CHUNK_SIZE;
    return state_of(chunk) <= CHUNK_READY && reach > SMALL_HEAP_BYTES &&
           reach + LEAST_AHEAD > neap_pages_resident();
}

bool neap_chunks_use(const void *block, size_t size) {
    size_t offset = offset_in_program_heap(block);
    uint32_t fresh = 0;
    for (size_t chunk = offset / CHUNK_SIZE; chunks.states && chunk <= (offset + size) / CHUNK_SIZE;
         chunk++) {
        if (NEAP_UNLIKELY_(state_of(chunk) != CHUNK_USED)) {
            fresh += is_fresh_use(chunk);
            set_states(chunk, chunk + 1, CHUNK_USED);
        }
    }
    return fresh != 0 && fetch_add_u32(&chunks.fresh_uses, fresh) + fresh >= CHUNKS_BETWEEN_PASSES;
}

static bool is_absent(size_t chunk) {
    return state_of(chunk) == CHUNK_ABSENT && chunk * CHUNK_SIZE >= neap_pages_resident();
}

void neap_chunks_zero(void *block, size_t size) {
    unsigned char *done = block;
    size_t offset = offset_in_program_heap(block), end = chunks.states ? (offset + size) / CHUNK_SIZE : 0;
    for (size_t first = round_up(offset, CHUNK_SIZE) / CHUNK_SIZE, last = first; first < end;
         first = ++last) {
        while (last < end && is_absent(last))
            last++;
        if (first < last && neap_os_wipe(chunk_address(first), (last - first) * CHUNK_SIZE)) {
            memset(done, 0, (size_t)(chunk_address(first) - done));
            done = chunk_address(last);
        }
    }
    memset(done, 0, size - (size_t)(done - (unsigned char *)block));
}

// ---- Huge pages ------------------------------------------------------------------------------------------
// Linux fills a huge page again in the background if any of it is in use. So one that has been given back in
// part is split into small pages, until it is wholly resident or wholly absent.

static void split_huge_page_at(size_t edge) {
    size_t page = edge / CHUNKS_A_HUGE_PAGE;
    if (edge % CHUNKS_A_HUGE_PAGE != 0 && edge * CHUNK_SIZE >= SMALL_HEAP_BYTES) {
        neap_os_avoid_huge_pages(chunk_address(page * CHUNKS_A_HUGE_PAGE), HUGE_PAGE_SIZE);
        store_relaxed_u8(&chunks.is_split[page], true);
    }
}

static bool is_partly_absent(size_t page) {
    size_t absent = 0;
    for (size_t i = 0; i < CHUNKS_A_HUGE_PAGE; i++)
        absent += is_absent(page * CHUNKS_A_HUGE_PAGE + i);
    return absent % CHUNKS_A_HUGE_PAGE != 0;
}

static void join_huge_pages(void) {
    for (size_t page = neap_pages_mapped() / HUGE_PAGE_SIZE; page-- > 0;) {
        if (load_relaxed_u8(&chunks.is_split[page]) && !is_partly_absent(page)) {
            store_relaxed_u8(&chunks.is_split[page], false);
            neap_os_prefer_huge_pages(chunk_address(page * CHUNKS_A_HUGE_PAGE), HUGE_PAGE_SIZE);
        }
    }
}

// ---- Giving back -----------------------------------------------------------------------------------------

// Ages a chunk of a hole, and returns whether its time has come.
static bool is_due(size_t chunk, chunk_pass pass) {
    unsigned state = state_of(chunk);
    if (state <= CHUNK_IDLE || pass == PASS_TO_TRIM)
        return state != CHUNK_ABSENT;
    set_states(chunk, chunk + 1, state - 1);
    return false;
}

static size_t first_chunk_after(heap_stretch hole, size_t kept) {
    return round_up(max_size(hole.from + kept + HOLE_MARGIN, neap_pages_resident()), CHUNK_SIZE) / CHUNK_SIZE;
}

static bool has_due_chunk(heap_stretch hole, chunk_pass pass) {
    bool has_any = false;
    for (size_t chunk = first_chunk_after(hole, 0); chunk < (hole.to - HOLE_MARGIN) / CHUNK_SIZE; chunk++)
        has_any |= is_due(chunk, pass);
    return has_any;
}

// With the heap's lock held; from the largest down, and without the one at the top.
static size_t list_holes(heap_stretch holes[MOST_HOLES], chunk_pass pass) {
    const neap_spans_ *spans = &neap_program_heap.spans;
    size_t count = 0, most = pass == PASS_TO_PREPARE ? LARGEST_HOLES : MOST_HOLES;
    for (size_t bin = bins_last(&spans->bins); bin >= span_bin(CHUNK_SIZE); bin--) {
        size_t hole = first_hole_in(spans, bin);
        for (; hole != NO_SPAN && count < most; hole = *span_word(spans, hole + SPAN_NEXT)) {
            heap_stretch found = {hole, hole + span_size(spans, hole)};
            if (found.to != spans->end && (count < LARGEST_HOLES || has_due_chunk(found, pass)))
                holes[count++] = found;
        }
    }
    return count;
}

// Makes a span of these bytes, so that no request gets them; NO_SPAN if the hole has changed meanwhile.
static size_t borrow(heap_stretch hole, heap_stretch bytes) {
    neap_spans_ *spans = &neap_program_heap.spans;
    enter_call(&neap_program_heap.region);
    size_t found = heap_top(&neap_program_heap);
    if (found > bytes.from)
        for (found = first_hole_in(spans, span_bin(hole.to - hole.from));
             found != NO_SPAN && found != hole.from;)
            found = *span_word(spans, found + SPAN_NEXT);
    size_t span = NO_SPAN;
    if (found != NO_SPAN && found + HOLE_MARGIN <= bytes.from &&
        bytes.to + HOLE_MARGIN <= found + span_size(spans, found))
        span = neap_spans_take_from(spans, found, bytes.from - SPAN_WORD, bytes.to - bytes.from + SPAN_UNIT);
    leave_call(&neap_program_heap.region);
    return span;
}

static bool give_back(heap_stretch hole, size_t first, size_t end) {
    neap_errand_begin();
    size_t span = borrow(hole, (heap_stretch){first * CHUNK_SIZE, end * CHUNK_SIZE});
    bool is_given = span != NO_SPAN && neap_os_discard(chunk_address(first), (end - first) * CHUNK_SIZE);
    if (span != NO_SPAN) {
        split_huge_page_at(first);
        split_huge_page_at(end);
        set_states(first, end, is_given ? CHUNK_ABSENT : CHUNK_USED);
        enter_call(&neap_program_heap.region);
        neap_spans_give(&neap_program_heap.spans, span);
        leave_call(&neap_program_heap.region);
    }
    neap_errand_end();
    return is_given;
}

static bool age_hole(heap_stretch hole, size_t kept, chunk_pass pass) {
    size_t end = (hole.to - HOLE_MARGIN) / CHUNK_SIZE;
    bool has_given = false;
    for (size_t first = first_chunk_after(hole, kept), last = first; first < end; first = last) {
        while (last < end && last - first < MOST_LOAN_CHUNKS && is_due(last, pass))
            last++;
        has_given |= first < last && give_back(hole, first, last);
        last += last - first < MOST_LOAN_CHUNKS; // past the one that was not due
    }
    return has_given;
}

// ---- Passes ----------------------------------------------------------------------------------------------

// A chunk at a time, since a thread that maps memory waits for each of these calls.
static void prepare(size_t from, size_t to) {
    for (size_t chunk = from / CHUNK_SIZE; chunk * CHUNK_SIZE < to; chunk++)
        if (is_absent(chunk) && neap_pages_prefault(chunk * CHUNK_SIZE, CHUNK_SIZE) && is_absent(chunk))
            set_states(chunk, chunk + 1, CHUNK_READY);
}

// After a spike, the few blocks that threads have cached may lie in every chunk. Taking them back stops those
// threads for a moment, so it is done only when use has halved, and has either fallen far or left many slabs
// nearly empty.
static void release_stragglers(neap_heap *heap, chunk_pass pass) {
    neap_stats stats = {.used = heap_used(heap)};
    neap_caches_correct(heap->caches, &stats);
    size_t used = (size_t)stats.used;
    size_t new_peak = heap->peak > chunks.last_heap_peak ? heap->peak : 0; // it may lie between two passes
    bool is_falling = used + LEAST_AHEAD < max_size(chunks.last_used, new_peak);
    chunks.recent_peak = max_size(chunks.recent_peak, max_size(used, new_peak));
    chunks.last_used = used;
    chunks.last_heap_peak = heap->peak;
    bool follows_spike =
        used < chunks.recent_peak / 2 &&
        (chunks.recent_peak - used > MOST_AHEAD || heap->spans.taken / 2 > heap_used(heap) + LEAST_AHEAD);
    if (pass == PASS_TO_TRIM || (pass == PASS_TO_AGE && follows_spike && !is_falling)) {
        (void)neap_shared_heap_reclaim(heap);
        chunks.recent_peak = used;
    }
    if (pass != PASS_TO_PREPARE)
        neap_slabs_release_empty(heap);
}

// A request takes the front of the smallest hole that fits, or else grows the heap. So those two are
// prepared.
static bool make_pass(chunk_pass pass, bool *is_list_full) {
    neap_heap *heap = &neap_program_heap;
    heap_stretch holes[MOST_HOLES];
    if (!chunks.states || (neap_pages_mapped() < SMALL_HEAP_BYTES && pass != PASS_TO_TRIM))
        return false;
    store_relaxed_u32(&chunks.fresh_uses, 0);
    enter_call(&heap->region);
    release_stragglers(heap, pass);
    size_t count = list_holes(holes, pass), in_use = heap->spans.taken;
    heap_stretch top = {heap_top(heap), heap->spans.end};
    leave_call(&heap->region);
    *is_list_full = count == MOST_HOLES;

    size_t ahead = pass == PASS_TO_TRIM ? 0 : min_size(max_size(in_use / 8, LEAST_AHEAD), MOST_AHEAD);
    size_t reach = (size_t)min_u64(top.from + ahead, add_u64(top.to, neap_budget_left()));
    if (ahead != 0)
        prepare(top.from, min_size(reach, neap_pages_map(reach)));
    bool has_given = pass != PASS_TO_PREPARE && age_hole(top, ahead, pass);
    while (count-- > 0) {
        size_t kept = count < LARGEST_HOLES ? min_size(ahead, holes[count].to - holes[count].from) : 0;
        ahead -= kept;
        if (kept != 0)
            prepare(holes[count].from, holes[count].from + kept);
        has_given |= pass != PASS_TO_PREPARE && age_hole(holes[count], kept, pass);
    }
    if (pass != PASS_TO_PREPARE)
        join_huge_pages();
    return has_given;
}

bool neap_chunks_pass(chunk_pass pass) {
    bool is_list_full = false, has_given = make_pass(pass, &is_list_full);
    for (bool goes_on = has_given && pass == PASS_TO_TRIM; goes_on && is_list_full;)
        goes_on = make_pass(pass, &is_list_full);
    return has_given;
}
