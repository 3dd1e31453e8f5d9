// The hook of <neap/trace.h>.
#include "../../src/core/name.h"
#include "stack.h"

static void send_report(const neap_report *report) {
    if (!process || !is_recording())
        return;
    if (report->kind == REPORT_END_FRAME) {
        send_mark(MARK_TELEMETRY, NULL);
        return;
    }
    report_message sent;
    sent.block = report->block;
    sent.old = report->old;
    sent.size = report->size;
    sent.thread = thread_number();
    sent.stack = report->kind <= REPORT_RESIZE ? stack_key(report->frame) : 0;
    sent.kind = (uint8_t)report->kind;
    sent.is_offset = report->is_offset != 0;
    size_t size = name_copy(sent.names, REPORTED_NAME_SIZE, report->name) + 1;
    if (report->kind == REPORT_PARENT)
        size += name_copy(sent.names + size, REPORTED_NAME_SIZE, report->parent) + 1;
    send_message(MESSAGE_REPORT, &sent, offsetof(report_message, names) + size);
}

__attribute__((visibility("default")))
const neap_report_hook report_hook __asm__(NEAP_REPORT_SYMBOL) = {send_report};
