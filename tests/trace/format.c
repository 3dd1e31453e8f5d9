// The file: what is written is read back, old versions stay readable, and a cut or a fault is told.
#include "support/describe.h"
#include "support/test.h"
#include "trace/fingerprint.h"
#include "trace/reader.h"
#include "trace/writer.h"

#include <errno.h>
#include <string.h>

static const char *const no_command[] = {NULL};

#define FIRST_CHUNK "argument ./game\nargument --level 1\n"
#define SECOND_CHUNK(fingerprint)                                                                            \
    "alloc 0: size 24, align 0, thread 0, 30 ns /opt/game(ab12)+1234 ()+7f0000001000 libc.so(" fingerprint   \
    ")+99\n"                                                                                                 \
    "alloc 1: size 5000000000, align 64, thread 1, 4000000000 ns\n"                                          \
    "resize 0: size 48, align 0, thread 0, 31 ns\n"                                                          \
    "frame of 16000000 ns, 3 faults\n"                                                                       \
    "  0 frame: 10/100 bytes, 20 30 1 0\n"                                                                   \
    "  1 bullets: 7/8 items, 8 9 0 2\n"
#define THIRD_CHUNK                                                                                          \
    "free 0: size 0, align 0, thread 1, 12 ns\n"                                                             \
    "alloc 0: size 0, align 0, thread 1, 13 ns\n"

static const char example_text[] =
    FIRST_CHUNK SECOND_CHUNK("#9f") THIRD_CHUNK "gap 3 from frame 1: mod.so\nshutdown of 77 ns\nkilled 11";

typedef struct {
    char *bytes;
    size_t size;
    size_t chunk_ends[2];
} example;

// Every kind of record, in three chunks.
static example write_example(void) {
    example file = {0};
    FILE *out = open_memstream(&file.bytes, &file.size);
    trace_writer *writer = trace_writer_new(out, (const char *[]){"./game", "--level 1", NULL});
    file.chunk_ends[0] = file.size;

    uint32_t game = trace_write_module(writer, (trace_module){"/opt/game", "ab12", NULL});
    uint32_t libc = trace_write_module(writer, (trace_module){"libc.so", "", "9f"});
    trace_place places[] = {{game, 0x1234}, {TRACE_NO_MODULE, 0x7f0000001000}, {libc, 0x99}};
    uint32_t stack = trace_write_stack(writer, (trace_stack){places, 3});
    trace_write_alloc(writer, (trace_call){stack, 700, 30}, 0x10, 24, 0);
    trace_write_alloc(writer, (trace_call){0, 5, 4000000000}, 0x40, 5000000000, 64);
    trace_write_resize(writer, (trace_call){0, 700, 31}, 0x10, 0x80, 48);
    trace_sample samples[] = {{"frame", 0, NEAP_BYTES, 10, 100, 20, 30, 1, 0, 0, 0},
                              {"bullets", 0, NEAP_ITEMS, 7, 8, 8, 9, 0, 2, 0, 0}};
    trace_write_frame(
        writer, &(trace_frame){.ns = 16000000, .page_faults = 3, .samples = samples, .sample_count = 2});
    assert_int_equal(trace_writer_flush(writer), 0);
    file.chunk_ends[1] = file.size;

    trace_write_free(writer, (trace_call){0, 5, 12}, 0x80);
    trace_write_alloc(writer, (trace_call){0, 5, 13}, 0x10, 0, 0);
    trace_write_gap(writer, (trace_gap){TRACE_GAP_MODULE, "mod.so", trace_writer_frame(writer)});
    trace_write_shutdown(writer, 77);
    assert_int_equal(trace_writer_finish(writer, TRACE_KILLED, 11), 0);
    fclose(out);
    return file;
}

static void assert_described(const void *bytes, size_t size, const char *expected) {
    g_autofree char *text = describe(bytes, size);
    assert_string_equal(text, expected);
}

