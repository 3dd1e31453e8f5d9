#include "chunk.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
    char magic[MAGIC_SIZE];
    uint32_t version;
} file_header;

typedef struct {
    uint32_t size;
    uint32_t inverse; // tells a damaged size from a file that was cut
} chunk_header;

// ---- Writing ---------------------------------------------------------------------------------------------

static int write_out(FILE *out, const void *bytes, size_t size) {
    errno = 0;
    if (fwrite(bytes, 1, size, out) == size && fflush(out) == 0)
        return 0;
    return errno ? errno : EIO;
}

int header_write(FILE *out) {
    file_header header = {.version = GUINT32_TO_LE(FORMAT_VERSION)};
    memcpy(header.magic, FORMAT_MAGIC, MAGIC_SIZE);
    return write_out(out, &header, sizeof header);
}

// Each piece ends a zstd block, and so gets entropy tables of its own.
static bool pack(ZSTD_CCtx *packer, ZSTD_outBuffer *to, const void *bytes, size_t size, bool last) {
    ZSTD_inBuffer from = {bytes, size, 0};
    return ZSTD_compressStream2(packer, to, &from, last ? ZSTD_e_end : ZSTD_e_flush) == 0;
}

int chunk_write(FILE *out, ZSTD_CCtx *packer, const column columns[COLUMN_COUNT]) {
    uint32_t table[1 + COLUMN_COUNT] = {GUINT32_TO_LE(COLUMN_COUNT)};
    uint32_t *sizes = table + 1;
    size_t total = sizeof table;
    for (int i = 0; i < COLUMN_COUNT; i++) {
        sizes[i] = GUINT32_TO_LE(columns[i].end - columns[i].begin);
        total += GUINT32_FROM_LE(sizes[i]);
    }

    size_t room = ZSTD_compressBound(total) + COLUMN_COUNT * ZSTD_compressBound(0);
    g_autofree uint8_t *chunk = g_malloc(sizeof(chunk_header) + room);
    ZSTD_outBuffer packed = {chunk + sizeof(chunk_header), room, 0};
    ZSTD_CCtx_reset(packer, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, 1);
    bool ok = pack(packer, &packed, table, sizeof table, false);
    for (int i = 0; ok && i < COLUMN_COUNT; i++)
        ok = pack(packer, &packed, columns[i].begin, GUINT32_FROM_LE(sizes[i]), i == COLUMN_COUNT - 1);
    if (!ok)
        return ENOMEM;

    size_t size = MAX(packed.pos, total / MAX_EXPANSION + 1);
    memset((uint8_t *)packed.dst + packed.pos, 0, size - packed.pos);
    chunk_header header = {GUINT32_TO_LE(size), ~GUINT32_TO_LE(size)};
    memcpy(chunk, &header, sizeof header);
    return write_out(out, chunk, sizeof header + size);
}

// ---- Reading ---------------------------------------------------------------------------------------------

static bool read_in(chunk_source *source, void *bytes, size_t size, GError **error) {
    size_t got = fread(bytes, 1, size, source->stream);
    source->offset += got;
    if (ferror(source->stream))
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_IO, "cannot read %s: %s", source->name,
                    g_strerror(errno));
    return got == size;
}

bool chunk_source_open(chunk_source *source, FILE *stream, const char *name, GError **error) {
    *source = (chunk_source){.stream = stream, .name = g_strdup(name)};
    file_header header = {0};
    bool whole = read_in(source, &header, sizeof header, error);
    if (ferror(stream))
        return false;
    if (!whole || memcmp(header.magic, FORMAT_MAGIC, MAGIC_SIZE) != 0) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s is %s a trace from `neap record`", name,
                    source->offset ? "not" : "empty, so it is not");
        return false;
    }
    source->version = GUINT32_FROM_LE(header.version);
    if (source->version < 1 || source->version > FORMAT_VERSION) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s is a trace of version %u, and this neap reads versions 1 to %d", name,
                    source->version, FORMAT_VERSION);
        return false;
    }
    source->unpacker = ZSTD_createDCtx();
    if (!source->unpacker) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOMEM, "out of memory for reading %s", name);
        return false;
    }
    return true;
}

void chunk_source_close(chunk_source *source) {
    fclose(source->stream);
    ZSTD_freeDCtx(source->unpacker);
    g_free(source->packed);
    g_free(source->unpacked);
    g_free(source->name);
}

bool chunk_damaged(const chunk_source *source, const char *fault, GError **error) {
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s is damaged: the chunk at byte %" PRIu64 " %s",
                source->name, source->chunk_offset, fault);
    return false;
}

static uint32_t size_at(const uint8_t *bytes) {
    uint32_t size;
    memcpy(&size, bytes, sizeof size);
    return GUINT32_FROM_LE(size);
}

// Passes over the columns of a later neap.
static bool split_columns(const chunk_source *source, size_t size, column columns[COLUMN_COUNT]) {
    uint8_t *bytes = source->unpacked;
    const uint8_t *sizes = bytes;
    uint64_t count = COLUMN_OVERFLOWS;
    if (source->version > 1) {
        count = size >= sizeof(uint32_t) ? size_at(bytes) : 0;
        sizes += sizeof(uint32_t);
    }
    uint64_t at = (uint64_t)(sizes - bytes) + count * sizeof(uint32_t);
    if (count < COLUMN_OVERFLOWS || at > size)
        return false;
    for (size_t i = COLUMN_OVERFLOWS; i < COLUMN_COUNT; i++)
        columns[i] = (column){bytes, bytes};
    for (size_t i = 0; i < count; i++) {
        uint32_t length = size_at(sizes + i * sizeof(uint32_t));
        if (length > size - at)
            return false;
        if (i < COLUMN_COUNT)
            columns[i] = (column){bytes + at, bytes + at + length};
        at += length;
    }
    return at == size;
}

bool chunk_read(chunk_source *source, column columns[COLUMN_COUNT], GError **error) {
    source->chunk_offset = source->offset;
    chunk_header header;
    if (!read_in(source, &header, sizeof header, error))
        return false;
    size_t size = GUINT32_FROM_LE(header.size);
    if (header.inverse != ~header.size || size > MAX_CHUNK_SIZE)
        return chunk_damaged(source, "has an impossible size", error);
    size_t room = MIN(size * MAX_EXPANSION, MAX_CHUNK_SIZE);
    if (room >= source->buffer_size) {
        source->buffer_size = room + 1;
        source->packed = g_realloc(source->packed, source->buffer_size);
        source->unpacked = g_realloc(source->unpacked, source->buffer_size);
    }
    if (!read_in(source, source->packed, size, error))
        return false;

    size_t result = ZSTD_findFrameCompressedSize(source->packed, size);
    if (!ZSTD_isError(result))
        result = ZSTD_decompressDCtx(source->unpacker, source->unpacked, room, source->packed, result);
    if (ZSTD_isError(result))
        return chunk_damaged(source, "does not unpack", error);
    if (!split_columns(source, result, columns))
        return chunk_damaged(source, "has columns that do not fill it", error);
    return true;
}
