#include "writer.h"

#include "chunk.h"
#include "matcher.h"
#include "number_map.h"

#include <string.h>

// A chunk ends once it is past a limit. The columns have room for the largest record beyond that.
enum {
    CHUNK_RECORDS = 1 << 16,
    CHUNK_DETAILS = 256 << 10,
    LARGEST_RECORD = (TRACE_MAX_ALLOCATORS * 7 + 3) * MAX_NUMBER_SIZE,
    COLUMN_CAPACITY = (CHUNK_RECORDS + 1) * MAX_NUMBER_SIZE
};
G_STATIC_ASSERT(CHUNK_DETAILS + LARGEST_RECORD <= COLUMN_CAPACITY);
// The column of records has one byte for each, and the last four end the chunk at CHUNK_DETAILS.
G_STATIC_ASSERT(ZSTD_COMPRESSBOUND((COLUMN_DETAILS - 1) * COLUMN_CAPACITY + CHUNK_RECORDS + 1 +
                                   (COLUMN_COUNT - COLUMN_DETAILS) * CHUNK_DETAILS + LARGEST_RECORD) <=
                MAX_CHUNK_SIZE);

struct trace_writer {
    FILE *out;
    int failure;
    ZSTD_CCtx *packer;
    column columns[COLUMN_COUNT];
    number_map live;                  // blocks by their addresses
    GHashTable *threads, *allocators; // the file's numbers by the caller's, and by name
    GHashTable *reporters[2];         // one more than their numbers, by name: for addresses and for offsets
    uint64_t last_address;
    uint32_t module_count, stack_count;
    uint64_t frame_count;
    bool has_thread;
    uint32_t thread; // of the last call, by the caller's number
    block_numbers numbers;
    struct {
        block_matcher *matcher;
        trace_info info;
        GArray *events;
    } heap; // what is reported as the general heap, which is reporter 0 here
};

static size_t column_size(const trace_writer *writer, column_name name) {
    return (size_t)(writer->columns[name].end - writer->columns[name].begin);
}

int trace_writer_flush(trace_writer *writer) {
    if (!writer->failure && column_size(writer, COLUMN_RECORDS) > 0)
        writer->failure = chunk_write(writer->out, writer->packer, writer->columns);
    for (int i = 0; i < COLUMN_COUNT; i++)
        writer->columns[i].end = writer->columns[i].begin;
    return writer->failure;
}

static void put_number(trace_writer *writer, column_name name, uint64_t number) {
    writer->columns[name].end = encode_number(writer->columns[name].end, number);
}

static void put_detail(trace_writer *writer, uint64_t number) {
    put_number(writer, COLUMN_DETAILS, number);
}

static void put_text(trace_writer *writer, const char *text) {
    column *details = &writer->columns[COLUMN_DETAILS];
    details->end = encode_text(details->end, text, strnlen(text, TRACE_MAX_TEXT));
}

static bool chunk_is_full(const trace_writer *writer) {
    return column_size(writer, COLUMN_RECORDS) >= CHUNK_RECORDS ||
           column_size(writer, COLUMN_DETAILS) >= CHUNK_DETAILS ||
           column_size(writer, COLUMN_OVERFLOWS) >= CHUNK_DETAILS ||
           column_size(writer, COLUMN_USAGE) >= CHUNK_DETAILS ||
           column_size(writer, COLUMN_REPORTS) >= CHUNK_DETAILS;
}

static void begin_record(trace_writer *writer, record_kind kind) {
    if (chunk_is_full(writer))
        trace_writer_flush(writer);
    *writer->columns[COLUMN_RECORDS].end++ = (uint8_t)kind;
}

