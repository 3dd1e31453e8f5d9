// Tracing: a program reports the blocks of any allocator, and `neap report`, `check` and `diff` read them.
//
// Under `neap record` the calls join its trace. Anywhere else, neap_trace_start begins a trace of the
// program's own. With neither, a call costs one test.
//
// Any thread may call these, but not a signal handler. They take nothing from malloc after the start. Report
// a block after it was taken and before it is given back, so that two uses of one address cannot cross.
//
// `allocator` is a name, which is copied and cut to NEAP_NAME_SIZE. NULL and "malloc" mean the general heap.
#ifndef NEAP_TRACE_H
#define NEAP_TRACE_H

#include <neap/common.h>

NEAP_BEGIN_C_

/// Begins a trace in a new file, whose path is UTF-8. It takes 8 MiB of OS pages, and a thread that writes
/// them out ten times a second. If that fails, neap_trace_error says why: NEAP_BAD_ARGUMENT for a file that
/// cannot be created, and NEAP_NO_MEMORY for the pages. A trace that is under way also gives
/// NEAP_BAD_ARGUMENT, and goes on.
NEAP_API_ neap_result neap_trace_start(const char *path);

/// Gets the next bytes of the file, on neap's thread. Where there are no threads, it runs inside the calls
/// below. False ends the trace with an error. What it reports itself is left out.
typedef bool neap_trace_writer(const void *bytes, size_t size, void *user);

#define NEAP_TRACE_MIN_BUFFER (512 << 10)

/// The same without a file. The trace works in `buffer`, which must last until the stop and have at least
/// NEAP_TRACE_MIN_BUFFER bytes; or, if that is NULL, in `size` bytes of OS pages, where 0 means the usual.
NEAP_API_ neap_result neap_trace_start_with(neap_trace_writer *write, void *user, void *buffer, size_t size);

/// Waits until all is written, and ends the trace. The program's exit does that too.
NEAP_API_ void neap_trace_stop(void);

/// NULL, or a sentence that says why the last trace failed, such as a full disk. The calls then do nothing,
/// and what was written before can be read. The text lasts until the next start.
NEAP_API_ const char *neap_trace_error(void);

/// A NULL block is left out. The stack is taken from the caller outwards.
NEAP_API_ void neap_trace_alloc(const char *allocator, const void *block, size_t size);
NEAP_API_ void neap_trace_free(const char *allocator, const void *block);

/// `old` has become `block`. Call it before another thread can be given `old`. It takes NULL as realloc does.
NEAP_API_ void neap_trace_resize(const char *allocator, const void *old, const void *block, size_t size);

/// Frees every block that ends in these bytes, as the rewind of a stack does.
NEAP_API_ void neap_trace_free_range(const char *allocator, const void *bytes, size_t size);

/// Frees every block, whether it has an address or an offset.
NEAP_API_ void neap_trace_free_all(const char *allocator);

/// For memory that has no address, such as a GPU's. Offset 0 is a block, and NEAP_NO_OFFSET is left out.
NEAP_API_ void neap_trace_alloc_offset(const char *allocator, uint64_t offset, uint64_t size);
NEAP_API_ void neap_trace_free_offset(const char *allocator, uint64_t offset);

/// Names the frame that is under way, for `--range` and the timeline. The name is cut as an allocator's is.
NEAP_API_ void neap_trace_marker(const char *name);

NEAP_API_ void neap_trace_end_frame(void);

NEAP_END_C_
#endif
