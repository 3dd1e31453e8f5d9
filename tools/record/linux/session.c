#include "session.h"

#include "clock.h"
#include "common/terminal.h"
#include "descendants.h"
#include "ending.h"

#include <signal.h>

enum {
    POLL_NS = 2000000,
    SAVE_NS = 200000000,   // what a killed recorder can lose
    SEARCH_NS = 200000000, // between searches for processes that cannot be recorded
    GRACE_NS = 2000000000, // for a process that was asked to end, or has yet to be heard from
    FRAME_WAIT_SECONDS = 60,
    MAX_SPOOL = 64 << 20 // a process that writes this much is the game, frames or not
};

typedef struct {
    const recording_plan *plan;
    output *out;
    channel_set channels;
    child command;
    kernel_watch *watch;
    GPtrArray *processes; // the leader, and the others that still run
    GArray *left_out;     // a candidate for each of the rest
    bool adopted[CHANNEL_COUNT];
    process *leader; // the likeliest to be the game
    bool decided;    // the others are only counted
    uint64_t next_save_ns;
    unsigned stop_steps; // taken so far to end the program at the frame limit
    uint64_t next_stop_ns;
    uint64_t unattended_ns; // since when neither the command nor the game has run
    bool told_of_wait;
    GArray *unrecorded; // a candidate for each process that the last search found without a channel, or NULL
    uint64_t next_search_ns;
} session;

static process *process_at(const session *run, unsigned index) {
    return run->processes->pdata[index];
}

// ---- Picking the game ------------------------------------------------------------------------------------

static void adopt_new_processes(session *run) {
    for (int index = 0; index < CHANNEL_COUNT; index++) {
        if (run->adopted[index] || run->channels.board->states[index] != CHANNEL_OPEN)
            continue;
        run->adopted[index] = true;
        process *added = process_new(&run->channels, index, run->plan, run->watch);
        for (unsigned i = 0; i < run->processes->len; i++) {
            candidate *other = &process_at(run, i)->summary, *newer = &added->summary;
            if (newer->pid && other->pid == newer->pid)
                (other->start_ns < newer->start_ns ? other : newer)->was_replaced = true;
        }
        g_ptr_array_add(run->processes, added);
    }
}

static void give_output_to_leader(session *run) {
    if (run->leader->out)
        return;
    for (unsigned i = 0; i < run->processes->len; i++)
        process_at(run, i)->out = NULL;
    process_take_output(run->leader, run->out);
}

// A file can be started afresh for a likelier process, but a pipe cannot.
static bool must_decide(const session *run) {
    const process *leader = run->leader;
    return leader->summary.reached_limit || leader->spool->len > MAX_SPOOL ||
           (leader->summary.frames && !run->out->can_restart);
}

static void drop_losers(session *run, bool running_too) {
    for (unsigned i = run->processes->len; i-- > 0;) {
        process *loser = process_at(run, i);
        if (loser == run->leader || (loser->channel_index >= 0 && !running_too))
            continue;
        g_array_append_val(run->left_out, loser->summary);
        loser->out = NULL;
        process_finish(g_ptr_array_steal_index(run->processes, i), TRACE_CUT, 0);
    }
}

// Returns the number of messages that were read.
static uint64_t read_processes(session *run, bool is_last) {
    kernel_watch_read(run->watch, UINT64_MAX);
    adopt_new_processes(run);
    kernel_watch_drop_unclaimed(run->watch);
    uint64_t messages = 0;
    for (unsigned i = 0; i < run->processes->len; i++) {
        process *each = process_at(run, i);
        int index = each->channel_index;
        messages += process_read(each, &run->channels, is_last);
        if (each->channel_index != index)
            run->adopted[index] = false;
    }
    for (unsigned i = 0; i < run->processes->len; i++) {
        process *each = process_at(run, i);
        if (run->decided)
            g_clear_pointer(&each->spool, g_byte_array_unref);
        else if (!run->leader || is_likelier(&each->summary, &run->leader->summary))
            run->leader = each;
    }
    if (run->leader && !run->decided && (is_last || must_decide(run))) {
        run->decided = true;
        give_output_to_leader(run);
    }
    drop_losers(run, is_last);
    return messages;
}

static void save(session *run, uint64_t now) {
    if (!run->leader || now < run->next_save_ns)
        return;
    run->next_save_ns = now + SAVE_NS;
    trace_writer_flush(run->leader->text.writer);
    if (run->out->can_restart)
        give_output_to_leader(run);
}

// ---- Ending ----------------------------------------------------------------------------------------------

static bool reached_limit(const session *run) {
    return run->leader && run->leader->summary.reached_limit;
}

static bool has_frames(const session *run) {
    return run->leader && run->leader->summary.frames > 0;
}

static bool game_runs(const session *run) {
    return has_frames(run) && run->leader->channel_index >= 0;
}

// Before any frame, whatever runs may be the game. After a splash, only what is busy: the rest are daemons.
static bool game_may_start(const session *run, uint64_t now) {
    for (unsigned i = 0; i < run->processes->len; i++) {
        const process *each = process_at(run, i);
        if (each->channel_index >= 0 && (!has_frames(run) || now - each->last_heard_ns < GRACE_NS))
            return true;
    }
    return false;
}

// Asks the game to end, then makes it. Its launcher has time to tidy up, and then gets the same.
static void stop_at_limit(session *run, uint64_t now) {
    if (!reached_limit(run) || now < run->next_stop_ns)
        return;
    unsigned step = run->stop_steps++;
    run->next_stop_ns = now + GRACE_NS;
    if (game_runs(run) && run->leader->summary.pid > 0 && step < 2)
        kill(run->leader->summary.pid, step == 0 ? SIGTERM : SIGKILL);
    else if (!run->command.ended && step > 0)
        kill(run->command.pid, step < 3 ? SIGTERM : SIGKILL);
}