trace_writer *trace_writer_new(FILE *out, const char *const *command) {
    trace_writer *writer = g_new0(trace_writer, 1);
    writer->out = out;
    writer->packer = ZSTD_createCCtx();
    for (int i = 0; i < COLUMN_COUNT; i++)
        writer->columns[i].begin = writer->columns[i].end = g_malloc(COLUMN_CAPACITY);
    number_map_init(&writer->live);
    writer->threads = g_hash_table_new(NULL, NULL);
    writer->allocators = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < 2; i++)
        writer->reporters[i] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    writer->stack_count = 1;
    writer->heap.info.system = "";
    writer->heap.events = g_array_new(FALSE, FALSE, sizeof(trace_event));
    writer->heap.matcher = matcher_new(&writer->heap.info, writer->heap.events);
    matcher_name(writer->heap.matcher, GENERAL_HEAP);

    writer->failure = header_write(out);
    for (; *command && !chunk_is_full(writer); command++) {
        begin_record(writer, RECORD_ARGUMENT);
        put_text(writer, *command);
    }
    trace_writer_flush(writer);
    return writer;
}

int trace_writer_finish(trace_writer *writer, trace_ending ending, int signal) {
    if (ending != TRACE_CUT) {
        begin_record(writer, RECORD_END);
        put_detail(writer, ending);
        put_detail(writer, (uint64_t)signal);
    }
    int failure = trace_writer_flush(writer);
    ZSTD_freeCCtx(writer->packer);
    for (int i = 0; i < COLUMN_COUNT; i++)
        g_free(writer->columns[i].begin);
    number_map_destroy(&writer->live);
    g_hash_table_unref(writer->threads);
    g_hash_table_unref(writer->allocators);
    for (int i = 0; i < 2; i++)
        g_hash_table_unref(writer->reporters[i]);
    matcher_free(writer->heap.matcher);
    g_array_unref(writer->heap.events);
    g_free(writer->numbers.blocks);
    g_free(writer);
    return failure;
}

uint32_t trace_write_module(trace_writer *writer, trace_module module) {
    begin_record(writer, RECORD_MODULE);
    put_text(writer, module.path);
    put_text(writer, module.build_id);
    put_text(writer, module.fingerprint ? module.fingerprint : "");
    return writer->module_count++;
}

uint32_t trace_write_stack(trace_writer *writer, trace_stack stack) {
    uint32_t depth = MIN(stack.depth, TRACE_MAX_DEPTH);
    begin_record(writer, RECORD_STACK);
    put_detail(writer, depth);
    for (uint32_t i = 0; i < depth; i++) {
        put_detail(writer, (uint32_t)(stack.places[i].module + 1));
        put_detail(writer, stack.places[i].offset);
    }
    return writer->stack_count++;
}

void trace_write_gap(trace_writer *writer, trace_gap gap) {
    begin_record(writer, RECORD_GAP);
    put_detail(writer, gap.cause);
    put_text(writer, gap.subject);
    put_detail(writer, gap.frame);
}

void trace_write_shutdown(trace_writer *writer, uint64_t ns) {
    begin_record(writer, RECORD_SHUTDOWN);
    put_detail(writer, ns);
}

void trace_write_kernel_events(trace_writer *writer) {
    begin_record(writer, RECORD_KERNEL_EVENTS);
}

// ---- Heap calls ------------------------------------------------------------------------------------------

static void switch_thread(trace_writer *writer, uint32_t thread) {
    gpointer number;
    if (!g_hash_table_lookup_extended(writer->threads, GUINT_TO_POINTER(thread), NULL, &number)) {
        number = GUINT_TO_POINTER(g_hash_table_size(writer->threads));
        g_hash_table_insert(writer->threads, GUINT_TO_POINTER(thread), number);
    }
    begin_record(writer, RECORD_THREAD);
    put_detail(writer, GPOINTER_TO_UINT(number));
    writer->has_thread = true;
    writer->thread = thread;
}

static void begin_call(trace_writer *writer, record_kind kind, trace_call call) {
    if (!writer->has_thread || writer->thread != call.thread)
        switch_thread(writer, call.thread);
    begin_record(writer, kind);
    put_number(writer, COLUMN_STACKS, call.stack);
    put_number(writer, COLUMN_TIMES, call.ns);
}

