// The ring's slow paths: a wrap, a look at what has been released, an exact fit, and every refusal.
//
// The live blocks are the positions from the tail to the head. Positions only rise, so a full ring and an
// empty one differ, and are compared by difference, so they may pass 2^64. A ticket is the head's position
// when it was issued. The allocating thread alone moves the head, and the releasing thread alone the tail.
// The inline limit comes from an old tail, which can only make it too low.
#include <neap/ring.h>

#include "../core/atomic.h"
#include "../core/call.h"

static const neap_kind ring_kind = {
    .name = "ring", .checks = CHECKS_OF_BLOCKS | NEAP_CHECK_MARKS, .is_shared = true};
static const neap_kind offset_ring_kind = {
    .name = "ring", .checks = CHECKS_OF_OFFSETS | NEAP_CHECK_MARKS, .is_shared = true};

// Free offsets.
typedef struct {
    uint64_t from, to;
} ring_hole;

static uint64_t ring_base(const neap_ring *ring) {
    return (uintptr_t)ring->region.base;
}

static uint64_t *ring_limit(neap_ring *ring) {
    return ring->region.base ? &ring->address_limit : &ring->offset_limit;
}

// Whether some live block is from before the last wrap.
static bool ring_is_wrapped(const neap_ring *ring, uint64_t tail) {
    return ring->head - tail > ring->head - ring->wrap;
}

static ring_hole hole_after_newest(const neap_ring *ring, uint64_t tail) {
    if (tail == ring->head)
        return (ring_hole){0, ring->size};
    return (ring_hole){ring->head - ring->wrap,
                       ring_is_wrapped(ring, tail) ? tail - ring->earlier_wrap : ring->size};
}

// The offset of the first multiple of `align` in the hole, or past it.
static uint64_t aligned_in_hole(const neap_ring *ring, ring_hole hole, uint64_t align) {
    uint64_t place = ring_base(ring) + hole.from;
    bool is_power_of_two = (align & (align - 1)) == 0;
    return add_u64(hole.from, is_power_of_two ? (0 - place) & (align - 1) : (align - place % align) % align);
}

// Moves the top to offset `end` of the hole.
static void ring_advance(neap_ring *ring, ring_hole hole, uint64_t end) {
    if (hole.from != ring->head - ring->wrap) {
        store_relaxed_u64(&ring->earlier_wrap, ring->wrap);
        store_release_u64(&ring->wrap, ring->head);
    }
    ring->allocs++;
    ring->top = ring_base(ring) + end;
    ring->bias = ring_base(ring) - ring->wrap;
    store_relaxed_u64(&ring->head, ring->wrap + end);
    if (!HAS_LISTENER(&ring->region))
        store_relaxed_u64(ring_limit(ring), ring_base(ring) + hole.to);
}

// By how much the hole is too small for the block.
static uint64_t hole_lack(const neap_ring *ring, ring_hole hole, uint64_t size, uint64_t align) {
    return max_u64(add_u64(aligned_in_hole(ring, hole, align), size), hole.to) - hole.to;
}

// The hole that the block goes in or, if it fits in neither, the one that lacks less.
static ring_hole hole_for(const neap_ring *ring, uint64_t size, uint64_t align) {
    uint64_t tail = load_acquire_u64(&ring->tail);
    ring_hole next = hole_after_newest(ring, tail), first = {0, tail - ring->wrap};
    if (tail == ring->head || ring_is_wrapped(ring, tail))
        return next;
    return hole_lack(ring, first, size, align) < hole_lack(ring, next, size, align) ? first : next;
}

// Takes a block, with its red zone if that fits too, and counts it.
static uint64_t ring_place(neap_ring *ring, uint64_t size, uint64_t align) {
    for (uint64_t zone = red_zone(&ring->region);; zone = 0) {
        ring_hole hole = hole_for(ring, add_u64(size, zone), align);
        uint64_t start = aligned_in_hole(ring, hole, align), end = add_u64(add_u64(start, size), zone);
        if (end <= hole.to) {
            ring_advance(ring, hole, end);
            TELL(neap_on_grant, &ring->region, (neap_block){start, size, zone});
            return start;
        }
        if (zone == 0) {
            ring->wanted = max_u64(ring->wanted, add_u64(ring->size - hole.to, end));
            return NEAP_NO_OFFSET;
        }
    }
}

static uint64_t ring_request(neap_ring *ring, bool is_valid, uint64_t size, uint64_t align) {
    TELL(neap_on_enter, &ring->region, ROLE_ALLOCATING);
    uint64_t offset = may_grant(&ring->region) && is_valid ? ring_place(ring, size, align) : NEAP_NO_OFFSET;
    ring->failures += offset == NEAP_NO_OFFSET;
    leave_request(&ring->region, offset != NEAP_NO_OFFSET, size, align);
    return offset;
}

