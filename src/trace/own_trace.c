#include "own_trace.h"

#include "../core/inlining.h"
#include "../core/name.h"
#include "../os/observers.h"
#include "listeners.h"
#include "output.h"
#include "stacks.h"

enum {
    USUAL_TRACE_SIZE = 8 << 20,
    NAME_SETS = 512,
    NAPS_AT_EXIT = 100,
    ENDING_BY_EXIT = 1 // of docs/trace-format.md
};

// Under the output's lock.
static struct {
    number_table numbers; // of reporters and threads
    uint32_t reporter_count, thread_count;
    uintptr_t thread;
    uint64_t last_address;
    uint64_t frame_ns, frame_faults; // the totals when the frame began
    bool has_own_frames, has_telemetry_frames;
} own_records;

// Under its own lock, which keeps starts and stops apart.
static struct {
    uint32_t lock, starts;
    bool is_started, watches_process;
    void *pages; // NULL for the caller's buffer
    size_t size;
} own_trace;

// ---- Records ---------------------------------------------------------------------------------------------

static NEVER_INLINE void switch_to_thread(uintptr_t thread) {
    uint32_t number = recall_number(own_records.numbers, thread);
    if (number == 0)
        number = remember_number(own_records.numbers, thread, ++own_records.thread_count);
    end_output_record(PART_DETAILS,
                      encode_number(begin_output_record(RECORD_THREAD, PART_DETAILS), number - 1));
    own_records.thread = thread;
}

static unsigned char *encode_name(unsigned char *at, const char *name) {
    char cut[NEAP_NAME_SIZE];
    return encode_text(at, cut, name_copy(cut, sizeof cut, name));
}

static NEVER_INLINE uint32_t add_reporter(const neap_report *report, uint64_t key) {
    unsigned char *at = encode_name(begin_output_record(RECORD_REPORTER, PART_REPORTS), report->name);
    end_output_record(PART_REPORTS, encode_number(at, report->is_offset));
    return remember_number(own_records.numbers, key, ++own_records.reporter_count);
}

static void add_blocks(const neap_report *report, uintptr_t thread) {
    uint64_t key = neap_hash_combine(neap_hash_text(report->name), report->is_offset);
    uint32_t stack = 0;
    if (!(takes_stack(report) ? neap_stacks_enter(report, &stack) : enter_output()))
        return;
    if (NEAP_UNLIKELY_(thread != own_records.thread))
        switch_to_thread(thread);
    uint32_t reporter = recall_number(own_records.numbers, key);
    if (NEAP_UNLIKELY_(reporter == 0))
        reporter = add_reporter(report, key);
    unsigned char *at = begin_output_record(record_of_report(report), PART_REPORTS);
    end_output_record(PART_REPORTS,
                      encode_blocks(at, &own_records.last_address, report, reporter - 1, stack));
    leave_output();
}

void neap_own_trace_add(const neap_report *report) {
    uintptr_t thread = neap_os_plain_thread_id();
    if (NEAP_UNLIKELY_(thread == load_relaxed_u64(&neap_output.writing_thread)))
        return;
    if (NEAP_LIKELY_(is_about_blocks(report))) {
        add_blocks(report, thread);
    } else if (report->kind == REPORT_END_FRAME) {
        neap_own_trace_end_frame(false);
    } else if (enter_output()) {
        unsigned char *at = begin_output_record(record_of_report(report), PART_REPORTS);
        end_output_record(PART_REPORTS, encode_names(at, report));
        leave_output();
    }
}

static void end_with_numbers(chunk_part part, unsigned char *at, const uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        at = encode_number(at, numbers[i]);
    end_output_record(part, at);
}

void neap_own_trace_add_sample(unsigned index, const char *name, const neap_recorder_sample *sample) {
    const uint64_t numbers[] = {
        index,          sample->unit,     sample->used,      sample->capacity,  sample->peak,
        sample->wanted, sample->failures, sample->evictions, sample->overflows, sample->overflow_peak};
    if (!enter_output())
        return;
    unsigned char *at = encode_name(begin_output_record(RECORD_SAMPLE, PART_REPORTS), name);
    end_with_numbers(PART_REPORTS, at, numbers, sizeof numbers / sizeof *numbers);
    leave_output();
}