// A recorded process in another pid namespace has the pid 0 here, and so could be any. A program that
// replaced the game by exec gets its own gap.
static bool may_be_recorded(const session *run, int32_t pid) {
    for (unsigned i = 0; i < run->processes->len; i++) {
        const process *each = process_at(run, i);
        if (each->summary.pid == pid || (each->summary.pid == 0 && each->channel_index >= 0))
            return true;
    }
    return false;
}

static bool was_unrecorded(const session *run, int32_t pid) {
    for (unsigned i = 0; run->unrecorded && i < run->unrecorded->len; i++)
        if (g_array_index(run->unrecorded, candidate, i).pid == pid)
            return true;
    return false;
}

// A splash may start a game that is static or has lost LD_PRELOAD, and that is never heard from. Any process
// lacks a channel for a moment as it starts and ends, so it must be found twice in a row.
static void search_for_unrecorded(session *run, uint64_t now) {
    if (!has_frames(run) || reached_limit(run) || now < run->next_search_ns ||
        now < run->leader->text.frames.last.ns + SEARCH_NS)
        return;
    run->next_search_ns = now + SEARCH_NS;
    GArray *found = list_descendants();
    for (unsigned i = found->len; i-- > 0;) {
        candidate other = g_array_index(found, candidate, i);
        other.end_ns = now;
        other.is_unrecorded = true;
        if (may_be_recorded(run, other.pid))
            g_array_remove_index_fast(found, i);
        else if (was_unrecorded(run, other.pid))
            g_array_append_val(run->left_out, other);
    }
    g_clear_pointer(&run->unrecorded, g_array_unref);
    run->unrecorded = found;
}

// A launcher may start the game in the background and exit.
static bool is_over(session *run, uint64_t now) {
    if (!run->command.ended)
        return false;
    if (!run->command.has_descendants || (reached_limit(run) && !game_runs(run)) || run->stop_steps > 3)
        return true;
    if (!run->unattended_ns || (game_runs(run) && !run->command.interruption))
        run->unattended_ns = now;
    uint64_t waited = now - run->unattended_ns;
    if (waited < GRACE_NS)
        return false;
    if (run->command.interruption || !game_may_start(run, now) || waited / 1000000000 >= FRAME_WAIT_SECONDS)
        return true;
    if (!run->told_of_wait)
        complain(
            "the command has ended. Waiting %d s for a frame from what it left running; Ctrl-C stops that.",
            FRAME_WAIT_SECONDS);
    run->told_of_wait = true;
    return false;
}

static void note_other_processes(session *run, ending end) {
    const candidate *game = &run->leader->summary;
    transcript *text = &run->leader->text;
    const char *successor = "a program that could not be recorded";
    for (unsigned i = 0; i < run->left_out->len; i++) {
        const candidate *other = &g_array_index(run->left_out, candidate, i);
        note_left_out(other, game, text);
        if (other->pid == game->pid && other->start_ns > game->start_ns)
            successor = other->name;
    }
    g_autofree char *replaced =
        g_strdup_printf("%s, which took the place of %s by exec", successor, game->name);
    if (end.was_replaced)
        transcript_add_gap(text, (trace_gap){TRACE_GAP_PROCESS, replaced, 0});
    if (run->channels.board->ran_out)
        transcript_add_gap(text, (trace_gap){TRACE_GAP_PROCESS, "more ran at once than can be recorded", 0});
}

static void finish(session *run, session_result *result) {
    const candidate *game = &run->leader->summary;
    transcript *text = &run->leader->text;
    ending end = ending_of(run->leader, &run->command);
    note_other_processes(run, end);
    if (!game->reached_limit)
        trace_write_shutdown(text->writer, game->end_ns - MIN(game->end_ns, text->frames.last.ns));
    result->executable = game->name;
    result->frames = game->frames;
    result->allocs = game->allocs;
    result->ending = end.kind;
    result->signal = end.signal;
    result->gaps = g_hash_table_size(text->blind_spots);
    if (!text->has_kernel_events && kernel_watch_refusal(run->watch))
        result->why_no_fault_places = kernel_watch_refusal(run->watch);
    else if (!text->has_kernel_events)
        result->why_no_fault_places = "the system told of none in that process";
    process_finish(run->leader, end.kind, end.signal);
}

session_result session_run(const recording_plan *plan, const char *library, output *out) {
    g_autoptr(GPtrArray) processes = g_ptr_array_new();
    g_autoptr(GArray) left_out = g_array_new(FALSE, FALSE, sizeof(candidate));
    g_autoptr(kernel_watch) watch = kernel_watch_new();
    session run = {.plan = plan, .out = out, .watch = watch, .processes = processes, .left_out = left_out};
    if (!channels_create(&run.channels, plan->frame_function) ||
        !child_start(&run.command, plan->command, library, run.channels.board_segment))
        return (session_result){.wait_status = run.command.wait_status};

    uint64_t messages = 0;
    uint64_t now;
    do {
        child_wait(&run.command, messages > RING_CELLS / 4 ? 0 : POLL_NS);
        messages = read_processes(&run, false);
        now = monotonic_ns();
        save(&run, now);
        stop_at_limit(&run, now);
        search_for_unrecorded(&run, now);
    } while (!is_over(&run, now));
    g_clear_pointer(&run.unrecorded, g_array_unref);
    run.channels.board->closed = true;
    read_processes(&run, true);

    session_result result = {.started = true, .wait_status = run.command.wait_status};
    if (run.leader)
        finish(&run, &result);
    return result;
}
