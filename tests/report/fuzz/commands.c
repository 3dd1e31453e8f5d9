// Runs report in each of its forms, check and diff on a trace that the input describes, and on its JSON
// report with some values replaced. The trace is sound enough to get past the reader, and otherwise as odd as
// the format allows.
#include "common/command.h"
#include "report/outputs.h"
#include "trace/chunk.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

const unsigned char report_page[] = "<script>@report@</script>";

static struct { const uint8_t *at, *end; } input;

static unsigned next_below(unsigned limit) {
    return input.at < input.end && limit > 0 ? *input.at++ % limit : 0;
}

// Mostly small, and else near a power of two up to 2^64.
static uint64_t next_number(void) {
    unsigned choice = next_below(256);
    return choice < 192 ? choice : (UINT64_C(2) << (choice - 192)) - next_below(3);
}

// ---- The trace ----

typedef struct {
    GByteArray *columns[COLUMN_COUNT];
    unsigned modules, stacks, allocators, threads;
    GArray *live; // of uint32_t
    block_numbers numbers;
} draft;

static void put(draft *trace, column_name name, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        g_byte_array_append(trace->columns[name], &(uint8_t){(uint8_t)(number | 0x80)}, 1);
    g_byte_array_append(trace->columns[name], &(uint8_t){(uint8_t)number}, 1);
}

static void put_text(draft *trace, const char *text) {
    put(trace, COLUMN_DETAILS, strlen(text));
    g_byte_array_append(trace->columns[COLUMN_DETAILS], (const uint8_t *)text, (unsigned)strlen(text));
}

// None is the path of a file.
static const char *next_name(void) {
    static const char *const names[] = {"",       "/no/game", "/no/libGL.so", "/no/libc.so.6", "\xff%s\n\"<",
                                        "/no/-.", "a"};
    return names[next_below(G_N_ELEMENTS(names))];
}

static void put_call(draft *trace, record_kind kind) {
    put(trace, COLUMN_STACKS, next_below(trace->stacks + 1));
    put(trace, COLUMN_TIMES, (uint32_t)next_number());
    if (kind != RECORD_FREE)
        put(trace, COLUMN_SIZES, next_number());
    if (kind == RECORD_ALIGNED_ALLOC)
        put(trace, COLUMN_DETAILS, next_below(32));
    if (kind == RECORD_ALLOC || kind == RECORD_ALIGNED_ALLOC) {
        uint32_t block = block_take(&trace->numbers);
        g_array_append_val(trace->live, block);
        return;
    }
    unsigned index = next_below(trace->live->len);
    uint32_t block = g_array_index(trace->live, uint32_t, index);
    put(trace, COLUMN_BLOCKS, block_to_reference(&trace->numbers, block));
    if (kind == RECORD_FREE) {
        block_release(&trace->numbers, block);
        g_array_remove_index(trace->live, index);
    }
}

static void put_numbers(draft *trace, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        put(trace, COLUMN_DETAILS, next_number());
}

// Puts a count below `limit`, and as many groups of a number below `choices` and `values` further numbers.
static void put_list(draft *trace, unsigned limit, unsigned choices, unsigned values) {
    unsigned count = choices ? next_below(limit) : 0;
    put(trace, COLUMN_DETAILS, count);
    for (unsigned i = 0; i < count; i++) {
        put(trace, COLUMN_DETAILS, next_below(choices));
        put_numbers(trace, values);
    }
}

static void put_record(draft *trace, record_kind kind) {
    bool needs_block = kind == RECORD_RESIZE || kind == RECORD_FREE;
    if (kind == RECORD_ARGUMENT || (needs_block && trace->live->len == 0))
        kind = RECORD_ALLOC;
    if (kind == RECORD_END && input.at < input.end)
        kind = RECORD_FRAME;
    put(trace, COLUMN_RECORDS, kind);
    switch (kind) {
    case RECORD_FRAME:
        put_numbers(trace, 2);
        put_list(trace, 3, trace->allocators, 6);
        break;
    case RECORD_THREAD: {
        unsigned thread = next_below(trace->threads + 1);
        trace->threads = MAX(trace->threads, thread + 1);
        put(trace, COLUMN_DETAILS, thread);
        break;
    }
    case RECORD_STACK:
        put_list(trace, 6, trace->modules + 1, 1);
        trace->stacks++;
        break;
    case RECORD_MODULE:
        put_text(trace, next_name());
        put_text(trace, "");
        put_text(trace, "");
        trace->modules++;
        break;
    case RECORD_ALLOCATOR:
        put_text(trace, next_name());
        put(trace, COLUMN_DETAILS, next_below(2));
        trace->allocators++;
        break;
    case RECORD_END:
        put(trace, COLUMN_DETAILS, trace->stacks % 4);
        put(trace, COLUMN_DETAILS, trace->numbers.allocs % 256);
        break;
    case RECORD_GAP:
        put_numbers(trace, 1);
        put_text(trace, next_name());
        put_numbers(trace, 1);
        break;
    case RECORD_SHUTDOWN:
        put_numbers(trace, 1);
        break;
    default:
        put_call(trace, kind);
    }
}