void trace_write_free(trace_writer *writer, trace_call call, uint64_t address) {
    uint32_t block;
    if (!number_map_take(&writer->live, address, &block))
        return;
    begin_call(writer, RECORD_FREE, call);
    put_number(writer, COLUMN_BLOCKS, block_to_reference(&writer->numbers, block));
    block_release(&writer->numbers, block);
}

// An address that is given out twice was freed in between, by a call that the recorder could not see.
static void vacate(trace_writer *writer, trace_call call, uint64_t address) {
    trace_write_free(writer, (trace_call){.thread = call.thread}, address);
}

void trace_write_alloc(trace_writer *writer, trace_call call, uint64_t address, uint64_t size,
                       uint32_t align) {
    vacate(writer, call, address);
    begin_call(writer, align ? RECORD_ALIGNED_ALLOC : RECORD_ALLOC, call);
    put_number(writer, COLUMN_SIZES, size);
    if (align)
        put_detail(writer, (uint64_t)__builtin_ctz(align));
    number_map_set(&writer->live, address, block_take(&writer->numbers));
}

void trace_write_resize(trace_writer *writer, trace_call call, uint64_t from, uint64_t to, uint64_t size) {
    uint32_t block;
    if (!number_map_take(&writer->live, from, &block)) {
        trace_write_alloc(writer, call, to, size, 0);
        return;
    }
    vacate(writer, call, to);
    begin_call(writer, RECORD_RESIZE, call);
    put_number(writer, COLUMN_BLOCKS, block_to_reference(&writer->numbers, block));
    put_number(writer, COLUMN_SIZES, size);
    number_map_set(&writer->live, to, block);
}

void trace_writer_move(trace_writer *writer, uint64_t from, uint64_t to) {
    uint32_t block;
    if (number_map_take(&writer->live, from, &block))
        number_map_set(&writer->live, to, block);
}

void trace_writer_expect(const trace_writer *writer, uint64_t address) {
    number_map_prefetch(&writer->live, address);
}

// ---- Reports ---------------------------------------------------------------------------------------------

static uint32_t number_reporter(trace_writer *writer, const neap_report *report) {
    GHashTable *known = writer->reporters[report->is_offset != 0];
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(known, report->name));
    if (number == 0) {
        number = g_hash_table_size(writer->reporters[0]) + g_hash_table_size(writer->reporters[1]) + 1;
        g_hash_table_insert(known, g_strdup(report->name), GUINT_TO_POINTER(number));
        begin_record(writer, RECORD_REPORTER);
        column *reports = &writer->columns[COLUMN_REPORTS];
        reports->end = encode_text(reports->end, report->name, strlen(report->name));
        put_number(writer, COLUMN_REPORTS, report->is_offset != 0);
    }
    return number - 1;
}

static bool hooks_have_seen(const trace_writer *writer, const neap_report *report) {
    return report->kind != REPORT_FREE_RANGE && !report->is_offset &&
           number_map_find(&writer->live, report->block)->key != 0 &&
           !matcher_has(writer->heap.matcher, 0, report->kind == REPORT_RESIZE ? report->old : report->block);
}

// A block that the hooks have seen is not written again. The others are matched as in a program's own trace,
// and written as heap calls at addresses that malloc never gives.
static void write_heap_report(trace_writer *writer, trace_call call, const neap_report *report) {
    if (hooks_have_seen(writer, report)) {
        if (report->kind == REPORT_FREE)
            trace_write_free(writer, call, report->block);
        return;
    }
    matcher_take(writer->heap.matcher, 0, report, (trace_event){0});
    for (uint32_t i = 0; i < writer->heap.events->len; i++) {
        const trace_event *event = &g_array_index(writer->heap.events, trace_event, i);
        uint64_t address = UINT64_C(1) << 63 | event->block;
        if (event->kind == TRACE_ALLOC)
            trace_write_alloc(writer, call, address, event->size, 0);
        else if (event->kind == TRACE_RESIZE)
            trace_write_resize(writer, call, address, address, event->size);
        else
            trace_write_free(writer, call, address);
    }
    g_array_set_size(writer->heap.events, 0);
}

