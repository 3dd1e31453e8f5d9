// The page, with its data as a line of base64 that holds gzipped JSON. No text of the program's is in the
// HTML.
#include "analysis/json.h"
#include "report/outputs.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

enum { CHUNK = 16384, GZIP_WINDOW = 15 + 16, MEMORY_LEVEL = 9 };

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

static void write_data(const profile *run, FILE *out) {
    g_autoptr(GString) waiting = g_string_new("{\"report\":");
    packer pack = {.out = out, .waiting = waiting};
    if (deflateInit2(&pack.stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("zlib has no memory to pack the page's data");
    profile_dump_json(run, put_packed, &pack);
    g_string_append(waiting, ",\"history\":");
    dump_history_json(run, put_packed, &pack);
    g_string_append(waiting, "}");
    pack_waiting(&pack, Z_FINISH);
    deflateEnd(&pack.stream);
    char rest[8];
    fwrite(rest, 1, g_base64_encode_close(FALSE, rest, &pack.base64_state, &pack.base64_saved), out);
}

void write_html(const profile *run, FILE *out) {
    g_auto(GStrv) halves = g_strsplit((const char *)report_page, "@report@", 2);
    fputs(halves[0], out);
    write_data(run, out);
    fputs(halves[1], out);
}
