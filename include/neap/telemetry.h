// Telemetry: what each frame cost, and what each allocator held. One thread at a time.
#ifndef NEAP_TELEMETRY_H
#define NEAP_TELEMETRY_H

#include <neap/detail/region.h>

NEAP_BEGIN_C_

/// One allocator at the end of one frame.
typedef struct {
    const char *name;
    uint64_t used;
    uint64_t peak; ///< since the allocator's init, or before a destroy in this frame
    uint64_t failures, evictions, overflows; ///< in this frame
} neap_sample;

/// One frame. Faults and heap calls are those of the whole process.
typedef struct {
    uint64_t frame; ///< counted from 0 at init
    uint64_t ns;
    uint64_t page_faults;
    uint64_t heap_calls;        ///< 0 unless the program links neap::count
    const neap_sample *samples; ///< in the order of neap_telemetry_watch
    unsigned sample_count;
} neap_frame_report;

typedef void neap_frame_handler(const neap_frame_report *report, void *user);

/// One measure over all the kept frames.
typedef struct {
    double mean;
    uint64_t p99; ///< by nearest rank: the least value that 99% of the frames do not exceed
    uint64_t worst, worst_frame;
} neap_spread;

typedef struct {
    uint32_t frames;
    bool counts_heap_calls; ///< whether the program links neap::count
    neap_spread ns, page_faults, heap_calls;
} neap_summary;

typedef struct {
    const char *name;
    neap_unit unit;
    neap_stats stats;  ///< at the end of the last frame; peaks and counts cover all its inits
    uint64_t capacity; ///< what to give it: 2x the bytes or 1.5x the items that it wanted
} neap_advice;

typedef struct neap_telemetry {
    neap_frame_report *reports; // a ring of `history`
    neap_sample *samples;       // `max_watched` for each report
    struct neap_watched_ *watched;
    uint32_t history, kept;
    unsigned max_watched, watched_count;
    neap_frame_report start; // the number of the open frame, and the process's totals when it began
    neap_frame_handler *on_frame;
    void *user;
    neap_region_ region;
} neap_telemetry;

/// The bytes that a buffer at any address needs; 0 if init would refuse these arguments.
NEAP_API_ size_t neap_telemetry_bytes(uint32_t history, unsigned max_watched);

/// Keeps the last `history` frames, for up to `max_watched` allocators. Frame 0 begins here.
NEAP_API_ neap_result neap_telemetry_init(neap_telemetry *telemetry, uint32_t history, unsigned max_watched,
                                          const neap_desc *desc);
NEAP_API_ void neap_telemetry_destroy(neap_telemetry *telemetry);

/// Forgets the frames so far, such as a warm-up, and begins the open frame again. Numbering goes on.
NEAP_API_ void neap_telemetry_reset(neap_telemetry *telemetry);

/// Samples an allocator from now on. Its struct must stay in place until the last frame has ended; it may be
/// destroyed and set up again meanwhile, and no count is lost. NEAP_NO_MEMORY past `max_watched`.
NEAP_API_ neap_result neap_telemetry_watch(neap_telemetry *telemetry, neap_probe probe);

/// Has neap_telemetry_end_frame pass each report on, say to an engine's profiler. NULL stops that.
NEAP_API_ void neap_telemetry_listen(neap_telemetry *telemetry, neap_frame_handler *on_frame, void *user);

/// Optional: leaves what happened since the last frame's end, such as a wait for vsync, out of this frame's
/// time, faults and heap calls.
NEAP_API_ void neap_telemetry_begin_frame(neap_telemetry *telemetry);

/// Records the frame and begins the next. The report lasts for `history` frames; NULL if not set up. Call it
/// when the watched allocators' statistics may be read. It allocates nothing, and makes one system call.
NEAP_API_ const neap_frame_report *neap_telemetry_end_frame(neap_telemetry *telemetry);

/// The kept frames, oldest first; NULL past the last.
NEAP_API_ const neap_frame_report *neap_telemetry_frame(const neap_telemetry *telemetry, uint32_t index);

/// Mean, p99 and worst of the kept frames. O(n) in their number.
NEAP_API_ neap_summary neap_telemetry_summary(const neap_telemetry *telemetry);

/// Advice on the `index`-th watched allocator; false past the last.
NEAP_API_ bool neap_telemetry_advice(const neap_telemetry *telemetry, unsigned index, neap_advice *advice);

NEAP_END_C_
#endif
