// An event that threads inherit can only have a buffer if it is bound to a processor, so there is one for
// each. They are opened on the recorder itself and disabled until an exec, which only its children make.
#include "kernel_watch.h"

#include "clock.h"

#include <asm/perf_regs.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// The buffers count as locked memory, of which a user gets 516 KiB a processor and RLIMIT_MEMLOCK besides.
enum { ALL_BUFFERS = 8 << 20, USUAL_BUFFER = 512 << 10, LEAST_BUFFER = 64 << 10 };

#ifdef __aarch64__
#define WANTED_REGISTERS                                                                                     \
    (UINT64_C(1) << PERF_REG_ARM64_X29 | UINT64_C(1) << PERF_REG_ARM64_LR | UINT64_C(1) << PERF_REG_ARM64_SP)
enum { AT_BP, AT_LINK, AT_SP, REGISTER_COUNT };
#else
#define WANTED_REGISTERS (1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP)
enum { AT_BP, AT_SP, REGISTER_COUNT, AT_LINK = AT_BP }; // no rule reads the link
#endif

// The two records that are asked for, as perf_event_open(2) lays them out.
typedef struct {
    struct perf_event_header header;
    uint64_t ip;
    uint32_t pid, tid;
    uint64_t ns, address;
    uint64_t abi, registers[REGISTER_COUNT];
    uint64_t stack_size, words[FAULT_STACK_WORDS], copied_size;
} fault_record;

typedef struct {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t ns;
} switch_record;

typedef struct {
    kernel_events events;
    unsigned claims;
    unsigned old_faults, old_switches; // those before the reading that is under way
} process_events;

struct kernel_watch {
    GPtrArray *buffers; // of struct perf_event_mmap_page *
    size_t buffer_size;
    const char *refusal;
    GHashTable *processes; // of process_events, by pid
    raw_clock clock;
    uint64_t read_until;
};

// ---- Opening ---------------------------------------------------------------------------------------------

static int open_event(int processor) {
    struct perf_event_attr wanted = {
        .size = sizeof wanted,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .sample_period = 1,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
                       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = WANTED_REGISTERS,
        .sample_stack_user = FAULT_STACK_WORDS * sizeof(uint64_t),
        .context_switch = true,
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC_RAW,
        .exclude_kernel = true,
        .exclude_hv = true,
        .inherit = true,
        .disabled = true,
        .enable_on_exec = true,
    };
    return (int)syscall(SYS_perf_event_open, &wanted, 0, processor, -1, PERF_FLAG_FD_CLOEXEC);
}

static void close_buffers(kernel_watch *watch) {
    for (unsigned i = 0; i < watch->buffers->len; i++)
        munmap(watch->buffers->pdata[i], (size_t)getpagesize() + watch->buffer_size);
    g_ptr_array_set_size(watch->buffers, 0);
}

static const char *explain_refusal(int cause) {
    g_autofree char *level = NULL;
    bool is_paranoid = cause == EACCES &&
                       g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &level, NULL, NULL) &&
                       g_ascii_strtoll(level, NULL, 10) > 2;
    g_autofree char *text = is_paranoid ? g_strdup("that needs `sysctl kernel.perf_event_paranoid=2`")
                                        : g_strconcat("perf_event_open failed: ", g_strerror(cause), NULL);
    return g_intern_string(text);
}

// Returns whether smaller buffers might do. A mapping keeps its event alive.
static bool open_buffers(kernel_watch *watch, int processors) {
    watch->refusal = NULL;
    for (int processor = 0; processor < processors; processor++) {
        int event = open_event(processor);
        if (event < 0 && errno == ENODEV && processor > 0) // it is offline
            continue;
        if (event < 0) {
            watch->refusal = explain_refusal(errno);
            close_buffers(watch);
            return false;
        }
        void *buffer = mmap(NULL, (size_t)getpagesize() + watch->buffer_size, PROT_READ | PROT_WRITE,
                            MAP_SHARED, event, 0);
        close(event);
        if (buffer == MAP_FAILED) {
            watch->refusal = "that needs more locked memory than `ulimit -l` allows";
            close_buffers(watch);
            return true;
        }
        g_ptr_array_add(watch->buffers, buffer);
    }
    return false;
}

static void free_process(void *item) {
    process_events *process = item;
    g_array_unref(process->events.faults);
    g_array_unref(process->events.switches);
    g_free(process);
}

kernel_watch *kernel_watch_new(void) {
    kernel_watch *watch = g_new(kernel_watch, 1);
    *watch = (kernel_watch){.buffers = g_ptr_array_new(),
                            .buffer_size = ALL_BUFFERS / 4,
                            .processes = g_hash_table_new_full(NULL, NULL, NULL, free_process)};
    raw_clock_update(&watch->clock);
    int processors = (int)sysconf(_SC_NPROCESSORS_CONF);
    while (watch->buffer_size > USUAL_BUFFER && watch->buffer_size * (size_t)processors > ALL_BUFFERS)
        watch->buffer_size /= 2;
    while (open_buffers(watch, processors) && watch->buffer_size > LEAST_BUFFER)
        watch->buffer_size /= 2;
    return watch;
}

void kernel_watch_free(kernel_watch *watch) {
    close_buffers(watch);
    g_ptr_array_unref(watch->buffers);
    g_hash_table_unref(watch->processes);
    g_free(watch);
}

const char *kernel_watch_refusal(const kernel_watch *watch) {
    return watch->refusal;
}

// ---- Processes -------------------------------------------------------------------------------------------

