// The hook of <neap/trace.h>. The first report of an allocator has its name and a number for it. From then on
// an alloc or a free takes one cell, as malloc's does.
#include "stack.h"
#include "text.h"

enum { NAME_PROBES = 8 };

// REPORTER_SLOTS if the table has no room.
static uint32_t slot_for(const neap_report *report) {
    uint64_t key = KEY_SEED + report->is_offset;
    for (const char *letter = report->name; *letter; letter++)
        key = key_add(key, (uint8_t)*letter);
    for (uint32_t probe = 0; probe < NAME_PROBES; probe++) {
        uint32_t slot = (uint32_t)(key + probe) % REPORTER_SLOTS;
        uint64_t seen = atomic_load_explicit(&process->reporter_keys[slot], memory_order_relaxed);
        if (LIKELY(seen == key) ||
            (seen == 0 &&
             (atomic_compare_exchange_strong(&process->reporter_keys[slot], &seen, key) || seen == key)))
            return slot;
    }
    return REPORTER_SLOTS;
}

// Returns its size with the terminator.
static size_t put_name(char *to, const char *name) {
    to[0] = '\0';
    append_text(to, REPORTED_NAME_SIZE, name);
    return strlen(to) + 1;
}

static __attribute__((noinline)) void send_whole(const neap_report *report, uint64_t stack, uint32_t slot) {
    report_message sent;
    sent.block = report->block;
    sent.old = report->old;
    sent.size = report->size;
    sent.stack = stack;
    sent.thread = thread_number();
    sent.slot = (uint16_t)slot;
    sent.kind = (uint8_t)report->kind;
    sent.is_offset = report->is_offset != 0;
    size_t size = put_name(sent.names, report->name);
    if (report->kind == REPORT_PARENT)
        size += put_name(sent.names + size, report->parent);
    send_message(MESSAGE_REPORT, &sent, offsetof(report_message, names) + size);
    if (slot < REPORTER_SLOTS)
        process->is_reporter_sent[slot] = true;
}

static void send_report(const neap_report *report) {
    if (!process || !is_recording())
        return;
    if (report->kind == REPORT_END_FRAME) {
        send_mark(MARK_TELEMETRY, NULL);
        return;
    }
    bool is_short = report->kind == REPORT_ALLOC || report->kind == REPORT_FREE;
    uint32_t slot = is_short ? slot_for(report) : REPORTER_SLOTS;
    uint64_t stack = report->kind <= REPORT_RESIZE ? stack_key(report->frame) : 0;
    if (LIKELY(slot < REPORTER_SLOTS && process->is_reporter_sent[slot]))
        send_call(report->kind == REPORT_ALLOC ? MESSAGE_REPORTED_ALLOC : MESSAGE_REPORTED_FREE,
                  (call_message){.address = report->block, .size = report->size, .stack = stack, .ns = slot},
                  ticks_now());
    else
        send_whole(report, stack, slot);
}

__attribute__((visibility("default")))
const neap_report_hook report_hook __asm__(NEAP_REPORT_SYMBOL) = {send_report};
