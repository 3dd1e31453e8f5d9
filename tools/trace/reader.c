#include "reader_state.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static uint64_t get_detail(trace_reader *reader) {
    return get_number(reader, COLUMN_DETAILS);
}

static char *get_text(trace_reader *reader) {
    uint32_t size = get_below(reader, COLUMN_DETAILS, TRACE_MAX_TEXT + 1);
    column *from = &reader->columns[COLUMN_DETAILS];
    if (size > 0 && size > from->end - from->begin)
        size = (uint32_t)refuse(reader, "has a text with no end");
    if (size == 0)
        return g_string_chunk_insert_const(reader->texts, "");
    from->begin += size;
    return g_string_chunk_insert_len(reader->texts, (const char *)from->begin - size, size);
}

// ---- Records that define something -----------------------------------------------------------------------

static void read_thread(trace_reader *reader) {
    reader->thread = get_below(reader, COLUMN_DETAILS, (uint64_t)reader->thread_count + 1);
    reader->thread_count = MAX(reader->thread_count, reader->thread + 1);
}

// A game's stacks can take a hundred megabytes, whose first touch is a tenth of a report's time in small
// pages.
static trace_place *take_places(trace_reader *reader, uint32_t count) {
    enum { SLAB_SIZE = 2 << 20 };
    if (count > reader->places_left) {
        void *slab = aligned_alloc(SLAB_SIZE, SLAB_SIZE);
        if (slab && reader->slabs->len > 0)
            madvise(slab, SLAB_SIZE, MADV_HUGEPAGE);
        reader->next_place = slab ? slab : g_malloc(SLAB_SIZE);
        reader->places_left = SLAB_SIZE / sizeof(trace_place);
        g_ptr_array_add(reader->slabs, reader->next_place);
    }
    reader->places_left -= count;
    reader->next_place += count;
    return reader->next_place - count;
}

static void skip_details(trace_reader *reader, uint32_t count) {
    column from = reader->columns[COLUMN_DETAILS];
    while (count > 0 && from.begin != from.end)
        count -= *from.begin++ < 0x80;
    reader->columns[COLUMN_DETAILS] = from;
    if (count > 0)
        refuse(reader, "has a number with no end");
}

static void read_stack(trace_reader *reader) {
    uint32_t depth = get_below(reader, COLUMN_DETAILS, TRACE_MAX_DEPTH + 1);
    trace_stack stack = {0};
    if (reader->skips_stacks) {
        skip_details(reader, 2 * depth);
    } else if (depth > 0) {
        trace_place *places = take_places(reader, depth);
        for (uint32_t i = 0; i < depth; i++) {
            places[i].module = get_below(reader, COLUMN_DETAILS, (uint64_t)reader->modules->len + 1) - 1;
            places[i].offset = get_detail(reader);
        }
        stack = (trace_stack){places, depth};
    }
    reader->info.stack_count = g_array_append_val(reader->stacks, stack)->len;
}

static bool is_hexadecimal(const char *text) {
    return text[strspn(text, "0123456789abcdef")] == '\0';
}

static void read_module(trace_reader *reader) {
    trace_module module;
    module.path = get_text(reader);
    if (g_strcmp0(reader->info.system, "windows") == 0) // so that one separator serves every reader
        g_strdelimit((char *)module.path, "\\", '/');
    module.build_id = get_text(reader);
    module.fingerprint = reader->source.version > 1 ? get_text(reader) : "";
    if (!is_hexadecimal(module.build_id) || !is_hexadecimal(module.fingerprint))
        refuse(reader, "has a build id that is not hexadecimal");
    reader->info.module_count = g_array_append_val(reader->modules, module)->len;
}

static void read_allocator(trace_reader *reader) {
    trace_sample allocator = {.allocator = reader->allocators->len, .name = get_text(reader)};
    allocator.unit = get_below(reader, COLUMN_DETAILS, 2) ? NEAP_ITEMS : NEAP_BYTES;
    if (allocator.allocator == TRACE_MAX_ALLOCATORS)
        refuse(reader, "names too many allocators");
    g_array_append_val(reader->allocators, allocator);
}

