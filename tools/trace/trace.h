// What a trace holds. reader.h and writer.h move it to and from the file that docs/trace-format.md describes.
#ifndef NEAP_TOOLS_TRACE_H
#define NEAP_TOOLS_TRACE_H

#include <neap/common.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    TRACE_MAX_DEPTH = 128,       ///< places in a stack; a deeper one loses its outer end
    TRACE_MAX_ALLOCATORS = 4096, ///< named allocators in a trace
    TRACE_MAX_TEXT = 4095        ///< bytes in a path, a name or an argument; a longer one is cut
};

// Every text comes from the recorded program: any bytes but NUL, and not always UTF-8.

/// An executable or a shared library. It stays in the trace after it was unloaded.
typedef struct {
    const char *path;
    const char *build_id; ///< in lower-case hexadecimal; empty if it has none
    /// For a module without a build id, fingerprint_of_file when it was loaded. Else empty; the writer takes
    /// NULL too.
    const char *fingerprint;
} trace_module;

#define TRACE_NO_MODULE UINT32_MAX

/// A return address: the call is at `offset - 1`.
typedef struct {
    uint32_t module; ///< TRACE_NO_MODULE for code outside every module, such as a JIT's
    uint64_t offset; ///< the address in the module's ELF file, as addr2line takes it; else the bare address
} trace_place;

/// The caller of the heap function comes first. Stack 0 is the empty one.
typedef struct {
    const trace_place *places;
    uint32_t depth;
} trace_stack;

/// One of the program's neap allocators at the end of a frame.
typedef struct {
    const char *name;
    uint32_t allocator; ///< numbers the names from 0 as they first appear; the writer ignores it
    neap_unit unit;     ///< of the next four
    uint64_t used, capacity;
    uint64_t peak, wanted;                   ///< since the allocator's init, as in neap_stats
    uint64_t failures, evictions, overflows; ///< in this frame
    uint64_t overflow_peak;                  ///< as in neap_stats
} trace_sample;

/// The numbers are the file's.
typedef enum {
    TRACE_FAULT_TOUCH,   ///< `stack` begins at the instruction that touched the page, and may end there
    TRACE_FAULT_IN_HEAP, ///< the allocator touched it, inside the heap call of `stack`, which is 0 for a free
    TRACE_FAULT_LOST     ///< the kernel dropped the events, so the place is not known
} trace_fault_kind;

/// The page faults of one frame that have the same place.
typedef struct {
    trace_fault_kind kind;
    uint32_t stack;
    uint32_t block_stack; ///< that of the touched block's alloc or last resize; 0 outside every block
    uint64_t count;
} trace_faults;

typedef struct {
    uint64_t ns;          ///< since the end of the frame before, or since the program's start
    uint64_t page_faults; ///< of all threads, in that time
    const trace_sample *samples;
    uint32_t sample_count;
    uint64_t resident_bytes; ///< of the process at the frame's end; 0 if not known
    uint64_t cpu_ns;         ///< for which `thread` ran in this frame; 0 if not known
    uint32_t thread;         ///< the one that ended the frame, numbered as for calls. Only with `cpu_ns`
    uint32_t fault_count;
    const trace_faults *faults; ///< where the page faults were, if trace_info.has_kernel_events
} trace_frame;

/// Why a trace lacks something, and what trace_gap.subject then names. The numbers are the file's.
typedef enum {
    TRACE_GAP_OTHER,     ///< none of these, or a cause of a later neap; the subject says it all
    TRACE_GAP_LOST_DATA, ///< calls were seen and then lost; the subject says why
    TRACE_GAP_ALLOCATOR, ///< a malloc or operator new that could not be watched: which, and where
    TRACE_GAP_MODULE,    ///< a module whose calls are not seen
    TRACE_GAP_THREAD,    ///< a thread whose calls are not seen
    TRACE_GAP_PROCESS,   ///< a process that was left out
    TRACE_GAP_FRAMES,    ///< frames that were not marked; the subject says why
} trace_gap_cause;

/// Something that the trace cannot vouch for.
typedef struct {
    trace_gap_cause cause;
    const char *subject;
    uint64_t frame; ///< it holds from this frame on; the first is 0
} trace_gap;

typedef enum {
    TRACE_CUT,         ///< the file stops short: the recorder was killed, or the disk was full
    TRACE_EXITED,      ///< the program ran to its end
    TRACE_FRAME_LIMIT, ///< `neap record --frames` was reached
    TRACE_KILLED,      ///< cut by a crash or a signal
} trace_ending;

/// Whether the user should be told that the trace was cut.
static inline bool trace_was_cut(trace_ending ending) {
    return ending == TRACE_CUT || ending == TRACE_KILLED;
}

#endif
