#include "process.h"

#include "clock.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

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

process *process_new(const channel_set *channels, int index, const recording_plan *plan) {
    process_facts facts = channels->channels[index]->facts;
    int32_t pid = is_in_own_namespace(&facts) ? MAX(facts.pid, 0) : 0;
    process *recorded = g_new(process, 1);
    *recorded = (process){
        .summary = {.pid = pid, .forked_from = facts.forked_from, .start_ns = facts.start.ns},
        .descriptor = (int)syscall(SYS_pidfd_open, pid, 0),
        .channel_index = index,
        .stream = fopencookie(recorded, "w", (cookie_io_functions_t){.write = write_trace}),
        .spool = g_byte_array_new(),
    };
    transcript_init(&recorded->text, trace_writer_new(recorded->stream, plan->command), &facts.start,
                    plan->frame_function != NULL, plan->frame_limit);
    return recorded;
}

void process_finish(process *recorded, trace_ending ending, int signal) {
    trace_writer_finish(recorded->text.writer, ending, signal);
    fclose(recorded->stream);
    transcript_destroy(&recorded->text);
    if (recorded->spool)
        g_byte_array_unref(recorded->spool);
    if (recorded->descriptor >= 0)
        close(recorded->descriptor);
    g_free(recorded);
}

static uint64_t read_round(process *recorded, ring *shared, bool is_last) {
    transcript *text = &recorded->text;
    ring_begin_round(&recorded->reader, shared, is_last);
    uint64_t count = 0;
    for (message taken = {0}; ring_read(&recorded->reader, &taken); count++) {
        const cell *coming = ring_peek(&recorded->reader);
        if (coming)
            transcript_expect(text, coming->address, coming->stack);
        transcript_add(text, &taken);
    }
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
    uint64_t count = read_round(recorded, &open->ring, is_gone || is_last), now = monotonic_ns();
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
