#include "describe.h"

#include "trace/reader.h"

#include <inttypes.h>

static void describe_frame(GString *text, const trace_frame *frame) {
    g_string_append_printf(text, "frame of %" PRIu64 " ns, %" PRIu64 " faults\n", frame->ns,
                           frame->page_faults);
    if (frame->resident_bytes)
        g_string_append_printf(text, "  %" PRIu64 " bytes resident\n", frame->resident_bytes);
    if (frame->cpu_ns)
        g_string_append_printf(text, "  thread %u ran %" PRIu64 " ns\n", frame->thread, frame->cpu_ns);
    for (uint32_t i = 0; i < frame->fault_count; i++)
        g_string_append_printf(text, "  %" PRIu64 " faults of kind %u at stack %u in a block of stack %u\n",
                               frame->faults[i].count, frame->faults[i].kind, frame->faults[i].stack,
                               frame->faults[i].block_stack);
    for (uint32_t i = 0; i < frame->sample_count; i++) {
        const trace_sample *sample = &frame->samples[i];
        g_string_append_printf(
            text, "  %u %s: %" PRIu64 "/%" PRIu64 " %s, %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
            sample->allocator, sample->name, sample->used, sample->capacity,
            sample->unit == NEAP_ITEMS ? "items" : "bytes", sample->peak, sample->wanted, sample->failures,
            sample->evictions);
    }
}

static void describe_call(GString *text, const trace_reader *reader, const char *verb,
                          const trace_event *event) {
    g_string_append_printf(text, "%s %u: size %" PRIu64 ", align %u, thread %u, %u ns", verb, event->block,
                           event->size, event->align, event->thread, event->ns);
    trace_stack stack = trace_get_stack(reader, event->stack);
    for (uint32_t i = 0; i < stack.depth; i++) {
        trace_module module = {"", "", ""};
        if (stack.places[i].module != TRACE_NO_MODULE)
            module = trace_get_module(reader, stack.places[i].module);
        g_string_append_printf(text, " %s(%s%s%s)+%" PRIx64, module.path, module.build_id,
                               *module.fingerprint ? "#" : "", module.fingerprint, stack.places[i].offset);
    }
    g_string_append_c(text, '\n');
}

static void describe_event(GString *text, const trace_reader *reader, const trace_event *event) {
    switch (event->kind) {
    case TRACE_ALLOC:
        describe_call(text, reader, "alloc", event);
        break;
    case TRACE_RESIZE:
        describe_call(text, reader, "resize", event);
        break;
    case TRACE_FREE:
        describe_call(text, reader, "free", event);
        break;
    case TRACE_FRAME:
        describe_frame(text, event->frame);
        break;
    }
}

static void describe_ending(GString *text, const trace_info *info) {
    static const char *const endings[] = {"cut", "exited", "frame limit", "killed"};
    for (uint32_t i = 0; i < info->gap_count; i++)
        g_string_append_printf(text, "gap %u from frame %" PRIu64 ": %s\n", info->gaps[i].cause,
                               info->gaps[i].frame, info->gaps[i].subject);
    if (info->has_kernel_events)
        g_string_append(text, "kernel events\n");
    if (info->shutdown_ns)
        g_string_append_printf(text, "shutdown of %" PRIu64 " ns\n", info->shutdown_ns);
    g_string_append_printf(text, "%s %d", endings[info->ending], info->signal);
}

char *describe(const void *bytes, size_t size) {
    GString *text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(trace_reader) reader = trace_open_stream(fmemopen((void *)bytes, size, "r"), "FILE", &error);
    if (reader) {
        const trace_info *info = trace_get_info(reader);
        for (const char *const *word = info->command; *word; word++)
            g_string_append_printf(text, "argument %s\n", *word);
        for (trace_event event; trace_next(reader, &event, &error);)
            describe_event(text, reader, &event);
        if (!error)
            describe_ending(text, info);
    }
    if (error)
        g_string_append(text, error->message);
    return g_string_free(text, FALSE);
}

char *describe_columns(const column columns[COLUMN_COUNT]) {
    static ZSTD_CCtx *packer;
    if (!packer)
        packer = ZSTD_createCCtx();
    g_autofree char *bytes = NULL;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    header_write(out);
    chunk_write(out, packer, columns);
    fclose(out);
    return describe(bytes, size);
}
