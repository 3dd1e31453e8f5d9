// The page. Its data has a line of base64 for each allocator that can be chosen, which holds gzipped JSON. So
// no text of the program's is in the HTML.
#include "analysis/json.h"
#include "analysis/reported.h"
#include "report/outputs.h"
#include "symbols/names.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

enum { CHUNK = 16384, GZIP_WINDOW = 15 + 16, MEMORY_LEVEL = 9 };

// Each costs two more readings of the trace.
enum { MOST_CHOICES = 16 };

typedef struct {
    FILE *out;
    z_stream stream;
    GString *waiting; // jansson hands out a few bytes at a time, which zlib is slow to take
    int base64_state, base64_saved;
} packer;

static void pack_waiting(packer *pack, int flush) {
    pack->stream.next_in = (const unsigned char *)pack->waiting->str;
    pack->stream.avail_in = (unsigned)pack->waiting->len;
    do {
        unsigned char packed[CHUNK];
        char text[2 * CHUNK];
        pack->stream.next_out = packed;
        pack->stream.avail_out = CHUNK;
        deflate(&pack->stream, flush);
        size_t size = g_base64_encode_step(packed, CHUNK - pack->stream.avail_out, FALSE, text,
                                           &pack->base64_state, &pack->base64_saved);
        fwrite(text, 1, size, pack->out);
    } while (pack->stream.avail_out == 0);
    g_string_truncate(pack->waiting, 0);
}

static int put_packed(const char *json, size_t size, void *data) {
    packer *pack = data;
    if (g_string_append_len(pack->waiting, json, (gssize)size)->len >= CHUNK)
        pack_waiting(pack, Z_NO_FLUSH);
    return 0;
}

static void write_data(const profile *run, const json_t *choices, FILE *out) {
    g_autoptr(GString) waiting = g_string_new("{\"choices\":");
    packer pack = {.out = out, .waiting = waiting};
    if (deflateInit2(&pack.stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("zlib has no memory to pack the page's data");
    json_dump_callback(choices, put_packed, &pack, JSON_COMPACT);
    g_string_append(waiting, ",\"report\":");
    profile_dump_json(run, put_packed, &pack);
    g_string_append(waiting, ",\"history\":");
    dump_history_json(run, put_packed, &pack);
    g_string_append(waiting, "}");
    pack_waiting(&pack, Z_FINISH);
    deflateEnd(&pack.stream);
    char rest[8];
    fwrite(rest, 1, g_base64_encode_close(FALSE, rest, &pack.base64_state, &pack.base64_saved), out);
}

static int allocates_more(const void *a, const void *b) {
    return compare_numbers(((const trace_reporter *)b)->allocs, ((const trace_reporter *)a)->allocs);
}

// The names of the allocators that the page offers beside `run`, the busiest first. NULL is the general heap.
static GPtrArray *other_allocators(const profile *run) {
    const trace_info *info = trace_get_info(run->survey.reader);
    const char *asked = run->survey.choice ? run->options.allocator : NULL;
    g_autoptr(GArray) reporters = g_array_new(FALSE, FALSE, sizeof(trace_reporter));
    for (uint32_t i = 0; i < info->reporter_count; i++) {
        trace_reporter next = info->reporters[i];
        if (next.allocs > 0 && !is_general_heap(&next) && g_strcmp0(next.name, asked) != 0)
            g_array_append_val(reporters, next);
    }
    g_array_sort(reporters, allocates_more);

    GPtrArray *names = g_ptr_array_new();
    if (asked && has_general_heap(info))
        g_ptr_array_add(names, NULL);
    for (unsigned i = 0; i < MIN(reporters->len, MOST_CHOICES); i++)
        g_ptr_array_add(names, (void *)g_array_index(reporters, trace_reporter, i).name);
    return names;
}

static json_t *name_json(const char *name) {
    return name ? json_string(intern_printable(name)) : json_null();
}

// It has the frames and the start-up of `run`, so that the page keeps its place when the choice changes.
static profile *read_allocator(const profile *run, const char *path, const char *name) {
    profile_options options = run->options;
    options.allocator = name;
    options.allocator_is_name = options.has_skip = true;
    options.skip = run->startup_frames;
    return profile_read(path, &options);
}

bool write_html(const profile *run, const char *path, FILE *out) {
    g_autoptr(GPtrArray) others = other_allocators(run);
    bool shows_run =
        run->survey.choice || has_general_heap(trace_get_info(run->survey.reader)) || others->len == 0;
    json_auto_t *choices = json_array();
    if (shows_run)
        json_array_append_new(choices, name_json(run->survey.choice ? run->options.allocator : NULL));
    for (unsigned i = 0; i < others->len; i++)
        json_array_append_new(choices, name_json(g_ptr_array_index(others, i)));

    g_auto(GStrv) halves = g_strsplit((const char *)report_page, "@report@", 2);
    fputs(halves[0], out);
    if (shows_run)
        write_data(run, choices, out);
    for (unsigned i = 0; i < others->len; i++) {
        g_autoptr(profile) other = read_allocator(run, path, g_ptr_array_index(others, i));
        if (!other)
            return false;
        fputs(shows_run || i > 0 ? "\n" : "", out);
        write_data(other, choices, out);
    }
    fputs(halves[1], out);
    return true;
}