static void read_end(trace_reader *reader) {
    reader->info.ending = (trace_ending)get_below(reader, COLUMN_DETAILS, TRACE_KILLED + 1);
    reader->info.signal = (int)get_below(reader, COLUMN_DETAILS, 256);
    reader->ended = true;
}

static void add_gap(trace_reader *reader, trace_gap gap) {
    reader->info.gap_count = g_array_append_val(reader->gaps, gap)->len;
    reader->info.gaps = &g_array_index(reader->gaps, trace_gap, 0);
}

static void read_gap(trace_reader *reader) {
    uint64_t cause = get_detail(reader);
    trace_gap gap = {.cause = cause <= TRACE_GAP_FRAMES ? (trace_gap_cause)cause : TRACE_GAP_OTHER};
    gap.subject = get_text(reader);
    gap.frame = get_detail(reader);
    add_gap(reader, gap);
}

static void read_overflow(trace_reader *reader) {
    uint32_t place = get_below(reader, COLUMN_OVERFLOWS, TRACE_MAX_ALLOCATORS);
    reader->overflows[place].frame_count = reader->frame_count + 1;
    reader->overflows[place].count = get_number(reader, COLUMN_OVERFLOWS);
    reader->overflows[place].peak = get_number(reader, COLUMN_OVERFLOWS);
}

static void read_usage(trace_reader *reader) {
    reader->resident_bytes = get_number(reader, COLUMN_USAGE);
    reader->cpu_ns = get_number(reader, COLUMN_USAGE);
}

static void read_faults(trace_reader *reader) {
    uint64_t kind = get_number(reader, COLUMN_USAGE);
    trace_faults faults = {.kind = kind < TRACE_FAULT_LOST ? (trace_fault_kind)kind : TRACE_FAULT_LOST};
    faults.stack = get_below(reader, COLUMN_USAGE, reader->info.stack_count);
    faults.block_stack = get_below(reader, COLUMN_USAGE, reader->info.stack_count);
    faults.count = get_number(reader, COLUMN_USAGE);
    g_array_append_val(reader->next_faults, faults);
}

// A record of a later neap has its values in columns of its own, so there is nothing to read.
static void skip_record(trace_reader *reader, unsigned kind) {
    if (kind < RECORD_FIRST_VITAL || reader->skipped_vital_record)
        return;
    reader->skipped_vital_record = true;
    add_gap(reader, (trace_gap){TRACE_GAP_OTHER, "it has records that only a later neap can read",
                                reader->frame_count});
}

// ---- Records that are events -----------------------------------------------------------------------------

static inline __attribute__((always_inline)) void read_call(trace_reader *reader, trace_event_kind kind,
                                                            trace_event *event) {
    *event = (trace_event){.kind = kind, .thread = reader->thread};
    event->stack = get_below(reader, COLUMN_STACKS, reader->info.stack_count);
    event->ns = get_below(reader, COLUMN_TIMES, UINT64_C(1) << 32);
    if (kind != TRACE_FREE)
        event->size = get_number(reader, COLUMN_SIZES);

    block_numbers *numbers = &reader->numbers;
    if (kind == TRACE_ALLOC && numbers->count == INT32_MAX)
        refuse(reader, "makes too many blocks");
    else if (kind == TRACE_ALLOC)
        event->block = block_take(numbers);
    else if (!block_from_reference(numbers, get_number(reader, COLUMN_BLOCKS), &event->block))
        refuse(reader, "names a block that is not live");
    else if (kind == TRACE_FREE)
        block_release(numbers, event->block);
}

static void take_usage(trace_reader *reader, trace_frame *frame) {
    GArray *faults = reader->next_faults;
    reader->next_faults = g_array_set_size(reader->faults, 0);
    reader->faults = faults;
    frame->faults = (const void *)faults->data;
    frame->fault_count = faults->len;
    frame->resident_bytes = reader->resident_bytes;
    frame->cpu_ns = reader->cpu_ns;
    frame->thread = reader->thread;
    reader->resident_bytes = reader->cpu_ns = 0;
}