TEST(what_is_written_is_read_back) {
    example file = write_example();
    assert_described(file.bytes, file.size, example_text);
    free(file.bytes);
}

TEST(usage_and_faults_belong_to_one_frame) {
    g_autofree char *bytes = NULL;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    trace_writer *writer = trace_writer_new(out, no_command);
    trace_write_kernel_events(writer);
    uint32_t stack = trace_write_stack(writer, (trace_stack){&(trace_place){TRACE_NO_MODULE, 1}, 1});
    trace_write_alloc(writer, (trace_call){.thread = 9}, 0x10, 1, 0);
    trace_faults faults[] = {{TRACE_FAULT_TOUCH, stack, stack, 300}, {TRACE_FAULT_LOST, 0, 0, 2}};
    trace_write_frame(
        writer,
        &(trace_frame){
            .resident_bytes = 5000000000, .cpu_ns = 7, .thread = 4, .faults = faults, .fault_count = 2});
    trace_write_frame(writer, &(trace_frame){0});
    trace_writer_finish(writer, TRACE_EXITED, 0);
    fclose(out);
    assert_described(bytes, size,
                     "alloc 0: size 1, align 0, thread 0, 0 ns\n"
                     "frame of 0 ns, 0 faults\n"
                     "  5000000000 bytes resident\n"
                     "  thread 1 ran 7 ns\n"
                     "  300 faults of kind 0 at stack 1 in a block of stack 1\n"
                     "  2 faults of kind 2 at stack 0 in a block of stack 0\n"
                     "frame of 0 ns, 0 faults\n"
                     "kernel events\nexited 0");
}

static void assert_file_described(const char *path, const char *expected) {
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    assert_described(bytes, size, expected);
}

TEST(the_fixture_of_each_version_reads_as_it_always_did) {
    assert_file_described(TEST_FOLDER "/version1.neap", FIRST_CHUNK SECOND_CHUNK("") THIRD_CHUNK "killed 11");
    assert_file_described(TEST_FOLDER "/version2.neap", example_text);
}

// A file of one chunk, packed as a writer without zstd can: in a frame of one raw block, with no checksum.
static void assert_chunk_described(uint8_t version, const uint8_t *chunk, uint8_t size,
                                   const char *expected) {
    g_autoptr(GByteArray) file = g_byte_array_new();
    uint8_t packed = size + 9;
    const uint8_t header[] = {version, 0, 0, 0, packed, 0, 0, 0, (uint8_t)~packed, 0xff, 0xff, 0xff};
    const uint8_t frame[] = {0x28, 0xb5, 0x2f, 0xfd, 0x20, size, (uint8_t)(size << 3 | 1), size >> 5, 0};
    g_byte_array_append(file, (const uint8_t *)FORMAT_MAGIC, MAGIC_SIZE);
    g_byte_array_append(file, header, sizeof header);
    g_byte_array_append(file, frame, sizeof frame);
    g_byte_array_append(file, chunk, size);
    assert_described(file->data, file->len, expected);
}

#define SIZE(n) n, 0, 0, 0

TEST(the_records_and_columns_of_a_later_neap_are_skipped) {
    enum { RECORDS_AT = 8 * 4 };
    uint8_t chunk[] = {SIZE(7), SIZE(4),
                       SIZE(0), SIZE(0),
                       SIZE(0), SIZE(0),
                       SIZE(5), SIZE(2), // the table
                       100,     RECORD_FRAME,
                       127,     RECORD_END, // records
                       9,       0,
                       0,       TRACE_EXITED,
                       0, // details
                       0xaa,    0xbb};
    assert_chunk_described(2, chunk, sizeof chunk, "frame of 9 ns, 0 faults\nexited 0");
    chunk[RECORDS_AT + 2] = RECORD_FIRST_VITAL;
    assert_chunk_described(2, chunk, sizeof chunk,
                           "frame of 9 ns, 0 faults\n"
                           "gap 0 from frame 1: it has records that only a later neap can read\nexited 0");
}

