#include "transcript.h"

#include "analysis/keep_names.h"
#include "code_map.h"
#include "trace/fingerprint.h"

#include <stddef.h>
#include <string.h>

enum {
    MAX_DOUBTS = 240, // marks without one of the leader's, after which it counts as silent
    MAX_HELD_BYTES = 64 << 20
};

void transcript_init(transcript *text, trace_writer *writer, const mark_message *start, bool by_function,
                     uint64_t frame_limit) {
    *text = (transcript){.writer = writer,
                         .frame_limit = frame_limit,
                         .judge = {.by_function = by_function},
                         .held = g_byte_array_new(),
                         .reporters = g_array_new(FALSE, TRUE, sizeof(neap_report)),
                         .blind_spots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    number_map_init(&text->modules_by_key);
    number_map_init(&text->modules_by_content);
    number_map_init(&text->stacks_by_key);
    number_map_init(&text->stacks_by_content);
    frames_init(&text->frames, start);
}

void transcript_destroy(transcript *text) {
    number_map_destroy(&text->modules_by_key);
    number_map_destroy(&text->modules_by_content);
    number_map_destroy(&text->stacks_by_key);
    number_map_destroy(&text->stacks_by_content);
    frames_destroy(&text->frames);
    g_byte_array_unref(text->held);
    g_array_unref(text->reporters);
    g_hash_table_unref(text->blind_spots);
    g_free(text->executable);
    g_free(text->inlined_allocator);
}

bool transcript_is_full(const transcript *text) {
    return text->frame_limit && text->frames.count == text->frame_limit;
}

// ---- Writing messages ------------------------------------------------------------------------------------

// 0 for a key that is not there.
static uint32_t number_for(const number_map *map, uint64_t key) {
    return number_map_find(map, key)->number;
}

// The maps hold one more than a module's number, so that a missing key gives TRACE_NO_MODULE.
static void add_module(transcript *text, const module_message *module, size_t size) {
    if (size <= offsetof(module_message, path))
        return;
    uint64_t content = KEY_SEED;
    for (size_t i = offsetof(module_message, build_id_size); i < size; i++)
        content = key_add(content, ((const uint8_t *)module)[i]);
    g_autofree char *path = g_strndup(module->path, size - offsetof(module_message, path));
    g_autofree char *fingerprint = module->build_id_size ? NULL : fingerprint_of_file(path);
    for (const char *digit = fingerprint; digit && *digit; digit++) // a reloaded library may be another build
        content = key_add(content, (uint8_t)*digit);
    uint32_t number = number_for(&text->modules_by_content, content);
    if (!number) {
        g_autofree char *build_id = build_id_of(module);
        keep_module(path, !text->executable);
        number = trace_write_module(text->writer, (trace_module){path, build_id, fingerprint}) + 1;
        number_map_set(&text->modules_by_content, content, number);
        if (!text->executable)
            text->executable = g_steal_pointer(&path);
    }
    number_map_set(&text->modules_by_key, module->key, number);
}

static void add_stack(transcript *text, const message *taken) {
    const stack_message *stack = &taken->body.stack;
    size_t depth =
        MIN((taken->size - offsetof(stack_message, places)) / sizeof *stack->places, MAX_STACK_DEPTH);
    trace_place places[MAX_STACK_DEPTH];
    uint64_t content = KEY_SEED;
    for (size_t i = 0; i < depth; i++) {
        places[i].module = number_for(&text->modules_by_key, stack->places[i].module) - 1;
        places[i].offset = stack->places[i].offset;
        content = key_add(key_add(content, places[i].module), places[i].offset);
    }
    if (taken->kind == MESSAGE_STACK && depth > 0 && places[0].module == 0)
        text->sees_own_allocator = true;
    uint32_t number = number_for(&text->stacks_by_content, content);
    if (!number) {
        number = trace_write_stack(text->writer, (trace_stack){places, (uint32_t)depth});
        number_map_set(&text->stacks_by_content, content, number);
    }
    number_map_set(&text->stacks_by_key, stack->key, number);
}

static void add_call(transcript *text, message_kind kind, const call_message *sent) {
    trace_call call = {number_for(&text->stacks_by_key, sent->stack), sent->thread, sent->ns};
    uint64_t parked = UINT64_MAX - sent->thread; // where a block is while its thread resizes it
    if (kind == MESSAGE_ALLOC) {
        uint32_t align = sent->align_shift ? UINT32_C(1) << MIN(sent->align_shift - 1, 31) : 0;
        trace_write_alloc(text->writer, call, sent->address, sent->size, align);
        text->allocs++;
    } else if (kind == MESSAGE_FREE) {
        trace_write_free(text->writer, call, sent->address);
    } else if (kind == MESSAGE_RESIZE_BEGIN) {
        trace_writer_move(text->writer, sent->address, parked);
    } else if (kind == MESSAGE_RESIZE_FAILED) {
        trace_writer_move(text->writer, parked, sent->address);
    } else if (sent->address) {
        trace_write_resize(text->writer, call, parked, sent->address, sent->size);
        text->allocs++;
    } else {
        trace_write_free(text->writer, call, parked);
    }
}

// The program can write anywhere in the ring, so the names may have no end.
static void add_report(transcript *text, const report_message *sent, size_t size) {
    if (size <= offsetof(report_message, names) || sent->kind >= REPORT_END_FRAME)
        return;
    char names[sizeof sent->names] = {0};
    memcpy(names, sent->names, MIN(size - offsetof(report_message, names), sizeof names));
    char *parent = names + strnlen(names, REPORTED_NAME_SIZE - 1) + 1;
    parent[-1] = parent[REPORTED_NAME_SIZE - 1] = '\0';
    neap_report report = {sent->kind, sent->is_offset, names, parent, sent->block,
                          sent->old,  sent->size,      NULL,  NULL};
    trace_call call = {.stack = number_for(&text->stacks_by_key, sent->stack), .thread = sent->thread};
    trace_write_report(text->writer, call, &report);
    text->allocs += sent->kind <= REPORT_RESIZE;
    if (sent->slot >= REPORTER_SLOTS)
        return;
    if (sent->slot >= text->reporters->len)
        g_array_set_size(text->reporters, sent->slot + 1U);
    g_array_index(text->reporters, neap_report, sent->slot) =
        (neap_report){.is_offset = sent->is_offset, .name = g_intern_string(names)};
}

static void add_short_report(transcript *text, bool is_alloc, const call_message *sent) {
    if (sent->ns >= text->reporters->len || !g_array_index(text->reporters, neap_report, sent->ns).name)
        return;
    neap_report report = g_array_index(text->reporters, neap_report, sent->ns);
    report.kind = is_alloc ? REPORT_ALLOC : REPORT_FREE;
    report.block = sent->address;
    report.size = sent->size;
    trace_call call = {.stack = number_for(&text->stacks_by_key, sent->stack), .thread = sent->thread};
    trace_write_report(text->writer, call, &report);
    text->allocs += is_alloc;
}

// Any process takes page faults as it starts, so the first one shows that the system reports them.
static void add_faults(transcript *text, const faults_message *sent) {
    if (!text->has_kernel_events)
        trace_write_kernel_events(text->writer);
    text->has_kernel_events = true;
    frames_add_faults(&text->frames, sent, number_for(&text->stacks_by_key, sent->stack),
                      number_for(&text->stacks_by_key, sent->block_stack));
}

void transcript_add_gap(transcript *text, trace_gap gap) {
    if (g_hash_table_add(text->blind_spots, g_strdup(gap.subject)))
        trace_write_gap(text->writer, gap);
}

static void add_blind_spot(transcript *text, const blind_spot_message *spot) {
    static const trace_gap_cause causes[] = {[BLIND_TO_ALLOCATOR] = TRACE_GAP_ALLOCATOR,
                                             [BLIND_TO_MODULE] = TRACE_GAP_MODULE,
                                             [BLIND_TO_FRAMES] = TRACE_GAP_FRAMES};
    g_autofree char *subject = g_strndup(spot->subject, sizeof spot->subject);
    if (spot->kind < G_N_ELEMENTS(causes))
        transcript_add_gap(text, (trace_gap){causes[spot->kind], subject, text->frames.count});
    else if (spot->kind == NOT_BLIND_IF_INLINED)
        text->sees_own_allocator = true;
    else if (!text->inlined_allocator)
        text->inlined_allocator = g_steal_pointer(&subject);
}

static void end_frame(transcript *text, const mark_message *mark) {
    if (text->frames.count == 0)
        text->allocs_at_start = text->allocs;
    text->allocs_in_play = text->allocs - text->allocs_at_start;
    frames_end(&text->frames, mark, text->writer);
}

// All but marks.
static void write_message(transcript *text, const message *taken) {
    switch (taken->kind) {
    case MESSAGE_ALLOC:
    case MESSAGE_FREE:
    case MESSAGE_RESIZE_BEGIN:
    case MESSAGE_RESIZE_DONE:
    case MESSAGE_RESIZE_FAILED:
        add_call(text, taken->kind, &taken->body.call);
        break;
    case MESSAGE_MODULE:
        add_module(text, &taken->body.module, taken->size);
        break;
    case MESSAGE_STACK:
    case MESSAGE_FAULT_STACK:
        add_stack(text, taken);
        break;
    case MESSAGE_FAULTS:
        add_faults(text, &taken->body.faults);
        break;
    case MESSAGE_REPORTED_ALLOC:
    case MESSAGE_REPORTED_FREE:
        add_short_report(text, taken->kind == MESSAGE_REPORTED_ALLOC, &taken->body.call);
        break;
    case MESSAGE_REPORT:
        add_report(text, &taken->body.report, taken->size);
        break;
    case MESSAGE_SAMPLE:
        frames_add_sample(&text->frames, &taken->body.sample);
        break;
    case MESSAGE_BLIND_SPOT:
        add_blind_spot(text, &taken->body.blind_spot);
        break;
    case MESSAGE_MARK:
    case MESSAGE_MAPPING:
    case MESSAGE_THREAD:
        break;
    }
}

// ---- Holding them back while a mark is in doubt ----------------------------------------------------------

static void hold(transcript *text, const message *taken) {
    g_byte_array_append(text->held, (const guint8 *)taken, (guint)offsetof(message, body) + taken->size);
}

static void release(transcript *text, bool leader_is_silent) {
    g_autoptr(GByteArray) held = text->held;
    text->held = g_byte_array_new();
    if (leader_is_silent)
        depose_leader(&text->judge);
    message next = {0};
    for (size_t at = 0; at < held->len; at += offsetof(message, body) + next.size) {
        memcpy(&next, held->data + at, offsetof(message, body));
        memcpy(&next.body, held->data + at + offsetof(message, body), next.size);
        if (leader_is_silent)
            transcript_add(text, &next);
        else
            write_message(text, &next);
    }
}

static void add_mark(transcript *text, const message *taken) {
    const mark_message *mark = &taken->body.mark;
    if (text->held->len && !is_below_leader(&text->judge, mark))
        release(text, false);
    mark_verdict verdict = judge_mark(&text->judge, mark);
    if (verdict == MARK_ENDS_FRAME)
        end_frame(text, mark);
    if (verdict != MARK_IN_DOUBT)
        return;
    hold(text, taken);
    if (text->judge.doubts >= MAX_DOUBTS)
        release(text, true);
}

void transcript_add(transcript *text, const message *taken) {
    if (transcript_is_full(text))
        return;
    if (taken->kind == MESSAGE_MARK)
        add_mark(text, taken);
    else if (text->held->len)
        hold(text, taken);
    else
        write_message(text, taken);
    if (text->held->len > MAX_HELD_BYTES)
        release(text, false);
}

void transcript_end(transcript *text) {
    while (text->held->len)
        release(text, text->judge.doubts > text->judge.most_doubts);
    if (text->inlined_allocator && !text->sees_own_allocator)
        transcript_add_gap(text, (trace_gap){TRACE_GAP_ALLOCATOR, text->inlined_allocator, 0});
}

void transcript_expect(const transcript *text, uint64_t address, uint64_t stack) {
    trace_writer_expect(text->writer, address);
    number_map_prefetch(&text->stacks_by_key, stack);
}
