// Which parts of the program's heap are resident, and which should be.
//
// Each chunk of the heap has one byte. A request that misses its thread's cache marks its chunks as used. A
// pass looks at the holes, makes resident the chunks that requests will reach next, and lets the others age
// until their memory goes back to the system. The bytes are only hints: no block's contents depend on them.
#ifndef NEAP_SRC_MALLOC_CHUNKS_H
#define NEAP_SRC_MALLOC_CHUNKS_H

#include <neap/common.h>

void neap_chunks_start(void);

/// Marks a new block's chunks. True if so much fresh memory has been used that a pass is due.
bool neap_chunks_use(const void *block, size_t size);

/// Fills a new block with zeros, and leaves the chunks of it that are not resident as they are. Call it
/// before neap_chunks_use.
void neap_chunks_zero(void *block, size_t size);

typedef enum {
    PASS_TO_PREPARE, ///< only makes chunks resident
    PASS_TO_AGE,     ///< also gives back those that four such passes in a row have found idle
    PASS_TO_TRIM     ///< gives back every idle chunk, and prepares none
} chunk_pass;

/// Returns whether it gave any memory back. It maps, prepares and gives back without the heap's lock.
bool neap_chunks_pass(chunk_pass pass);

#endif
