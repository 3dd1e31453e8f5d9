// Thread caches, for NEAP_SHARED: each thread keeps some free blocks of each size in front of a locked
// allocator, their source.
//
//     thread's cache ──full──▶ depot ──full──▶ source
//       a list a bin ◀─empty── batches ◀─empty── under its lock
//
// A cache is its thread's alone, with no atomic operation. The depot passes whole batches between threads
// with one compare-and-swap. A slot there holds only where a batch starts and its length, and nothing in the
// batch is read before it has been taken, so it does no harm if the slot changed and changed back.
//
// Before the source refuses a request, it reclaims every cache, so caches never cost a request its room. A
// thread shows with a plain store that it is inside its cache, and then looks whether that is open. The
// reclaiming thread closes the caches, has the OS fence every core, and waits for those that are inside.
// Where the OS cannot do that, caches stay closed, and each call takes its cache's own lock instead.
#ifndef NEAP_SRC_CORE_CACHES_H
#define NEAP_SRC_CORE_CACHES_H

#include "../os/os.h"
#include "atomic.h"
#include "free_list.h"
#include "region.h"

enum { CACHE_SLOT_BITS = 9, CACHE_SLOTS = 1 << CACHE_SLOT_BITS, CACHE_PROBES = 8, DEPOT_SLOTS = 8 };

/// A bin's count word holds how many more blocks it may take, and above that how many it has granted. So a
/// call changes both with one add.
enum { MOST_BINS = 99, BIN_ROOM_MASK = 0xFFFF, BIN_ONE_GRANT = 1 << 16 };

typedef struct neap_caches_ neap_caches;

/// Frees a list of blocks in the source, whose lock is held.
typedef void cache_release(void *source, void *first);

/// All zeros is a closed one.
typedef struct thread_cache {
    alignas(2 * NEAP_CACHE_LINE) uint32_t is_inside;
    uint32_t largest;         ///< block that it serves; 0 while it is closed
    alignas(8) uint64_t span; ///< it takes blocks in this many bytes from the origin; 0 while closed
    uintptr_t origin;
    unsigned char *tables; ///< the source's own
    uint32_t lock;         ///< for all but the inline paths
    neap_caches *caches;
    struct thread_cache *next; ///< of the same thread
    cache_release *release;    ///< as the copy of neap that will hear of the thread's exit knows it
    void (*at_leave)(void);    ///< if set, its thread calls this before the cache is given up
    void *firsts[MOST_BINS];   ///< each block starts with the address of the next
    alignas(8) uint64_t counts[MOST_BINS];
} thread_cache;

typedef struct {
    uint32_t limit, batch; ///< blocks; a limit of 0 means that they are not cached
    size_t cost;           ///< what a block adds to the source's `used`
} bin_rule;

typedef struct {
    alignas(NEAP_CACHE_LINE) uint64_t batches[DEPOT_SLOTS];
} cache_depot;

/// It lies on OS pages of its own, which last until the source and all its threads have let go of them.
struct neap_caches_ { // NOLINT(clang-analyzer-optin.performance.Padding): what changes has its own line
    alignas(8) uint64_t owners[CACHE_SLOTS]; ///< a thread's id, or 0
    thread_cache *slots;
    size_t bin_count, bytes;
    bin_rule *rules;
    cache_depot *depots;
    unsigned char *tables;
    uint32_t largest;
    uintptr_t origin;
    size_t span;
    bool can_fence;
    bool stays_closed; ///< set it between neap_caches_hold and neap_caches_release

    alignas(NEAP_CACHE_LINE) uint32_t lock; ///< keeps a thread's exit and the source's destroy apart
    uint32_t users;
    void *source; ///< NULL once it is destroyed
    const neap_region_ *region;
    uint64_t allocs; ///< what the source's own count is off by, beside the caches' counts
};

// ---- Set-up ----------------------------------------------------------------------------------------------