void trace_write_report(trace_writer *writer, trace_call call, const neap_report *report) {
    column *reports = &writer->columns[COLUMN_REPORTS];
    if (!is_about_blocks(report)) {
        begin_record(writer, record_of_report(report));
        reports->end = encode_names(reports->end, report);
    } else if (strcmp(report->name, GENERAL_HEAP) == 0) {
        write_heap_report(writer, call, report);
    } else {
        uint32_t reporter = number_reporter(writer, report);
        if (!writer->has_thread || writer->thread != call.thread)
            switch_thread(writer, call.thread);
        begin_record(writer, record_of_report(report));
        reports->end = encode_blocks(reports->end, &writer->last_address, report, reporter, call.stack);
    }
}

// ---- Frames ----------------------------------------------------------------------------------------------

// Defines the allocator if its name is new. False if there are too many.
static bool number_allocator(trace_writer *writer, const trace_sample *sample, uint32_t *number) {
    gpointer known;
    if (g_hash_table_lookup_extended(writer->allocators, sample->name, NULL, &known)) {
        *number = GPOINTER_TO_UINT(known);
        return true;
    }
    *number = g_hash_table_size(writer->allocators);
    if (*number == TRACE_MAX_ALLOCATORS)
        return false;
    g_hash_table_insert(writer->allocators, g_strdup(sample->name), GUINT_TO_POINTER(*number));
    begin_record(writer, RECORD_ALLOCATOR);
    put_text(writer, sample->name);
    put_detail(writer, sample->unit == NEAP_ITEMS);
    return true;
}

static void write_overflow(trace_writer *writer, uint32_t place, const trace_sample *sample) {
    if (sample->overflows == 0 && sample->overflow_peak == 0)
        return;
    begin_record(writer, RECORD_OVERFLOW);
    put_number(writer, COLUMN_OVERFLOWS, place);
    put_number(writer, COLUMN_OVERFLOWS, sample->overflows);
    put_number(writer, COLUMN_OVERFLOWS, sample->overflow_peak);
}

static void write_usage(trace_writer *writer, const trace_frame *frame) {
    for (uint32_t i = 0; i < frame->fault_count; i++) {
        begin_record(writer, RECORD_FAULTS);
        put_number(writer, COLUMN_USAGE, frame->faults[i].kind);
        put_number(writer, COLUMN_USAGE, frame->faults[i].stack);
        put_number(writer, COLUMN_USAGE, frame->faults[i].block_stack);
        put_number(writer, COLUMN_USAGE, frame->faults[i].count);
    }
    if (frame->cpu_ns && (!writer->has_thread || writer->thread != frame->thread))
        switch_thread(writer, frame->thread);
    if (!frame->resident_bytes && !frame->cpu_ns)
        return;
    begin_record(writer, RECORD_USAGE);
    put_number(writer, COLUMN_USAGE, frame->resident_bytes);
    put_number(writer, COLUMN_USAGE, frame->cpu_ns);
}

uint64_t trace_writer_frame(const trace_writer *writer) {
    return writer->frame_count;
}

void trace_write_frame(trace_writer *writer, const trace_frame *frame) {
    uint32_t offered = MIN(frame->sample_count, TRACE_MAX_ALLOCATORS);
    uint32_t kept = 0;
    uint32_t number;
    for (uint32_t i = 0; i < offered; i++)
        if (number_allocator(writer, &frame->samples[i], &number))
            write_overflow(writer, kept++, &frame->samples[i]);

    write_usage(writer, frame);
    writer->frame_count++;
    begin_record(writer, RECORD_FRAME);
    put_detail(writer, frame->ns);
    put_detail(writer, frame->page_faults);
    put_detail(writer, kept);
    for (uint32_t i = 0; i < offered; i++) {
        const trace_sample *sample = &frame->samples[i];
        if (!number_allocator(writer, sample, &number))
            continue;
        const uint64_t values[] = {number,         sample->used,     sample->capacity, sample->peak,
                                   sample->wanted, sample->failures, sample->evictions};
        for (size_t j = 0; j < G_N_ELEMENTS(values); j++)
            put_detail(writer, values[j]);
    }
}