static void read_frame(trace_reader *reader, trace_event *event) {
    trace_frame *frame = &reader->frame;
    *event = (trace_event){.kind = TRACE_FRAME, .frame = frame};
    reader->frame_count++;
    take_usage(reader, frame);
    frame->ns = get_detail(reader);
    frame->page_faults = get_detail(reader);
    frame->samples = reader->samples;
    frame->sample_count = get_below(reader, COLUMN_DETAILS, TRACE_MAX_ALLOCATORS + 1);
    for (uint32_t i = 0; i < frame->sample_count; i++) {
        uint32_t allocator = get_below(reader, COLUMN_DETAILS, reader->allocators->len);
        if (reader->fault)
            return;
        trace_sample *sample = &reader->samples[i];
        *sample = g_array_index(reader->allocators, trace_sample, allocator);
        sample->used = get_detail(reader);
        sample->capacity = get_detail(reader);
        sample->peak = get_detail(reader);
        sample->wanted = get_detail(reader);
        sample->failures = get_detail(reader);
        sample->evictions = get_detail(reader);
        if (reader->overflows[i].frame_count == reader->frame_count) {
            sample->overflows = reader->overflows[i].count;
            sample->overflow_peak = reader->overflows[i].peak;
        }
    }
}

// These two return whether the record was an event. The rare kinds are kept out of trace_next's loop.
static __attribute__((noinline)) bool read_rare_record(trace_reader *reader, unsigned kind,
                                                       trace_event *event) {
    if (kind > RECORD_END && reader->source.version == 1)
        return refuse(reader, "has a record of no known kind");
    switch (kind) {
    case RECORD_ALIGNED_ALLOC:
        read_call(reader, TRACE_ALLOC, event);
        event->align = UINT32_C(1) << get_below(reader, COLUMN_DETAILS, 32);
        return reader->gives_heap;
    case RECORD_RESIZE:
        read_call(reader, TRACE_RESIZE, event);
        return reader->gives_heap;
    case RECORD_FRAME:
        read_frame(reader, event);
        add_reported_samples(reader);
        return true;
    case RECORD_THREAD:
        read_thread(reader);
        return false;
    case RECORD_STACK:
        read_stack(reader);
        return false;
    case RECORD_MODULE:
        read_module(reader);
        return false;
    case RECORD_ALLOCATOR:
        read_allocator(reader);
        return false;
    case RECORD_END:
        read_end(reader);
        return false;
    case RECORD_ARGUMENT:
        return refuse(reader, "has an argument out of place");
    case RECORD_GAP:
        read_gap(reader);
        return false;
    case RECORD_SHUTDOWN:
        reader->info.shutdown_ns = get_detail(reader);
        return false;
    case RECORD_OVERFLOW:
        read_overflow(reader);
        return false;
    case RECORD_USAGE:
        read_usage(reader);
        return false;
    case RECORD_FAULTS:
        read_faults(reader);
        return false;
    case RECORD_KERNEL_EVENTS:
        reader->info.has_kernel_events = true;
        return false;
    default:
        if (!read_reported_record(reader, kind))
            skip_record(reader, kind);
        return false;
    }
}

static inline bool read_record(trace_reader *reader, trace_event *event) {
    unsigned kind = *reader->columns[COLUMN_RECORDS].begin++;
    if (kind == RECORD_ALLOC)
        read_call(reader, TRACE_ALLOC, event);
    else if (kind == RECORD_FREE)
        read_call(reader, TRACE_FREE, event);
    else
        return read_rare_record(reader, kind, event);
    return reader->gives_heap;
}

// ---- The stream ------------------------------------------------------------------------------------------

static bool has_record(const trace_reader *reader) {
    return reader->columns[COLUMN_RECORDS].begin != reader->columns[COLUMN_RECORDS].end;
}

static __attribute__((noinline)) void next_chunk(trace_reader *reader, GError **error) {
    for (int i = 0; i < COLUMN_COUNT; i++)
        if (reader->columns[i].begin != reader->columns[i].end) {
            refuse(reader, "has values that no record uses");
            return;
        }
    reader->ended = !chunk_read(&reader->source, reader->columns, error);
}

// One reported record may make many events, as when it frees a range.
static bool give_reported(reported_state *reports, trace_event *event) {
    *event = g_array_index(reports->events, trace_event, reports->given++);
    if (reports->given == reports->events->len)
        reports->given = g_array_set_size(reports->events, 0)->len;
    return true;
}

