// A trace's container: the header, and compressed chunks of columns that each stand or fall whole.
#ifndef NEAP_TOOLS_TRACE_CHUNK_H
#define NEAP_TOOLS_TRACE_CHUNK_H

#include "format.h"

#include <stdio.h>
#include <zstd.h>

/// The bytes of a column that are written, or still to be read.
typedef struct {
    uint8_t *begin, *end;
} column;

/// Writes the file's header. As chunk_write, it returns 0 or an errno.
int header_write(FILE *out);

/// Writes a chunk and flushes `out`. The columns, with their sizes, fit in MAX_CHUNK_SIZE.
int chunk_write(FILE *out, ZSTD_CCtx *packer, const column columns[COLUMN_COUNT]);

typedef struct {
    FILE *stream;
    char *name;
    uint32_t version;
    uint64_t offset;       ///< of the next chunk
    uint64_t chunk_offset; ///< of the last one that was begun
    ZSTD_DCtx *unpacker;
    uint8_t *packed, *unpacked;
    size_t buffer_size; ///< of each of those
} chunk_source;

/// Takes over `stream` and checks its header. Close the source whatever this returns.
bool chunk_source_open(chunk_source *source, FILE *stream, const char *name, GError **error);
void chunk_source_close(chunk_source *source);

/// The columns last until the next call. False, with no error, if the file ends before the chunk does.
bool chunk_read(chunk_source *source, column columns[COLUMN_COUNT], GError **error);

/// Sets the error for a fault in the last chunk, and returns false.
bool chunk_damaged(const chunk_source *source, const char *fault, GError **error);

#endif