TEST(a_gap_of_an_unknown_cause_is_still_a_gap) {
    const uint8_t chunk[] = {SIZE(6), SIZE(1),    SIZE(0), SIZE(0), SIZE(0), SIZE(0),
                             SIZE(4), RECORD_GAP, 99,      1,       'x',     5};
    assert_chunk_described(2, chunk, sizeof chunk, "gap 0 from frame 5: x\ncut 0");
}

TEST(version_1_has_no_records_to_skip) {
    const uint8_t chunk[] = {SIZE(1), SIZE(0), SIZE(0), SIZE(0), SIZE(0), SIZE(0), RECORD_GAP};
    assert_chunk_described(1, chunk, sizeof chunk,
                           "FILE is damaged: the chunk at byte 12 has a record of no known kind");
}

TEST(a_fingerprint_is_what_sha1sum_prints) {
    g_autofree char *fingerprint = fingerprint_of_file(TEST_FOLDER "/version1.neap");
    assert_string_equal(fingerprint, "7395c8155cabe51765455c238a422f56f6df36d5");
    assert_null(fingerprint_of_file(TEST_FOLDER));
}

TEST(a_file_cut_anywhere_opens_up_to_its_last_whole_chunk) {
    example file = write_example();
    for (size_t size = 12; size < file.size; size++)
        if (size < file.chunk_ends[0])
            assert_described(file.bytes, size, "cut 0");
        else if (size < file.chunk_ends[1])
            assert_described(file.bytes, size, FIRST_CHUNK "cut 0");
        else
            assert_described(file.bytes, size, FIRST_CHUNK SECOND_CHUNK("#9f") "cut 0");
    free(file.bytes);
}

// A few bits of a zstd frame mean nothing.
TEST(a_flipped_bit_is_an_error_or_changes_nothing) {
    example file = write_example();
    for (size_t i = 0; i < file.size; i++) {
        char saved = file.bytes[i];
        file.bytes[i] = (char)(saved ^ 1 << i % 8);
        g_autofree char *text = describe(file.bytes, file.size);
        if (strcmp(text, example_text) != 0)
            assert_non_null(strstr(text, i < 12 ? "FILE is " : "FILE is damaged: the chunk at byte "));
        file.bytes[i] = saved;
    }
    free(file.bytes);
}

TEST(a_foreign_file_is_named_as_such) {
    assert_described("", 0, "FILE is empty, so it is not a trace from `neap record`");
    assert_described("a 24 16\nf 0\ne\n", 14, "FILE is not a trace from `neap record`");
    assert_described(FORMAT_MAGIC "\3\0\0\0", 12,
                     "FILE is a trace of version 3, and this neap reads versions 1 to 2");
    assert_described(FORMAT_MAGIC "\1\0\0\0\xff\xff\xff\x7f\0\0\0\x80", 20,
                     "FILE is damaged: the chunk at byte 12 has an impossible size");
}

TEST(a_path_that_cannot_be_read_gives_the_cause) {
    g_autoptr(GError) missing = NULL, folder = NULL;
    assert_null(trace_open(TEST_FOLDER "/missing", &missing));
    assert_string_equal(missing->message, "cannot open " TEST_FOLDER "/missing: No such file or directory");
    assert_null(trace_open(TEST_FOLDER, &folder));
    assert_string_equal(folder->message, "cannot read " TEST_FOLDER ": Is a directory");
}

static void assert_ends_with(char *text, const char *end) {
    if (!g_str_has_suffix(text, end))
        fail_msg("\"%s\" does not end with \"%s\"", text, end);
    g_free(text);
}