bool trace_next(trace_reader *reader, trace_event *event, GError **error) {
    while (!reader->ended && !reader->fault) {
        if (reader->reports.events->len > 0)
            return give_reported(&reader->reports, event);
        if (!has_record(reader))
            next_chunk(reader, error);
        else if (read_record(reader, event) && !reader->fault)
            return true;
    }
    return reader->fault && chunk_damaged(&reader->source, reader->fault, error);
}

static bool read_command(trace_reader *reader, GError **error) {
    GError *failure = NULL;
    next_chunk(reader, &failure);
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    while (has_record(reader) && *reader->columns[COLUMN_RECORDS].begin == RECORD_ARGUMENT) {
        reader->columns[COLUMN_RECORDS].begin++;
        g_ptr_array_add(reader->command, get_text(reader));
    }
    g_ptr_array_add(reader->command, NULL);
    reader->info.command = (const char *const *)reader->command->pdata;
    return true;
}

trace_reader *trace_open_stream(FILE *stream, const char *name, GError **error) {
    trace_reader *reader = g_new0(trace_reader, 1);
    reader->texts = g_string_chunk_new(4096);
    reader->command = g_ptr_array_new();
    reader->modules = g_array_new(FALSE, FALSE, sizeof(trace_module));
    reader->allocators = g_array_new(FALSE, FALSE, sizeof(trace_sample));
    reader->gaps = g_array_new(FALSE, FALSE, sizeof(trace_gap));
    reader->faults = g_array_new(FALSE, FALSE, sizeof(trace_faults));
    reader->next_faults = g_array_new(FALSE, FALSE, sizeof(trace_faults));
    reader->stacks = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(trace_stack)), 1);
    reader->slabs = g_ptr_array_new_with_free_func(g_free);
    reader->info.stack_count = 1;
    reader->gives_heap = true;
    reported_state_init(&reader->reports, &reader->info);

    struct stat file;
    if (fileno(stream) >= 0 && fstat(fileno(stream), &file) == 0 && S_ISREG(file.st_mode))
        reader->file_size = (uint64_t)file.st_size;
    if (chunk_source_open(&reader->source, stream, name, error) && read_command(reader, error))
        return reader;
    trace_close(reader);
    return NULL;
}

trace_reader *trace_open(const char *path, GError **error) {
    FILE *stream = fopen(path, "rbe");
    if (stream)
        return trace_open_stream(stream, path, error);
    int cause = errno;
    g_set_error(error, G_FILE_ERROR, (int)g_file_error_from_errno(cause), "cannot open %s: %s", path,
                g_strerror(cause));
    return NULL;
}

void trace_close(trace_reader *reader) {
    if (!reader)
        return;
    chunk_source_close(&reader->source);
    g_ptr_array_unref(reader->slabs);
    g_array_unref(reader->stacks);
    g_array_unref(reader->modules);
    g_array_unref(reader->allocators);
    g_array_unref(reader->gaps);
    g_array_unref(reader->faults);
    g_array_unref(reader->next_faults);
    reported_state_clear(&reader->reports);
    g_ptr_array_unref(reader->command);
    g_string_chunk_free(reader->texts);
    g_free(reader->numbers.blocks);
    g_free(reader);
}

void trace_skip_stacks(trace_reader *reader) {
    reader->skips_stacks = true;
}

const trace_info *trace_get_info(const trace_reader *reader) {
    return &reader->info;
}

trace_stack trace_get_stack(const trace_reader *reader, uint32_t stack) {
    return g_array_index(reader->stacks, trace_stack, stack);
}

trace_module trace_get_module(const trace_reader *reader, uint32_t module) {
    return g_array_index(reader->modules, trace_module, module);
}

double trace_progress(const trace_reader *reader) {
    return reader->file_size ? MIN(1.0, (double)reader->source.offset / (double)reader->file_size) : 0;
}

bool trace_is_file(const char *path) {
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    char magic[MAGIC_SIZE];
    bool is_trace =
        fread(magic, sizeof magic, 1, file) == 1 && memcmp(magic, FORMAT_MAGIC, sizeof magic) == 0;
    fclose(file);
    return is_trace;
}
