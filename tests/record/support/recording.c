#include "recording.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static recording last;

static void forget_trace(void) {
    for (size_t i = 0; i < last.frame_count; i++)
        g_free(last.frames[i].samples);
    g_free(last.frames);
    g_free(last.calls);
    trace_close(last.reader);
    last = (recording){.wait_status = last.wait_status, .out = last.out, .err = last.err};
}

// platforms/test-recorder sets it to a folder of scripts, which start the programs above it in an emulator.
static const char *launchers(void) {
    return getenv("NEAP_TEST_LAUNCHERS");
}

const char *program_path(const char *name) {
    g_autofree char *folder = launchers() ? g_path_get_dirname(launchers()) : g_strdup(PROGRAMS);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

int enter_scratch(void **state) {
    char *folder = *state = g_dir_make_tmp("neap-record-XXXXXX", NULL);
    setenv("NEAP", launchers() ? program_path("launchers/neap") : NEAP_COMMAND, true);
    setenv("P", launchers() ? launchers() : PROGRAMS, true);
    return folder && setenv("XDG_CACHE_HOME", folder, true) == 0 ? chdir(folder) : -1;
}

int leave_scratch(void **state) {
    g_autofree char *folder = *state;
    return !g_spawn_sync("/", (char *[]){"rm", "-rf", folder, NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                         NULL, NULL, NULL, NULL);
}

static char *describe_samples(const trace_frame *frame) {
    GString *text = g_string_new(NULL);
    for (const trace_sample *sample = frame->samples; sample < frame->samples + frame->sample_count;
         sample++) {
        g_string_append_printf(
            text, "%s: %" PRIu64 " of %" PRIu64 " %s, peak %" PRIu64 ", %" PRIu64 " refused\n", sample->name,
            sample->used, sample->capacity, sample->unit == NEAP_ITEMS ? "items" : "bytes", sample->peak,
            sample->failures);
        if (sample->overflow_peak > 0)
            g_string_append_printf(text, "and %" PRIu64 " overflowed, peak %" PRIu64 "\n", sample->overflows,
                                   sample->overflow_peak);
    }
    return g_string_free(text, FALSE);
}

const recording *reload(void) {
    forget_trace();
    last.reader = trace_open("t.neap", NULL);
    if (!last.reader)
        return &last;
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(recorded_call));
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(recorded_frame));
    GError *error = NULL;
    for (trace_event event; trace_next(last.reader, &event, &error);)
        if (event.kind == TRACE_FRAME)
            g_array_append_vals(frames,
                                &(recorded_frame){event.frame->ns, event.frame->page_faults,
                                                  describe_samples(event.frame), event.frame->resident_bytes,
                                                  event.frame->cpu_ns},
                                1);
        else
            g_array_append_vals(calls, &(recorded_call){event, frames->len}, 1);
    assert_string_equal(error ? error->message : "", "");
    last.info = trace_get_info(last.reader);
    last.call_count = calls->len;
    last.frame_count = frames->len;
    last.calls = (void *)g_array_free(calls, FALSE);
    last.frames = (void *)g_array_free(frames, FALSE);
    return &last;
}

const recording *run_line(const char *line) {
    g_clear_pointer(&last.out, g_free);
    g_clear_pointer(&last.err, g_free);
    unlink("t.neap");
    require(g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", (char *)line, NULL}, NULL, G_SPAWN_DEFAULT, NULL,
                         NULL, &last.out, &last.err, &last.wait_status, NULL));
    return reload();
}

const recording *record(const char *arguments) {
    g_autofree char *line = g_strconcat("exec \"$NEAP\" record -o t.neap ", arguments, NULL);
    return run_line(line);
}

const char *calls_in(const recording *run, unsigned frame) {
    static GString *text;
    text = text ? g_string_truncate(text, 0) : g_string_new(NULL);
    uint64_t *sizes = g_new0(uint64_t, run->call_count);
    for (size_t i = 0; i < run->call_count; i++) {
        const trace_event *event = &run->calls[i].event;
        uint64_t old = sizes[event->block];
        sizes[event->block] = event->size;
        if (run->calls[i].frame != frame)
            continue;
        if (event->kind == TRACE_FREE)
            g_string_append_printf(text, "-%" PRIu64 " ", old);
        else if (event->kind == TRACE_RESIZE)
            g_string_append_printf(text, "%" PRIu64 ">%" PRIu64 " ", old, event->size);
        else if (event->align)
            g_string_append_printf(text, "+%" PRIu64 "@%u ", event->size, event->align);
        else
            g_string_append_printf(text, "+%" PRIu64 " ", event->size);
    }
    g_free(sizes);
    return text->str;
}

const char *gaps_of(const recording *run) {
    static GString *text;
    text = text ? g_string_truncate(text, 0) : g_string_new(NULL);
    require(run->reader);
    for (uint32_t i = 0; i < run->info->gap_count; i++)
        g_string_append_printf(text, "%s\n", run->info->gaps[i].subject);
    return text->str;
}

size_t count_calls(const recording *run, trace_event_kind kind, uint64_t size) {
    size_t count = 0;
    for (size_t i = 0; i < run->call_count; i++)
        count += run->calls[i].event.kind == kind && run->calls[i].event.size == size;
    return count;
}

trace_stack stack_of(const recording *run, uint64_t size) {
    size_t i = 0;
    while (i < run->call_count &&
           (run->calls[i].event.kind != TRACE_ALLOC || run->calls[i].event.size != size))
        i++;
    require(i < run->call_count);
    return trace_get_stack(run->reader, run->calls[i].event.stack);
}