// The totals of two threads can arrive out of turn.
static uint64_t advance_total(uint64_t *total, uint64_t now) {
    uint64_t before = *total;
    *total = max_u64(before, now);
    return *total - before;
}

// When the program's own marks take over, telemetry has just ended that frame.
static bool ends_own_frame(bool is_telemetry) {
    bool had_own_frames = own_records.has_own_frames;
    own_records.has_own_frames |= !is_telemetry;
    own_records.has_telemetry_frames |= is_telemetry;
    return is_telemetry ? !had_own_frames : had_own_frames || !own_records.has_telemetry_frames;
}

void neap_own_trace_end_frame(bool is_telemetry) {
    neap_stacks_heed_unloads();
    uint64_t faults = neap_os_page_faults(), ns = neap_os_now_ns();
    if (!enter_output())
        return;
    if (ends_own_frame(is_telemetry)) {
        const uint64_t numbers[] = {advance_total(&own_records.frame_ns, ns),
                                    advance_total(&own_records.frame_faults, faults), 0};
        end_with_numbers(PART_DETAILS, begin_output_record(RECORD_FRAME, PART_DETAILS), numbers, 3);
    }
    if (!neap_output.has_thread)
        neap_output_seal();
    leave_output();
}

static void write_opening(const char *executable) {
    unsigned char *at = begin_output_record(RECORD_ARGUMENT, PART_DETAILS);
    end_output_record(PART_DETAILS, encode_text(at, executable, neap_text_length_(executable)));
    at = encode_name(begin_output_record(RECORD_OWN_TRACE, PART_REPORTS), NEAP_SYSTEM_NAME);
    end_output_record(PART_REPORTS, encode_name(at, NEAP_PROCESSOR_NAME));
}

static void write_ending(void) {
    uint64_t ns = advance_total(&own_records.frame_ns, neap_os_now_ns());
    end_with_numbers(PART_DETAILS, begin_output_record(RECORD_SHUTDOWN, PART_DETAILS), &ns, 1);
    const uint64_t numbers[] = {ENDING_BY_EXIT, 0};
    end_with_numbers(PART_DETAILS, begin_output_record(RECORD_END, PART_DETAILS), numbers, 2);
}

// ---- Stopping --------------------------------------------------------------------------------------------

static void release_own_trace(void) {
    if (own_trace.pages)
        neap_os_release(own_trace.pages, own_trace.size);
    own_trace.pages = NULL;
    own_trace.is_started = false;
}

// At the exit, a thread that Windows has ended may hold one of malloc's locks.
static void stop_own_trace(bool is_exiting) {
    if (!own_trace.is_started)
        return;
    set_trace_listener(OWN_TRACE_LISTENS, false);
    if (!is_exiting)
        (void)neap_listen_to_heap(NULL);
    if (enter_output()) {
        write_ending();
        neap_output_seal();
        neap_output.is_open = false;
        leave_output();
    }
    neap_output_close();
    neap_os_count_unloads(false);
    release_own_trace();
}

void neap_trace_stop(void) {
    neap_lock_acquire(&own_trace.lock);
    stop_own_trace(false);
    neap_lock_release(&own_trace.lock);
}

// A lock's holder may be the caller of exit, in a handler of crashes, or have been ended by Windows. The
// trace then stays cut.
static void stop_at_exit(void) {
    if (neap_os_plain_thread_id() == load_relaxed_u64(&neap_output.writing_thread) ||
        !neap_lock_try(&own_trace.lock))
        return;
    set_trace_listener(OWN_TRACE_LISTENS, false);
    bool is_free = neap_lock_try(&neap_output.lock);
    for (unsigned naps = 0; naps < NAPS_AT_EXIT && !is_free; naps++) {
        neap_os_sleep_ms(10);
        is_free = neap_lock_try(&neap_output.lock);
    }
    if (is_free) {
        leave_output();
        stop_own_trace(true);
    }
    neap_lock_release(&own_trace.lock);
}

static void forget_in_child(void) {
    set_trace_listener(OWN_TRACE_LISTENS, false);
    neap_output_abandon();
    if (own_trace.is_started)
        (void)neap_listen_to_heap(NULL);
    release_own_trace();
    own_trace.lock = 0;
}