neap_result neap_ring_init(neap_ring *ring, const neap_desc *desc) {
    *ring = (neap_ring){0};
    neap_result result = neap_region_init_sized(&ring->region, &ring_kind, desc);
    ring->size = ring->region.size;
    return result;
}

neap_result neap_ring_init_offsets(neap_ring *ring, uint64_t size, const neap_desc *desc) {
    *ring = (neap_ring){0};
    if (size == 0 || size > INT64_MAX)
        return neap_bad_argument(desc, "the size is 0 or above INT64_MAX");
    neap_result result = neap_region_init_empty(&ring->region, NULL, &offset_ring_kind, desc);
    if (result == NEAP_OK)
        ring->size = ring->region.outer_size = size;
    return result;
}

void neap_ring_destroy(neap_ring *ring) {
    neap_note_destroy(neap_ring_probe(ring));
    neap_region_destroy(&ring->region);
    *ring = (neap_ring){0};
}

void neap_ring_reset(neap_ring *ring) {
    neap_ring_release(ring, ring->head);
}

void *neap_ring_alloc_slow_(neap_ring *ring, size_t size, size_t align) {
    bool is_valid = ring->region.base && neap_is_power_of_two(align);
    uint64_t offset = ring_request(ring, is_valid, size, align);
    return offset == NEAP_NO_OFFSET ? NULL : ring->region.base + offset;
}

uint64_t neap_ring_alloc_offset_slow_(neap_ring *ring, uint64_t size, uint64_t align) {
    bool is_valid = !ring->region.base && ring->size != 0 && align != 0;
    return ring_request(ring, is_valid, size, align);
}

// The listener's lock keeps the allocating thread out meanwhile, so its fields may be read.
static void tell_released(neap_ring *ring, uint64_t tail, uint64_t count) {
    uint64_t before_wrap = ring_is_wrapped(ring, tail) ? min_u64(count, ring->wrap - tail) : 0;
    if (before_wrap != 0)
        TELL(neap_on_free, &ring->region, tail - ring->earlier_wrap, before_wrap);
    if (before_wrap != count)
        TELL(neap_on_free, &ring->region, tail + before_wrap - ring->wrap, count - before_wrap);
}

static void move_tail(neap_ring *ring, uint64_t ticket) {
    uint64_t tail = ring->tail;
    uint64_t used = load_relaxed_u64(&ring->head) - tail;
    if (ticket == tail || ticket - tail > used)
        return;
    if (HAS_LISTENER(&ring->region))
        tell_released(ring, tail, ticket - tail);
    if (used > ring->peak)
        store_relaxed_u64(&ring->peak, used);
    store_release_u64(&ring->tail, ticket);
    if (ticket - tail == used)
        store_relaxed_u64(ring_limit(ring), 0); // drained: the next request begins at the start
}

void neap_ring_release(neap_ring *ring, uint64_t ticket) {
    // Tickets wrap, so one is ahead of the head only if it is much nearer that way round.
    if (ticket != 0 && ticket - load_relaxed_u64(&ring->head) - 1 < UINT64_MAX / 4)
        TELL(neap_on_mistake, &ring->region, FOREIGN_TICKET, ticket);
    TELL(neap_on_enter, &ring->region, ROLE_RELEASING);
    move_tail(ring, ticket);
    leave_call(&ring->region);
}

bool neap_ring_owns(const neap_ring *ring, const void *address) {
    return is_in_region(&ring->region, address);
}

neap_stats neap_ring_stats(const neap_ring *ring) {
    uint64_t used = ring->head - load_acquire_u64(&ring->tail);
    uint64_t peak = max_u64(load_relaxed_u64(&ring->peak), used);
    return (neap_stats){
        .capacity = ring->size,
        .used = used,
        .peak = peak,
        .allocs = ring->allocs,
        .failures = ring->failures,
        .wanted = max_u64(ring->wanted, peak),
    };
}

static neap_stats probe_ring(const void *self) {
    neap_note_reading(&((const neap_ring *)self)->region);
    return neap_ring_stats(self);
}

neap_probe neap_ring_probe(const neap_ring *ring) {
    return (neap_probe){ring->region.name, NEAP_BYTES, probe_ring, ring};
}

bool neap_ring_validate(const neap_ring *ring) {
    if (!passes_checks(&ring->region))
        return false;
    uint64_t tail = load_acquire_u64(&ring->tail);
    uint64_t limit = load_relaxed_u64(&ring->address_limit) | load_relaxed_u64(&ring->offset_limit);
    ring_hole hole = hole_after_newest(ring, tail);
    bool is_inline_path_sound = ring->top == ring_base(ring) + (ring->head - ring->wrap) &&
                                ring->top == ring->head + ring->bias && limit <= ring_base(ring) + hole.to;
    return ring->head - tail <= ring->size && load_relaxed_u64(&ring->peak) <= ring->size &&
           hole.from <= hole.to && hole.to <= ring->size && (limit == 0 || is_inline_path_sound);
}
