#include "process.h"

#include "clock.h"
#include "resident.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// A resident size that is read later than this after a frame's end is not that frame's.
enum { FRESH_MARK_NS = 100000000 };

// Never fails: frames are still counted after the disk is full, and the output keeps the cause.
static ssize_t write_trace(void *context, const char *bytes, size_t size) {
    process *recorded = context;
    if (recorded->spool)
        g_byte_array_append(recorded->spool, (const guint8 *)bytes, (guint)size);
    if (recorded->out)
        output_write(recorded->out, bytes, size);
    return (ssize_t)size;
}

static bool is_in_own_namespace(const process_facts *facts) {
    struct stat link = {0};
    stat("/proc/self/ns/pid", &link);
    return facts->pid_namespace == link.st_ino;
}

process *process_new(const channel_set *channels, int index, const recording_plan *plan,
                     kernel_watch *watch) {
    process_facts facts = channels->channels[index]->facts;
    int32_t pid = is_in_own_namespace(&facts) ? MAX(facts.pid, 0) : 0;
    process *recorded = g_new(process, 1);
    *recorded = (process){
        .summary = {.pid = pid, .forked_from = facts.forked_from, .start_ns = facts.start.ns},
        .descriptor = (int)syscall(SYS_pidfd_open, pid, 0),
        .channel_index = index,
        .watch = watch,
        .resident_file = resident_open(pid),
        .stream = fopencookie(recorded, "w", (cookie_io_functions_t){.write = write_trace}),
        .spool = g_byte_array_new(),
    };
    transcript_init(&recorded->text, trace_writer_new(recorded->stream, plan->command), &facts.start,
                    plan->frame_function != NULL, plan->frame_limit);
    if (pid && !kernel_watch_refusal(watch))
        recorded->merge = merger_new(&recorded->text, kernel_watch_claim(watch, pid), channels->board->ticks);
    return recorded;
}

static void stop_merging(process *recorded) {
    if (recorded->merge)
        kernel_watch_release(recorded->merge->events);
    g_clear_pointer(&recorded->merge, merger_free);
}

void process_finish(process *recorded, trace_ending ending, int signal) {
    stop_merging(recorded);
    trace_writer_finish(recorded->text.writer, ending, signal);
    fclose(recorded->stream);
    transcript_destroy(&recorded->text);
    if (recorded->spool)
        g_byte_array_unref(recorded->spool);
    if (recorded->descriptor >= 0)
        close(recorded->descriptor);
    if (recorded->resident_file >= 0)
        close(recorded->resident_file);
    g_free(recorded);
}

// A free may have ended since the round began.
static void pass_on(process *recorded, message *taken) {
    if (!recorded->merge) {
        transcript_add(&recorded->text, taken);
        return;
    }
    if (taken->kind == MESSAGE_FREE && taken->body.call.ns >= SHORTEST_INTERRUPTED_NS)
        kernel_watch_read(recorded->watch,
                          taken->stamp + ticks_of_call(&recorded->merge->scale, taken->body.call.ns));
    merger_add(recorded->merge, taken);
}

static uint64_t read_round(process *recorded, ring *shared, const tick_scale *scale, bool is_last) {
    transcript *text = &recorded->text;
    uint64_t start = ticks_now(), count = 0;
    ring_begin_round(&recorded->reader, shared, is_last);
    kernel_watch_read(recorded->watch, UINT64_MAX);
    uint64_t resident = recorded->reader.count ? resident_bytes(recorded->resident_file) : 0;
    uint64_t fresh_from = ticks_now() - ticks_of_call(scale, FRESH_MARK_NS);
    for (message taken = {0}; ring_read(&recorded->reader, &taken); count++) {
        const cell *coming = ring_peek(&recorded->reader);
        if (coming)
            transcript_expect(text, coming->address, coming->stack);
        if (taken.kind == MESSAGE_MARK)
            taken.body.mark.resident_bytes = taken.stamp >= fresh_from ? resident : 0;
        pass_on(recorded, &taken);
    }
    if (recorded->merge) // after an exec, the faults are the next program's
        merger_end_round(recorded->merge, recorded->reader.count || is_last ? 0 : start);
    if (recorded->reader.is_damaged)
        transcript_add_gap(text,
                           (trace_gap){TRACE_GAP_LOST_DATA, "the program wrote over the recorder's memory",
                                       text->frames.count});
    if (is_last)
        transcript_end(text);
    return count;
}

static void update_summary(process *recorded, uint64_t now) {
    const transcript *text = &recorded->text;
    const process_facts *facts = &recorded->facts;
    candidate *summary = &recorded->summary;
    bool told_of_end = recorded->channel_index < 0 && facts->end_ns >= text->frames.last.ns;
    summary->end_ns = told_of_end ? facts->end_ns : now;
    summary->reached_limit = transcript_is_full(text);
    summary->frames = text->frames.count;
    summary->allocs = text->allocs;
    summary->allocs_in_play = text->allocs_in_play;
    const char *path = text->executable ? text->executable : "the program", *slash = strrchr(path, '/');
    summary->name = g_intern_string(slash ? slash + 1 : path);
}

uint64_t process_read(process *recorded, channel_set *channels, bool is_last) {
    if (recorded->channel_index < 0)
        return 0;
    channel *open = channels->channels[recorded->channel_index];
    bool is_gone = !channel_is_attached(channels, recorded->channel_index);
    uint64_t count = read_round(recorded, &open->ring, &channels->board->ticks, is_gone || is_last),
             now = monotonic_ns();
    recorded->facts = open->facts;
    recorded->gave_up = open->closed;
    if (is_last || transcript_is_full(&recorded->text))
        open->closed = true;
    if (count > 0) {
        recorded->last_heard_ns = now;
        channel_offer_room(open);
    }
    if (is_gone) {
        channels_recycle(channels, recorded->channel_index);
        recorded->channel_index = -1;
        stop_merging(recorded);
    }
    update_summary(recorded, now);
    return count;
}

// PIDFD_GET_INFO and its first struct, of Linux 6.15, which older headers lack.
bool process_wait_status(const process *recorded, int *status) {
    enum { WANTS_EXIT = 1 << 3 };
    struct {
        uint64_t mask, cgroup;
        uint32_t ids[11];
        int32_t wait_status;
    } info = {.mask = WANTS_EXIT};
    bool is_known = ioctl(recorded->descriptor, _IOWR(0xff, 11, info), &info) == 0 && info.mask & WANTS_EXIT;
    *status = info.wait_status;
    return is_known;
}

void process_take_output(process *recorded, output *out) {
    output_restart(out);
    output_write(out, recorded->spool->data, recorded->spool->len);
    recorded->out = out;
}
