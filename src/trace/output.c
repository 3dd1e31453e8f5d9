#include "output.h"

#include "../core/atomic.h"
#include "../core/name.h"
#include "../os/tracing.h"
#include "listeners.h"

// Waits are counted, not timed by the clock, which runs on while the program is in a debugger.
enum { WRITER_NAP_MS = 5, SEAL_EVERY_NS = 100000000, NAPS_FOR_ROOM = 2000 };

trace_output neap_output;

void neap_output_fail(const char *const *words) {
    enum { SOUND, FAILED, FAILING };
    if (!compare_swap_u32(&neap_output.has_failed, &(uint32_t){SOUND}, FAILING))
        return;
    for (size_t length = 0; *words; words++)
        length += name_copy(neap_output.error + length, sizeof neap_output.error - length, *words);
    store_release_u32(&neap_output.has_failed, FAILED);
    set_trace_listener(OWN_TRACE_LISTENS, false);
}

const char *neap_trace_error(void) {
    return load_acquire_u32(&neap_output.has_failed) == true ? neap_output.error : NULL;
}

static void fail_in_file(const char *action, const char *path) {
    char reason[160], cut_path[200];
    neap_os_describe_failure(reason, sizeof reason);
    name_copy(cut_path, sizeof cut_path, path);
    FAIL_TRACE(action, cut_path, ": ", reason);
}

// ---- Writing ---------------------------------------------------------------------------------------------

static void write_output(const unsigned char *bytes, size_t size) {
    trace_output *output = &neap_output;
    if (load_relaxed_u32(&output->has_failed))
        return;
    if (!output->write) {
        if (!neap_os_write_file(output->file, bytes, size))
            fail_in_file("cannot write the trace", "");
        return;
    }
    store_relaxed_u64(&output->writing_thread, neap_os_plain_thread_id());
    if (!output->write(bytes, size, output->user))
        FAIL_TRACE("cannot write the trace: its callback returned false");
    store_relaxed_u64(&output->writing_thread, 0);
}

static unsigned char *encode_fixed(unsigned char *at, size_t value, unsigned bytes) {
    for (; bytes > 0; bytes--, value >>= 8)
        *at++ = (unsigned char)value;
    return at;
}

// As RFC 8878 has a block that is not compressed.
static unsigned char *encode_raw_block(unsigned char *at, size_t size, bool is_last) {
    return encode_fixed(at, size << 3 | (size_t)is_last, PART_HEADER_SIZE);
}

static void write_chunk(output_chunk *chunk, bool is_first) {
    static const unsigned char zstd_header[] = {0x28, 0xB5, 0x2F, 0xFD, 0, 0x38}; // with a window of 128 KiB
    static const column_name columns[PART_COUNT] = {COLUMN_RECORDS, COLUMN_DETAILS, COLUMN_REPORTS};
    enum { TABLE_SIZE = 4 * (1 + COLUMN_COUNT) };
    size_t sizes[COLUMN_COUNT] = {0}, total = sizeof zstd_header + PART_HEADER_SIZE + TABLE_SIZE;
    for (size_t part = 0; part < PART_COUNT; part++) {
        sizes[columns[part]] = chunk->sizes[part];
        total += PART_HEADER_SIZE + chunk->sizes[part];
    }

    unsigned char header[MAGIC_SIZE + 12 + sizeof zstd_header + PART_HEADER_SIZE + TABLE_SIZE], *at = header;
    if (is_first)
        at = encode_fixed((unsigned char *)memcpy(at, FORMAT_MAGIC, MAGIC_SIZE) + MAGIC_SIZE, FORMAT_VERSION,
                          4);
    at = encode_fixed(encode_fixed(at, total, 4), ~total, 4);
    at = (unsigned char *)memcpy(at, zstd_header, sizeof zstd_header) + sizeof zstd_header;
    at = encode_fixed(encode_raw_block(at, TABLE_SIZE, false), COLUMN_COUNT, 4);
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        at = encode_fixed(at, sizes[column], 4);
    write_output(header, (size_t)(at - header));
    for (size_t part = 0; part < PART_COUNT; part++) {
        encode_raw_block(chunk->parts[part], chunk->sizes[part], part == PART_COUNT - 1);
        write_output(chunk->parts[part], PART_HEADER_SIZE + chunk->sizes[part]);
    }
}

