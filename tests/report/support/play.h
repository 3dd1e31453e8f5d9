// Writes the trace of an imagined program, one at a time. Its modules do not exist, so the names of its
// functions reach the command through the name cache.
#ifndef NEAP_TESTS_REPORT_PLAY_H
#define NEAP_TESTS_REPORT_PLAY_H

#include "trace/writer.h"

enum { CALL_NS = 50, FRAME_NS = 16000000 };

/// The thread and the time of the calls from here on. play_begin sets them to 0 and CALL_NS.
extern trace_call play_call;

/// What the trace says of itself at play_end. play_begin sets it, so that a slow call is not taken for a
/// stall.
extern bool play_has_kernel_events;

/// The executable is "game", or `command` if that ends in ".so". Each trace is of a build of its own, unless
/// it is begun with play_again.
void play_begin(const char *path, const char *command);
void play_again(const char *path, const char *command);
void play_end(trace_ending ending, int signal);

/// `stack` has the innermost call first, and " < " between calls. A call is a function's name, which " at
/// line 7" may follow, or an offset such as 0x40 where there is none; "libx.so!" before it puts it in a
/// library. Returns the block.
uint64_t play_alloc(const char *stack, uint64_t size);
void play_resize(const char *stack, uint64_t block, uint64_t size);
void play_free(uint64_t block);
/// Allocates and frees, `count` times.
void play_temporaries(const char *stack, uint64_t size, unsigned count);

/// A call of <neap/trace.h>.
void play_report(const char *stack, neap_report report);

/// The number of a stack, which is given as for play_alloc.
uint32_t play_stack(const char *stack);

void play_frame(void);
void play_frame_of(trace_frame frame);

void play_gap(trace_gap gap);
void play_shutdown(uint64_t ns);

#endif
