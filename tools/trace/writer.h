// Writes a trace, from the addresses that a program's allocator gave out.
#ifndef NEAP_TOOLS_TRACE_WRITER_H
#define NEAP_TOOLS_TRACE_WRITER_H

#include "../../src/os/recorder_hook.h"
#include "trace/trace.h"

#include <stdio.h>

typedef struct trace_writer trace_writer;

/// What every heap call has.
typedef struct {
    uint32_t stack;  ///< from trace_write_stack, or 0
    uint32_t thread; ///< any number; the file numbers threads from 0 as they first appear
    uint32_t ns;
} trace_call;

/// Begins a trace in `out`, which stays the caller's to close. `command` ends with NULL.
trace_writer *trace_writer_new(FILE *out, const char *const *command);

/// Writes the rest and frees the writer. TRACE_CUT leaves the file without an ending. Returns 0, or the errno
/// of the first write that failed.
int trace_writer_finish(trace_writer *writer, trace_ending ending, int signal);

/// Ends the chunk, so that all events so far would survive a cut. Returns as trace_writer_finish does.
int trace_writer_flush(trace_writer *writer);

// Each returns the number by which the reader will know it: from 0 for modules, from 1 for stacks. Neither
// looks for an equal one.
uint32_t trace_write_module(trace_writer *writer, trace_module module);
uint32_t trace_write_stack(trace_writer *writer, trace_stack stack);

/// `address` is not 0; if a block is live there, it is freed first. `align` is 0 or a power of two.
void trace_write_alloc(trace_writer *writer, trace_call call, uint64_t address, uint64_t size,
                       uint32_t align);

/// Becomes an alloc if no block is live at `from`.
void trace_write_resize(trace_writer *writer, trace_call call, uint64_t from, uint64_t to, uint64_t size);

/// Does nothing if no block is live at `address`.
void trace_write_free(trace_writer *writer, trace_call call, uint64_t address);

/// Gives a live block another address, and writes nothing. Parks a block while a resize is under way.
void trace_writer_move(trace_writer *writer, uint64_t from, uint64_t to);

/// Says that a call on this address will soon be written, so that the cache miss overlaps other work.
void trace_writer_expect(const trace_writer *writer, uint64_t address);

/// Any report of <neap/trace.h> but a frame's end. Its names are shorter than NEAP_NAME_SIZE.
void trace_write_report(trace_writer *writer, trace_call call, const neap_report *report);

/// Ends a frame. Samples of names past TRACE_MAX_ALLOCATORS are left out.
void trace_write_frame(trace_writer *writer, const trace_frame *frame);

/// The frames that have ended, which is the number of the one under way.
uint64_t trace_writer_frame(const trace_writer *writer);

/// Says what the trace cannot vouch for. Call it at any time, also for a frame that is past, and once for
/// each subject.
void trace_write_gap(trace_writer *writer, trace_gap gap);

/// Says how long the program ran after its last frame. A later call replaces an earlier one.
void trace_write_shutdown(trace_writer *writer, uint64_t ns);

/// Promises what trace_info.has_kernel_events says, for the whole trace. Call it before the first heap call.
void trace_write_kernel_events(trace_writer *writer);

#endif