static void write_sealed_chunks(void) {
    trace_output *output = &neap_output;
    for (uint32_t next = output->written; next != load_acquire_u32(&output->sealed); next++) {
        store_release_u32(&output->is_writing, true);
        write_chunk(&output->chunks[next % output->chunk_count], next == 0);
        store_release_u32(&output->written, next + 1);
        store_release_u32(&output->is_writing, false);
    }
}

// It never waits for the lock, whose holder may be waiting for it.
static void run_writer(void) {
    trace_output *output = &neap_output;
    for (uint64_t due = 0; !load_acquire_u32(&output->is_stopping); write_sealed_chunks()) {
        neap_os_sleep_ms(WRITER_NAP_MS);
        uint64_t now = neap_os_now_ns();
        if (now < due || !neap_lock_try(&output->lock))
            continue;
        if (output->is_open && output->sealed == output->written) {
            neap_output_seal();
            due = now + SEAL_EVERY_NS;
        }
        leave_output();
    }
    write_sealed_chunks();
}

// ---- Filling ---------------------------------------------------------------------------------------------

static output_chunk *open_output_chunk(void) {
    return &neap_output.chunks[neap_output.sealed % neap_output.chunk_count];
}

static void empty_open_chunk(void) {
    for (size_t part = 0; part < PART_COUNT; part++) {
        neap_output.ends[part] = open_output_chunk()->parts[part] + PART_HEADER_SIZE;
        neap_output.limits[part] = open_output_chunk()->parts[part] + PART_SIZE - LARGEST_VALUES;
    }
}

static bool next_chunk_comes_free(void) {
    trace_output *output = &neap_output;
    for (unsigned naps = 0; !load_relaxed_u32(&output->has_failed); naps++) {
        if (output->sealed + 1 - load_acquire_u32(&output->written) < output->chunk_count)
            return true;
        if (naps == NAPS_FOR_ROOM)
            FAIL_TRACE("cannot write the trace: a write has not returned for 10 seconds");
        neap_os_sleep_ms(WRITER_NAP_MS);
    }
    return false;
}

void neap_output_seal(void) {
    trace_output *output = &neap_output;
    output_chunk *chunk = open_output_chunk();
    for (size_t part = 0; part < PART_COUNT; part++)
        chunk->sizes[part] = (size_t)(output->ends[part] - chunk->parts[part]) - PART_HEADER_SIZE;
    if (chunk->sizes[PART_RECORDS] != 0 && next_chunk_comes_free())
        store_release_u32(&output->sealed, output->sealed + 1);
    if (!output->has_thread)
        write_sealed_chunks();
    empty_open_chunk();
}

// ---- Opening and closing ---------------------------------------------------------------------------------

bool neap_output_open(const char *path, neap_trace_writer *write, void *user, void *memory, size_t size) {
    trace_output *output = &neap_output;
    store_relaxed_u32(&output->has_failed, false);
    if (!write && !neap_os_create_file(path, &output->file)) {
        fail_in_file("cannot create the trace ", path);
        return false;
    }
    output->write = write;
    output->user = user;
    output->chunks = memory;
    output->chunk_count = (uint32_t)min_size(size / sizeof(output_chunk), UINT16_MAX);
    output->sealed = output->written = output->is_writing = output->is_stopping = 0;
    empty_open_chunk();
    output->has_thread = neap_os_start_writer(run_writer);
    return true;
}

// Windows ends the other threads before a DLL hears of the exit, and so may have cut a chunk short.
void neap_output_close(void) {
    trace_output *output = &neap_output;
    store_release_u32(&output->is_stopping, true);
    if (output->has_thread)
        neap_os_join_writer();
    if (!output->is_writing)
        write_sealed_chunks();
    if (!output->write && !neap_os_close_file(output->file))
        fail_in_file("cannot write the trace", "");
}

void neap_output_abandon(void) {
    if (neap_output.is_open && !neap_output.write)
        (void)neap_os_close_file(neap_output.file);
    neap_output.is_open = false;
    neap_output.lock = 0;
}