static process_events *process_of(kernel_watch *watch, uint32_t pid) {
    process_events *process = g_hash_table_lookup(watch->processes, GUINT_TO_POINTER(pid));
    if (!process) {
        process = g_new0(process_events, 1);
        process->events.faults = g_array_new(FALSE, FALSE, sizeof(page_fault));
        process->events.switches = g_array_new(FALSE, FALSE, sizeof(thread_switch));
        g_hash_table_insert(watch->processes, GUINT_TO_POINTER(pid), process);
    }
    return process;
}

kernel_events *kernel_watch_claim(kernel_watch *watch, int32_t pid) {
    process_events *process = process_of(watch, (uint32_t)pid);
    process->claims++;
    return &process->events;
}

void kernel_watch_release(kernel_events *events) {
    ((process_events *)events)->claims--;
}

void kernel_watch_drop_unclaimed(kernel_watch *watch) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, watch->processes);
    for (void *process; g_hash_table_iter_next(&each, NULL, &process);)
        if (((process_events *)process)->claims == 0)
            g_hash_table_iter_remove(&each);
}

// ---- Reading ---------------------------------------------------------------------------------------------

// Each returns the event's stamp.
static uint64_t add_fault(kernel_watch *watch, const fault_record *record) {
    page_fault fault = {.stamp = raw_clock_ticks(&watch->clock, record->ns),
                        .thread_id = record->tid,
                        .word_count = (uint8_t)MIN(record->copied_size / sizeof(uint64_t), FAULT_STACK_WORDS),
                        .address = record->address,
                        .ip = record->ip,
                        .sp = record->registers[AT_SP],
                        .bp = record->registers[AT_BP],
                        .link = record->registers[AT_LINK]};
    memcpy(fault.words, record->words, sizeof fault.words);
    g_array_append_val(process_of(watch, record->pid)->events.faults, fault);
    return fault.stamp;
}

static uint64_t add_switch(kernel_watch *watch, const switch_record *record) {
    thread_switch added = {raw_clock_ticks(&watch->clock, record->ns), record->tid, THREAD_RUNS};
    if (record->header.misc & PERF_RECORD_MISC_SWITCH_OUT)
        added.change =
            record->header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? THREAD_IS_PREEMPTED : THREAD_WAITS;
    g_array_append_val(process_of(watch, record->pid)->events.switches, added);
    return added.stamp;
}

static void copy_out(const kernel_watch *watch, const char *data, uint64_t position, void *to, size_t size) {
    size_t at = position % watch->buffer_size, first = MIN(size, watch->buffer_size - at);
    memcpy(to, data + at, first);
    memcpy((char *)to + first, data, size - first);
}

// Returns the stamp from which events may be lost, or UINT64_MAX. The kernel's own record of a loss comes too
// late for the frames that it concerns, but nothing is lost unless the buffer was full.
static uint64_t read_buffer(kernel_watch *watch, struct perf_event_mmap_page *buffer) {
    const char *data = (const char *)buffer + getpagesize();
    uint64_t tail = buffer->data_tail, head = __atomic_load_n(&buffer->data_head, __ATOMIC_ACQUIRE);
    uint64_t stamp = watch->read_until;
    union {
        struct perf_event_header header;
        fault_record fault;
        switch_record change;
    } record;
    for (uint64_t at = tail; at < head; at += MAX(record.header.size, sizeof record.header)) {
        copy_out(watch, data, at, &record, MIN(sizeof record, head - at));
        if (record.header.type == PERF_RECORD_SAMPLE && record.header.size == sizeof record.fault)
            stamp = add_fault(watch, &record.fault);
        else if (record.header.type == PERF_RECORD_SWITCH)
            stamp = add_switch(watch, &record.change);
    }
    __atomic_store_n(&buffer->data_tail, head, __ATOMIC_SEQ_CST);
    uint64_t most_used = __atomic_load_n(&buffer->data_head, __ATOMIC_SEQ_CST) - tail;
    return most_used + 2 * sizeof record > watch->buffer_size ? stamp : UINT64_MAX;
}

// Both kinds of event begin with their stamp.
static int earlier(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void sort_from(GArray *events, unsigned first) {
    size_t size = g_array_get_element_size(events);
    for (size_t i = first + 1; i < events->len; i++)
        if (earlier(events->data + (i - 1) * size, events->data + i * size) > 0) {
            qsort(events->data + first * size, events->len - first, size, earlier);
            return;
        }
}

void kernel_watch_read(kernel_watch *watch, uint64_t until) {
    if (until <= watch->read_until || watch->refusal)
        return;
    GHashTableIter each;
    process_events *process;
    g_hash_table_iter_init(&each, watch->processes);
    while (g_hash_table_iter_next(&each, NULL, (void **)&process)) {
        process->old_faults = process->events.faults->len;
        process->old_switches = process->events.switches->len;
    }

    uint64_t now = raw_clock_update(&watch->clock), lost_from = UINT64_MAX;
    for (unsigned i = 0; i < watch->buffers->len; i++) {
        uint64_t from = read_buffer(watch, watch->buffers->pdata[i]);
        lost_from = MIN(lost_from, from);
    }
    watch->read_until = now;

    g_hash_table_iter_init(&each, watch->processes);
    while (g_hash_table_iter_next(&each, NULL, (void **)&process)) {
        kernel_events *events = &process->events;
        sort_from(events->faults, process->old_faults);
        sort_from(events->switches, process->old_switches);
        if (lost_from != UINT64_MAX) {
            events->lost_from = events->lost_until ? events->lost_from : lost_from;
            events->lost_until = ticks_now();
        }
    }
}