/// With zeroed rules and `table_bytes` of zeroed tables; NULL where there are no OS pages. The caller fills
/// in those, and `largest`, `origin` and `span`.
neap_caches *neap_caches_create(void *source, const neap_region_ *region, size_t bin_count,
                                size_t table_bytes);
void neap_caches_destroy(neap_caches *caches);

/// The cache of the thread with this id, which gets one if it has none; NULL if no slot is free for it.
thread_cache *neap_caches_claim(neap_caches *caches, uintptr_t id, cache_release *release);

/// neap_caches_claim for the calling thread, which gives the cache back as it exits.
thread_cache *neap_caches_join(neap_caches *caches, cache_release *release);

static inline size_t cache_slot_for(uintptr_t id, unsigned probe) {
    return (size_t)((id * UINT64_C(0x9E3779B97F4A7C15) >> (64 - CACHE_SLOT_BITS)) + probe) % CACHE_SLOTS;
}

/// The cache of the thread with this id, or NULL.
static inline thread_cache *find_cache(const neap_caches *caches, uintptr_t id) {
    for (unsigned probe = 0; probe < CACHE_PROBES; probe++)
        if (NEAP_LIKELY_(load_relaxed_u64(&caches->owners[cache_slot_for(id, probe)]) == id))
            return &caches->slots[cache_slot_for(id, probe)];
    return NULL;
}

// ---- The inline paths: between these two, while `largest` or `span` is not 0 -----------------------------

static inline void enter_cache(thread_cache *cache) {
    store_relaxed_u32(&cache->is_inside, true);
    order_for_compiler();
}

static inline void leave_cache(thread_cache *cache) {
    store_release_u32(&cache->is_inside, false);
}

/// NULL if it is empty.
static inline void *bin_pop(thread_cache *cache, size_t bin) {
    void *block = cache->firsts[bin];
    if (NEAP_LIKELY_(block != NULL)) {
        cache->firsts[bin] = next_in_list(block);
        store_relaxed_u64(&cache->counts[bin], cache->counts[bin] + BIN_ONE_GRANT + 1);
    }
    return block;
}

/// False if it is full.
static inline bool bin_push(thread_cache *cache, size_t bin, void *block) {
    uint64_t counts = cache->counts[bin];
    void *first = cache->firsts[bin];
    if (NEAP_UNLIKELY_((counts & BIN_ROOM_MASK) == 0))
        return false;
    cache->firsts[bin] = block;
    store_relaxed_u64(&cache->counts[bin], counts - 1);
    set_next_in_list(block, first);
    return true;
}

// ---- The slow paths, for a bin that has a limit ----------------------------------------------------------

/// A block from the cache or the depot. If it gives NULL, take the source's lock and call neap_cache_refill.
void *neap_cache_take(thread_cache *cache, size_t bin);

/// Puts a block in the cache, and makes room for it if need be.
void neap_cache_give(thread_cache *cache, size_t bin, void *block, cache_release *release);

// ---- With the source's lock held -------------------------------------------------------------------------

/// Gives an empty bin a list of `count` blocks, which the source has counted as granted, and takes the first.
void *neap_cache_refill(thread_cache *cache, size_t bin, void *first, size_t count);

/// Frees all that the caches and the depots hold, and returns whether that was anything.
bool neap_caches_reclaim(neap_caches *caches, cache_release *release);

/// For a reset, while no other thread is in a call. This, the next and neap_caches_destroy also take NULL.
void neap_caches_forget(neap_caches *caches);

/// Corrects the source's `used` and `allocs`.
void neap_caches_correct(const neap_caches *caches, neap_stats *stats);

// ---- Around a fork ---------------------------------------------------------------------------------------

/// Takes the source's lock, and keeps every thread out of its cache.
void neap_caches_hold(neap_caches *caches);
void neap_caches_release(neap_caches *caches, bool is_child);

#endif