// ---- Starting --------------------------------------------------------------------------------------------

static neap_result refuse_start(neap_result result, const char *why) {
    store_relaxed_u32(&neap_output.has_failed, false);
    FAIL_TRACE("cannot start the trace: ", why);
    return result;
}

// Resident, so that the trace adds no page faults to a frame.
static void *take_trace_pages(size_t size) {
    own_trace.size = round_up(size, neap_os_page_size(0));
    own_trace.pages = neap_os_reserve(own_trace.size, 0);
    if (!own_trace.pages || !neap_os_commit(own_trace.pages, own_trace.size, 0))
        release_own_trace();
    return own_trace.pages;
}

// `tables` is zeroed.
static void begin_own_records(unsigned char *tables, size_t size) {
    os_module executable;
    bool has_executable = neap_os_find_module(0, &executable);
    neap_lock_acquire(&neap_output.lock);
    neap_output.is_open = true;
    memset(&own_records, 0, sizeof own_records);
    own_records.numbers = (number_table){(void *)tables, NAME_SETS};
    own_records.frame_ns = neap_os_now_ns();
    own_records.frame_faults = neap_os_page_faults();
    write_opening(has_executable ? executable.path : "program");
    size_t taken = NAME_SETS * sizeof(number_set);
    neap_stacks_start(tables + taken, size - taken, has_executable ? &executable : NULL);
    neap_output_seal();
    leave_output();
}

static neap_result start_own_trace(const char *path, neap_trace_writer *write, void *user, void *buffer,
                                   size_t size) {
    if (own_trace.is_started && !neap_trace_error())
        return NEAP_BAD_ARGUMENT;
    stop_own_trace(false);
    if (!path && !write)
        return refuse_start(NEAP_BAD_ARGUMENT, "its path or its callback is NULL");
    if (size < NEAP_TRACE_MIN_BUFFER)
        return refuse_start(NEAP_BAD_ARGUMENT, "its size is below NEAP_TRACE_MIN_BUFFER");
    unsigned char *memory = buffer ? buffer : take_trace_pages(size);
    if (!memory)
        return refuse_start(NEAP_NO_MEMORY,
                            "the system has no pages for it; give neap_trace_start_with a buffer");

    size_t padding = padding_for((uintptr_t)memory, NEAP_CACHE_LINE),
           tables = round_up(size / 5, NEAP_CACHE_LINE);
    memset(memory, 0, size);
    neap_prepare_stacks(true);
    (void)neap_recorder_of_reports(); // which may call malloc, the first time
    if (!neap_output_open(path, write, user, memory + padding + tables, size - padding - tables)) {
        release_own_trace();
        return NEAP_BAD_ARGUMENT;
    }
    if (!own_trace.watches_process)
        neap_os_watch_process(stop_at_exit, forget_in_child);
    own_trace.is_started = own_trace.watches_process = true;
    neap_os_count_unloads(true);
    begin_own_records(memory + padding, tables);
    fetch_add_u32(&own_trace.starts, 1);
    set_trace_listener(OWN_TRACE_LISTENS, true);
    if (neap_listen_to_heap(neap_own_trace_add)) // an empty range says that there is a heap, however idle
        neap_own_trace_add(&(neap_report){.kind = REPORT_FREE_RANGE, .name = GENERAL_HEAP});
    return NEAP_OK;
}

static neap_result start_alone(const char *path, neap_trace_writer *write, void *user, void *buffer,
                               size_t size) {
    neap_lock_acquire(&own_trace.lock);
    neap_result result = start_own_trace(path, write, user, buffer, size);
    neap_lock_release(&own_trace.lock);
    return result;
}

neap_result neap_trace_start(const char *path) {
    return start_alone(path, NULL, NULL, NULL, USUAL_TRACE_SIZE);
}

neap_result neap_trace_start_with(neap_trace_writer *write, void *user, void *buffer, size_t size) {
    return start_alone(NULL, write, user, buffer, buffer || size != 0 ? size : USUAL_TRACE_SIZE);
}

uint32_t neap_own_trace_number(void) {
    return load_relaxed_u32(&own_trace.starts);
}
