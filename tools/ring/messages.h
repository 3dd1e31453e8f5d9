// What a recorded process tells the recorder. Nothing in this folder knows a system or a processor.
#ifndef NEAP_TOOLS_RING_MESSAGES_H
#define NEAP_TOOLS_RING_MESSAGES_H

#include "recorder_hook.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    MESSAGE_ALLOC,          // call_message, sent after the real call
    MESSAGE_FREE,           // call_message, sent before it, so that the uses of one address cannot cross
    MESSAGE_RESIZE_BEGIN,   // call_message: from here on, another thread may be given the address
    MESSAGE_RESIZE_DONE,    // call_message with the new address, or 0 if the block was freed
    MESSAGE_RESIZE_FAILED,  // call_message with the old address
    MESSAGE_REPORTED_ALLOC, // call_message, whose `ns` is the slot of an earlier report_message
    MESSAGE_REPORTED_FREE,  // likewise
    MESSAGE_MODULE,         // module_message, as far as its path goes
    MESSAGE_STACK,          // stack_message, as far as it has places
    MESSAGE_SAMPLE,         // sample_message
    MESSAGE_MARK,           // mark_message
    MESSAGE_MAPPING,        // module_message, of one that no stack has needed yet
    MESSAGE_THREAD,         // thread_message, before a thread's other messages
    MESSAGE_REPORT,         // report_message, as far as its names go
    MESSAGE_BLIND_SPOT,     // blind_spot_message
    // The recorder makes the rest itself, from the kernel's events. They never pass through the ring.
    MESSAGE_FAULT_STACK, // stack_message
    MESSAGE_FAULTS       // faults_message
} message_kind;

static inline bool is_one_cell(message_kind kind) {
    return kind <= MESSAGE_REPORTED_FREE;
}

static inline bool is_call(message_kind kind) {
    return kind <= MESSAGE_RESIZE_FAILED;
}

// Stacks and modules go by keys, which are hashes. A key's message comes before its first use, and may come
// again. Key 0 is the empty stack, or no module.

#define KEY_SEED UINT64_C(0x243f6a8885a308d3)

static inline uint64_t key_add(uint64_t key, uint64_t word) {
    key = (key ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return key << 32 | key >> 32;
}

typedef struct {
    uint64_t address, size, stack;
    uint32_t ns, thread;
    uint32_t align_shift; ///< of an alloc: 1 + log2 of its alignment, or 0
} call_message;

typedef struct {
    uint64_t key;
    uint64_t bias, start, end; ///< where it lies
    uint8_t is_recorder;       ///< whether it is the preloaded library
    uint8_t build_id_size, build_id[63];
    char path[1024];
} module_message;

typedef struct {
    uint64_t key;
    struct {
        uint64_t module, offset;
    } places[MAX_STACK_DEPTH];
} stack_message;

typedef struct {
    uint64_t telemetry, index;
    neap_recorder_sample sample;
    char name[64];
} sample_message;

enum { REPORTED_NAME_SIZE = 48, REPORTER_SLOTS = 1 << 11 };

/// A neap_report.
typedef struct {
    uint64_t block, old, size, stack;
    uint32_t thread;
    uint16_t slot; ///< stands for the name and `is_offset` from now on, if it is below REPORTER_SLOTS
    uint8_t kind, is_offset;
    char names[2 * REPORTED_NAME_SIZE]; ///< the allocator's, and after its terminator the parent's
} report_message;

/// Each is built on, or stands in for, those before it.
typedef enum { MARK_VULKAN, MARK_PRESENT, MARK_TELEMETRY, MARK_FUNCTION } mark_source;

/// A point where a frame may end. The recorder decides.
typedef struct {
    uint32_t source, thread;
    uint64_t telemetry;
    uint64_t ns, page_faults; ///< totals
    uint64_t cpu_ns;          ///< the thread's total
    uint64_t resident_bytes;  ///< filled in by the recorder; 0 if not known
} mark_message;

typedef struct {
    uint32_t number; ///< as in the other messages
    uint32_t id;     ///< the system's
} thread_message;

typedef enum { FAULTS_BY_TOUCH, FAULTS_IN_HEAP, FAULTS_OF_RECORDER, FAULTS_LOST } faults_cause;

/// Page faults of the open frame. The number of the lost is not known yet.
typedef struct {
    faults_cause cause;
    uint64_t stack, block_stack;
    uint64_t count;
} faults_message;

typedef enum {
    BLIND_TO_ALLOCATOR,
    BLIND_TO_MODULE,
    BLIND_TO_FRAMES,
    BLIND_IF_INLINED,    ///< to the executable's own allocator, unless a call from the executable is seen
    NOT_BLIND_IF_INLINED ///< that allocator passes its calls on to one that is watched
} blind_spot_kind;

/// Something that the hooks cannot watch.
typedef struct {
    uint64_t kind;
    char subject[248];
} blind_spot_message;

typedef struct {
    message_kind kind;
    uint32_t size;  ///< of the body
    uint64_t stamp; ///< as in ring.h
    union {
        call_message call;
        module_message module;
        stack_message stack;
        sample_message sample;
        mark_message mark;
        blind_spot_message blind_spot;
        thread_message thread;
        report_message report;
        faults_message faults;
    } body;
} message;

#endif
