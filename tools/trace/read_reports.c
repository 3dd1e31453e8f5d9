// Reads the records that come from <neap/trace.h>, and chooses whose blocks become events.
#include "reader_state.h"

#include <string.h>

typedef struct {
    uint32_t index; // in trace_info.reporters
    bool is_offset;
} numbered_reporter;

// A telemetry may sample one allocator several times in a frame, and two allocators may share a name.
typedef struct {
    const char *name;
    uint64_t index;
    trace_sample sample;
} pending_sample;

// Equal names give one pointer.
static const char *get_name(trace_reader *reader) {
    char name[NEAP_NAME_SIZE] = {0};
    uint32_t size = get_below(reader, COLUMN_REPORTS, sizeof name);
    column *from = &reader->columns[COLUMN_REPORTS];
    if (size > from->end - from->begin)
        refuse(reader, "has a text with no end");
    else if (size > 0)
        memcpy(name, (from->begin += size) - size, size);
    return g_string_chunk_insert_const(reader->texts, name);
}

static uint64_t get_reported(trace_reader *reader) {
    return get_number(reader, COLUMN_REPORTS);
}

static void read_reporter(trace_reader *reader) {
    numbered_reporter added = {matcher_name(reader->reports.matcher, get_name(reader)), false};
    added.is_offset = get_below(reader, COLUMN_REPORTS, 2);
    g_array_append_val(reader->reports.reporters, added);
}

static void read_blocks(trace_reader *reader, unsigned kind) {
    reported_state *reports = &reader->reports;
    neap_report report = {.kind = kind - RECORD_REPORTED_ALLOC};
    trace_event call = {.thread = reader->thread};
    uint32_t number = get_below(reader, COLUMN_REPORTS, reports->reporters->len);
    if (takes_stack(&report))
        call.stack = get_below(reader, COLUMN_REPORTS, reader->info.stack_count);
    if (report.kind == REPORT_RESIZE)
        report.old = decode_address(&reports->last_address, get_reported(reader));
    report.block = decode_address(&reports->last_address, get_reported(reader));
    if (report.kind != REPORT_FREE)
        report.size = get_reported(reader);
    if (reader->fault)
        return;
    numbered_reporter reporter = g_array_index(reports->reporters, numbered_reporter, number);
    report.is_offset = reporter.is_offset;
    matcher_take(reports->matcher, reporter.index, &report, call);
}

static void read_marker(trace_reader *reader) {
    trace_marker marker = {get_name(reader), reader->frame_count};
    reader->info.marker_count = g_array_append_val(reader->reports.markers, marker)->len;
    reader->info.markers = &g_array_index(reader->reports.markers, trace_marker, 0);
}

// A name keeps its first parent, since later allocators of that name are mostly passing copies. It takes the
// largest size.
static void read_parent(trace_reader *reader) {
    GArray *members = reader->reports.members;
    trace_member member = {.name = get_name(reader)};
    member.parent = get_name(reader);
    member.bytes = get_reported(reader);
    uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(reader->reports.member_places, member.name));
    if (place == 0) {
        place = g_array_append_val(members, member)->len;
        g_hash_table_insert(reader->reports.member_places, (void *)member.name, GUINT_TO_POINTER(place));
    }
    trace_member *known = &g_array_index(members, trace_member, place - 1);
    known->bytes = MAX(known->bytes, member.bytes);
    reader->info.members = &g_array_index(members, trace_member, 0);
    reader->info.member_count = members->len;
}

static void read_own_trace(trace_reader *reader) {
    if (reader->info.system || reader->numbers.count > 0 || reader->info.reporter_count > 0)
        refuse(reader, "says out of place who wrote it");
    reader->info.system = get_name(reader);
    reader->info.processor = get_name(reader);
    reader->gives_heap = false;
}

// ---- Samples ---------------------------------------------------------------------------------------------

// Numbers the names as RECORD_ALLOCATOR does. False if there are too many.
static bool name_sample(trace_reader *reader, const char *name, unsigned earlier, trace_sample *sample) {
    g_autofree char *distinct = earlier ? g_strdup_printf("%s #%u", name, earlier + 1) : g_strdup(name);
    sample->name = g_string_chunk_insert_const(reader->texts, distinct);
    GArray *known = reader->allocators;
    for (sample->allocator = 0; sample->allocator < known->len; sample->allocator++)
        if (g_array_index(known, trace_sample, sample->allocator).name == sample->name)
            return true;
    return known->len < TRACE_MAX_ALLOCATORS && g_array_append_vals(known, sample, 1);
}

