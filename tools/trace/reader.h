// Reads a trace as one stream of events. Memory grows with live blocks, stacks and modules, not with events.
#ifndef NEAP_TOOLS_TRACE_READER_H
#define NEAP_TOOLS_TRACE_READER_H

#include "trace/trace.h"

#include <glib.h>
#include <stdio.h>

typedef enum { TRACE_ALLOC, TRACE_RESIZE, TRACE_FREE, TRACE_FRAME } trace_event_kind;

/// The events of all threads come in one order. Those after the last TRACE_FRAME are the shutdown.
/// The reader has checked every number: a resize or a free names a live block, and `stack` exists.
typedef struct {
    trace_event_kind kind;
    /// Made to index an array: an alloc takes the number of a freed block, or else the next from 0. A resize
    /// keeps it.
    uint32_t block;
    uint32_t stack;           ///< 0 for the frees of a recording
    uint32_t thread;          ///< at most one more than the highest so far; the first is 0
    uint32_t ns;              ///< spent in the program's allocator
    uint32_t align;           ///< of an alloc: the power of two that was asked for, or 0 for malloc's own
    uint64_t size;            ///< of an alloc, or after a resize; 0 for a free
    const trace_frame *frame; ///< the only field of TRACE_FRAME; lasts until the next trace_next
} trace_event;

/// An allocator whose blocks the program reported through <neap/trace.h>.
typedef struct {
    const char *name;
    uint64_t allocs; ///< resizes included
    bool is_chosen;
} trace_reporter;

typedef struct {
    const char *name;
    uint64_t frame; ///< in which it was set
} trace_marker;

/// One of neap's allocators that was sampled or reported its blocks, or a parent of one.
typedef struct {
    const char *name;
    const char *parent; ///< empty for a root
    uint64_t bytes;     ///< the most that it may take
} trace_member;

/// What is known so far. The counts grow, and `ending` and `signal` are final once trace_next returns false.
typedef struct {
    const char *const *command; ///< as given to `neap record`; ends with NULL
    uint32_t module_count;      ///< in a recording, module 0 is the executable
    uint32_t stack_count;
    const trace_gap *gaps; ///< in the file's order; moves as it grows
    uint32_t gap_count;
    uint64_t shutdown_ns; ///< from the last frame's end to the recording's; 0 if not known
    /// Frames say where their page faults were, and a call's `ns` leaves out the time for which its thread
    /// was preempted.
    bool has_kernel_events;
    /// For a trace that the program wrote itself, such as "windows" and "x86_64". NULL for `neap record`'s.
    const char *system, *processor;
    const trace_reporter *reporters; ///< these three move as they grow
    const trace_marker *markers;
    const trace_member *members;
    uint32_t reporter_count, marker_count, member_count;
    /// Of the chosen reporters: frees where no block was ever reported, where one was freed already, and
    /// blocks at whose address another was reported.
    uint64_t unmatched_frees, double_frees, missing_frees;
    trace_ending ending;
    int signal; ///< of TRACE_KILLED; 0 if not known
} trace_info;

typedef struct trace_reader trace_reader;

/// NULL for a file that cannot be read, is no trace, or has an unknown version. An error's message is whole,
/// and names the file; pass it through printable().
trace_reader *trace_open(const char *path, GError **error);

/// The same for a stream, which the reader closes, also on failure. `name` is for messages.
trace_reader *trace_open_stream(FILE *stream, const char *name, GError **error);

/// Whether `path` is a regular file that begins as a trace of any version does.
bool trace_is_file(const char *path);

void trace_close(trace_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trace_reader, trace_close)

/// Whose blocks the events are about. NULL stands for the general heap, which is never chosen with others.
typedef struct trace_choice trace_choice;

/// `pattern` is as for pattern_has_name, or with `is_name` one whole name. NULL if it is NULL or the heap's.
trace_choice *trace_choice_new(const char *pattern, bool is_name);
void trace_choice_free(trace_choice *choice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trace_choice, trace_choice_free)

/// Uses up a fresh reader to find the chosen blocks that other chosen blocks lie in. Later readers of that
/// trace leave them out, so that no byte counts twice.
void trace_choice_learn(trace_choice *choice, trace_reader *reader);

/// Before the first trace_next. The choice must outlast the reading.
void trace_choose(trace_reader *reader, const trace_choice *choice);

/// For a further reading, whose stacks are known: from here on trace_get_stack gives empty ones.
void trace_skip_stacks(trace_reader *reader);

/// False at the end, and with `error` set for a damaged file. A file that was cut just ends.
bool trace_next(trace_reader *reader, trace_event *event, GError **error);

// What these return lasts until trace_close.
const trace_info *trace_get_info(const trace_reader *reader);
trace_stack trace_get_stack(const trace_reader *reader, uint32_t stack);
trace_module trace_get_module(const trace_reader *reader, uint32_t module);

/// The share of the file that has been read, from 0 to 1; always 0 for a pipe.
double trace_progress(const trace_reader *reader);

#endif