TEST(a_record_that_makes_no_sense_is_an_error_under_a_good_checksum) {
    static const struct {
        const char *records, *stacks, *sizes, *blocks, *times, *details; // '0' + each byte
        const char *fault;
    } cases[] = {
        {"3", "0", "", "1", "0", "", "names a block that is not live"},
        {"033", "000", "8", "00", "000", "", "names a block that is not live"},
        {"0", "1", "8", "", "0", "", "has a number out of range"},  // no such stack
        {"1", "0", "8", "", "0", "P", "has a number out of range"}, // aligned to 2^32
        {"5", "", "", "", "", "1", "has a number out of range"},    // a thread out of turn
        {"6", "", "", "", "", "110", "has a number out of range"},  // no such module
        {"4", "", "", "", "", "0010", "has a number out of range"}, // no such allocator
        {"0", "0", "", "", "0", "", "has a number with no end"},
        {"7", "", "", "", "", "9ab", "has a text with no end"},
        {"7", "", "", "", "", "01?0", "has a build id that is not hexadecimal"},
        {"59", "", "", "", "", "0", "has an argument out of place"},
        {"0", "0", "88", "", "0", "", "has values that no record uses"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *texts[] = {cases[i].records, cases[i].stacks, cases[i].sizes,
                               cases[i].blocks,  cases[i].times,  cases[i].details};
        uint8_t bytes[COLUMN_COUNT][8];
        column columns[COLUMN_COUNT] = {0};
        for (size_t j = 0; j < COLUMN_OVERFLOWS; j++) {
            columns[j] = (column){bytes[j], bytes[j]};
            for (const char *digit = texts[j]; *digit; digit++)
                *columns[j].end++ = (uint8_t)(*digit - '0');
        }
        assert_ends_with(describe_columns(columns), cases[i].fault);
    }
}

TEST(a_chunk_that_unpacks_to_far_more_than_its_size_is_refused) {
    enum { ALLOCS = 100000 };
    g_autofree uint32_t *content = g_malloc0(24 + 4 * ALLOCS);
    content[COLUMN_RECORDS] = content[COLUMN_STACKS] = GUINT32_TO_LE(ALLOCS);
    content[COLUMN_SIZES] = content[COLUMN_TIMES] = GUINT32_TO_LE(ALLOCS);
    uint32_t file[256] = {[2] = GUINT32_TO_LE(1)};
    memcpy(file, FORMAT_MAGIC, MAGIC_SIZE);
    size_t size = ZSTD_compress(&file[5], sizeof file - 20, content, 24 + 4 * ALLOCS, 1);
    require(!ZSTD_isError(size));
    file[3] = GUINT32_TO_LE(size);
    file[4] = ~file[3];
    assert_described(file, 20 + size, "FILE is damaged: the chunk at byte 12 does not unpack");
}

TEST(calls_on_blocks_that_were_never_seen_keep_the_trace_consistent) {
    g_autofree char *bytes = NULL;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    trace_writer *writer = trace_writer_new(out, no_command);
    trace_call call = {.ns = 9};
    trace_write_free(writer, call, 0x10);
    trace_write_resize(writer, call, 0x20, 0x30, 1);
    trace_write_alloc(writer, call, 0x30, 2, 0);
    trace_writer_move(writer, 0x30, 1);
    trace_write_alloc(writer, call, 0x30, 3, 0);
    trace_write_resize(writer, call, 1, 0x40, 4);
    trace_writer_finish(writer, TRACE_EXITED, 0);
    fclose(out);
    assert_described(bytes, size,
                     "alloc 0: size 1, align 0, thread 0, 9 ns\n"
                     "free 0: size 0, align 0, thread 0, 0 ns\n"
                     "alloc 0: size 2, align 0, thread 0, 9 ns\n"
                     "alloc 1: size 3, align 0, thread 0, 9 ns\n"
                     "resize 0: size 4, align 0, thread 0, 9 ns\n"
                     "exited 0");
}

// Each call's duration carries its address, so that the reader's numbers can be held against it.
TEST(block_numbers_follow_young_and_old_blocks_through_many_chunks) {
    enum { ADDRESSES = 50000, CALLS = 400000 };
    FILE *file = tmpfile();
    trace_writer *writer = trace_writer_new(file, no_command);
    g_autofree bool *live = g_new0(bool, ADDRESSES + 1);
    uint64_t seed = 1;
    for (int i = 0; i < CALLS; i++) {
        uint32_t address = 1 + random_below(&seed, i % 2 ? ADDRESSES : 50);
        if (live[address])
            trace_write_free(writer, (trace_call){.ns = address}, address);
        else
            trace_write_alloc(writer, (trace_call){.ns = address}, address, 8, 0);
        live[address] = !live[address];
    }
    assert_int_equal(trace_writer_finish(writer, TRACE_EXITED, 0), 0);

    rewind(file);
    g_autoptr(trace_reader) reader = trace_open_stream(file, "FILE", NULL);
    g_autofree uint32_t *address_of = g_new0(uint32_t, ADDRESSES);
    assert_true(trace_progress(reader) < 0.5);
    int calls = 0;
    for (trace_event event; trace_next(reader, &event, NULL); calls++) {
        require(event.block < ADDRESSES);
        require(address_of[event.block] == (event.kind == TRACE_FREE ? event.ns : 0));
        address_of[event.block] = event.kind == TRACE_FREE ? 0 : event.ns;
    }
    assert_int_equal(calls, CALLS);
    assert_true(trace_progress(reader) == 1);
}

TEST(a_trace_that_packs_very_well_is_padded_and_read) {
    FILE *file = tmpfile();
    trace_writer *writer = trace_writer_new(file, no_command);
    for (uint64_t i = 1; i <= 100000; i++)
        trace_write_alloc(writer, (trace_call){0}, i, 0, 0);
    trace_writer_finish(writer, TRACE_EXITED, 0);
    rewind(file);
    g_autoptr(trace_reader) reader = trace_open_stream(file, "FILE", NULL);
    uint32_t blocks = 0;
    for (trace_event event; trace_next(reader, &event, NULL); blocks++)
        require(event.block == blocks);
    assert_int_equal(blocks, 100000);
}

TEST(the_writer_tells_of_a_full_disk) {
    FILE *full = fopen("/dev/full", "w");
    require(full);
    assert_int_equal(trace_writer_finish(trace_writer_new(full, no_command), TRACE_EXITED, 0), ENOSPC);
    fclose(full);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_is_read_back),
        cmocka_unit_test(usage_and_faults_belong_to_one_frame),
        cmocka_unit_test(the_fixture_of_each_version_reads_as_it_always_did),
        cmocka_unit_test(the_records_and_columns_of_a_later_neap_are_skipped),
        cmocka_unit_test(a_gap_of_an_unknown_cause_is_still_a_gap),
        cmocka_unit_test(version_1_has_no_records_to_skip),
        cmocka_unit_test(a_fingerprint_is_what_sha1sum_prints),
        cmocka_unit_test(a_file_cut_anywhere_opens_up_to_its_last_whole_chunk),
        cmocka_unit_test(a_flipped_bit_is_an_error_or_changes_nothing),
        cmocka_unit_test(a_foreign_file_is_named_as_such),
        cmocka_unit_test(a_path_that_cannot_be_read_gives_the_cause),
        cmocka_unit_test(a_record_that_makes_no_sense_is_an_error_under_a_good_checksum),
        cmocka_unit_test(a_chunk_that_unpacks_to_far_more_than_its_size_is_refused),
        cmocka_unit_test(calls_on_blocks_that_were_never_seen_keep_the_trace_consistent),
        cmocka_unit_test(block_numbers_follow_young_and_old_blocks_through_many_chunks),
        cmocka_unit_test(a_trace_that_packs_very_well_is_padded_and_read),
        cmocka_unit_test(the_writer_tells_of_a_full_disk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