static void read_sample(trace_reader *reader) {
    pending_sample next = {.name = get_name(reader)};
    trace_sample *sample = &next.sample;
    next.index = get_reported(reader);
    sample->unit = get_below(reader, COLUMN_REPORTS, 2) ? NEAP_ITEMS : NEAP_BYTES;
    uint64_t *const values[] = {&sample->used,      &sample->capacity,     &sample->peak,
                                &sample->wanted,    &sample->failures,     &sample->evictions,
                                &sample->overflows, &sample->overflow_peak};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        *values[i] = get_reported(reader);

    GArray *pending = reader->reports.samples;
    unsigned earlier = 0;
    for (uint32_t i = 0; i < pending->len; i++) {
        pending_sample *older = &g_array_index(pending, pending_sample, i);
        if (older->name == next.name && older->index == next.index) {
            sample->name = older->sample.name;
            sample->allocator = older->sample.allocator;
            sample->failures += older->sample.failures;
            sample->evictions += older->sample.evictions;
            sample->overflows += older->sample.overflows;
            *older = next;
            return;
        }
        earlier += older->name == next.name;
    }
    if (pending->len < TRACE_MAX_ALLOCATORS && name_sample(reader, next.name, earlier, sample))
        g_array_append_val(pending, next);
}

void add_reported_samples(trace_reader *reader) {
    GArray *pending = reader->reports.samples;
    for (uint32_t i = 0; i < pending->len && reader->frame.sample_count < TRACE_MAX_ALLOCATORS; i++)
        reader->samples[reader->frame.sample_count++] = g_array_index(pending, pending_sample, i).sample;
    g_array_set_size(pending, 0);
}

// ---- The reader's part -----------------------------------------------------------------------------------

bool read_reported_record(trace_reader *reader, unsigned kind) {
    if (kind >= RECORD_REPORTED_ALLOC && kind <= RECORD_REPORTED_RANGE)
        read_blocks(reader, kind);
    else if (kind == RECORD_REPORTER)
        read_reporter(reader);
    else if (kind == RECORD_MARKER)
        read_marker(reader);
    else if (kind == RECORD_PARENT)
        read_parent(reader);
    else if (kind == RECORD_SAMPLE)
        read_sample(reader);
    else if (kind == RECORD_OWN_TRACE)
        read_own_trace(reader);
    else
        return false;
    return true;
}

void reported_state_init(reported_state *reports, trace_info *info) {
    *reports = (reported_state){.events = g_array_new(FALSE, FALSE, sizeof(trace_event)),
                                .reporters = g_array_new(FALSE, FALSE, sizeof(numbered_reporter)),
                                .markers = g_array_new(FALSE, FALSE, sizeof(trace_marker)),
                                .members = g_array_new(FALSE, TRUE, sizeof(trace_member)),
                                .samples = g_array_new(FALSE, FALSE, sizeof(pending_sample)),
                                .member_places = g_hash_table_new(NULL, NULL)};
    reports->matcher = matcher_new(info, reports->events);
}

void reported_state_clear(reported_state *reports) {
    matcher_free(reports->matcher);
    g_array_unref(reports->events);
    g_array_unref(reports->reporters);
    g_array_unref(reports->markers);
    g_array_unref(reports->members);
    g_array_unref(reports->samples);
    g_hash_table_unref(reports->member_places);
}

// ---- Choosing --------------------------------------------------------------------------------------------

void trace_choose(trace_reader *reader, const trace_choice *choice) {
    matcher_choose(reader->reports.matcher, choice);
    reader->gives_heap = !choice;
}

trace_choice *trace_choice_new(const char *pattern, bool is_name) {
    if (!pattern || (is_name ? strcmp : g_ascii_strcasecmp)(pattern, GENERAL_HEAP) == 0)
        return NULL;
    trace_choice *choice = g_new(trace_choice, 1);
    *choice = (trace_choice){g_strdup(pattern), is_name, g_hash_table_new(NULL, NULL), false};
    return choice;
}

void trace_choice_learn(trace_choice *choice, trace_reader *reader) {
    if (!choice || choice->is_name)
        return;
    choice->is_learning = true;
    trace_choose(reader, choice);
    for (trace_event event; trace_next(reader, &event, NULL);) {
    }
    choice->is_learning = false;
}

void trace_choice_free(trace_choice *choice) {
    g_hash_table_unref(choice->holders);
    g_free(choice->pattern);
    g_free(choice);
}