static void write_trace(const char *path) {
    static ZSTD_CCtx *packer;
    if (!packer)
        packer = ZSTD_createCCtx();
    g_autofree draft *trace = g_new0(draft, 1);
    trace->live = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (int i = 0; i < COLUMN_COUNT; i++)
        trace->columns[i] = g_byte_array_sized_new(1);
    while (input.at < input.end)
        put_record(trace, (record_kind)next_below(RECORD_SHUTDOWN + 1));
    put_record(trace, RECORD_END);

    column columns[COLUMN_COUNT];
    for (int i = 0; i < COLUMN_COUNT; i++)
        columns[i] = (column){trace->columns[i]->data, trace->columns[i]->data + trace->columns[i]->len};
    FILE *file = fopen(path, "w");
    if (!file || header_write(file) != 0 || chunk_write(file, packer, columns) != 0 || fclose(file) != 0)
        abort();
    for (int i = 0; i < COLUMN_COUNT; i++)
        g_byte_array_unref(trace->columns[i]);
    g_array_unref(trace->live);
    g_free(trace->numbers.blocks);
}

// ---- The report ----

static json_t *next_value(void) {
    switch (next_below(6)) {
    case 0:
        return json_null();
    case 1:
        return json_string("x.so");
    case 2:
        return json_array();
    case 3:
        return json_real(next_below(2) ? 1e308 : 1e-308);
    default:
        return json_integer((json_int_t)next_number());
    }
}

// Replaces one value, at any depth.
static void spoil(json_t *parent) {
    size_t index = next_below((unsigned)(json_array_size(parent) + json_object_size(parent)));
    void *member = json_object_iter(parent);
    for (size_t i = 0; member && i < index; i++)
        member = json_object_iter_next(parent, member);
    json_t *child = member ? json_object_iter_value(member) : json_array_get(parent, index);
    if (json_array_size(child) + json_object_size(child) > 0 && next_below(8) > 0)
        spoil(child);
    else if (member)
        json_object_iter_set_new(parent, member, next_value());
    else
        json_array_set_new(parent, index, next_value());
}

// ---- The commands ----

// Sends the output to `path`, and returns the exit status.
static int run(const command *which, const char *arguments, const char *path) {
    g_autofree char *line = g_strconcat("neap ", arguments, NULL);
    g_auto(GStrv) words = g_strsplit(line, " ", 0);
    if (!freopen(path, "w", stdout))
        abort();
    int status = which->run((int)g_strv_length(words), words);
    if (fflush(stdout) != 0 || status < 0 || status > EXIT_UNUSABLE)
        abort();
    return status;
}

static void report(const char *arguments, const char *path) {
    if (run(&report_command, arguments, path) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    input.at = bytes;
    input.end = bytes + size;
    write_trace("t.neap");
    report("t.neap --top=9 --skip=0", "/dev/null");
    report("t.neap --range=1:3 --ignore=GL --ignore=*+0x1 --ignore-driver", "/dev/null");
    report("t.neap --live --skip=1", "/dev/null");
    report("t.neap --html=- --wrapper=game", "/dev/null");
    report("t.neap --perfetto=-", "/dev/null");
    report("t.neap --text=-", "/dev/null");
    report("t.neap --json --skip=0", "t.json");

    json_auto_t *saved = json_load_file("t.json", 0, NULL);
    if (!saved)
        abort();
    input.at = bytes;
    for (unsigned count = next_below(4); count > 0; count--)
        spoil(saved);
    json_dump_file(saved, "t.json", 0);

    run(&check_command,
        "t.neap --allow-incomplete --max-allocs=1 --max-bytes=9 --max-faults=0 --max-peak=*=9 "
        "--max-refusals=0 --allow-frames=10% --min-frames=3 --max-live=9 --max-growth=9",
        "/dev/null");
    run(&check_command, "t.neap --allow-incomplete --baseline=t.json --range=:5", "/dev/null");
    run(&diff_command, "t.json t.neap --ignore=x --ignore-driver", "/dev/null");
    return 0;
}
