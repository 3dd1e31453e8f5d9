#include "play.h"

#include "support/test.h"
#include "symbols/name_cache.h"

#include <stdlib.h>
#include <string.h>

trace_call play_call;
bool play_has_kernel_events;

static FILE *file;
static trace_writer *writer;
static GHashTable *stacks, *modules; // from text to number
static GPtrArray *caches;            // one a module
static unsigned builds, builds_before_last_play;
static uint64_t blocks;

static uint32_t module_of(const char *name) {
    void *number;
    if (g_hash_table_lookup_extended(modules, name, NULL, &number))
        return GPOINTER_TO_UINT(number);
    g_autofree char *path = g_strconcat(*name == '/' ? "" : "/imagined/", name, NULL);
    g_autofree char *build_id = g_strdup_printf("%08x", ++builds);
    g_ptr_array_add(caches, name_cache_open(build_id));
    uint32_t added = trace_write_module(writer, (trace_module){path, build_id, ""});
    g_hash_table_insert(modules, g_strdup(name), GUINT_TO_POINTER(added));
    return added;
}

static trace_place place_of(const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, ".so!", 2);
    g_autofree char *library = g_strconcat(parts[0], ".so", NULL);
    uint32_t module = parts[1] ? module_of(library) : 0;
    const char *name = parts[1] ? parts[1] : text;
    if (g_str_has_prefix(name, "0x"))
        return (trace_place){module, strtoull(name, NULL, 16) + 1};

    uint64_t offset = 0x10000 + 16 * (uint64_t)g_quark_from_string(name);
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_auto(GStrv) words = g_strsplit(valid, " at line ", 2);
    source_line line = {words[0], words[1] ? "game.c" : NULL,
                        words[1] ? (unsigned)strtoul(words[1], NULL, 10) : 0};
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof line);
    name_cache_put(g_ptr_array_index(caches, module), offset, g_array_append_val(lines, line));
    return (trace_place){module, offset + 1};
}

static trace_call call_from(const char *stack) {
    trace_call call = play_call;
    call.stack = GPOINTER_TO_UINT(g_hash_table_lookup(stacks, stack));
    if (call.stack == 0 && *stack) {
        g_auto(GStrv) calls = g_strsplit(stack, " < ", 0);
        trace_place places[TRACE_MAX_DEPTH];
        uint32_t depth = 0;
        for (; calls[depth]; depth++)
            places[depth] = place_of(calls[depth]);
        call.stack = trace_write_stack(writer, (trace_stack){places, depth});
        g_hash_table_insert(stacks, g_strdup(stack), GUINT_TO_POINTER(call.stack));
    }
    return call;
}

void play_begin(const char *path, const char *command) {
    file = fopen(path, "w");
    require(file);
    writer = trace_writer_new(file, (const char *const[]){command, NULL});
    stacks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    caches = g_ptr_array_new_with_free_func((GDestroyNotify)name_cache_close);
    play_call = (trace_call){.ns = CALL_NS};
    play_has_kernel_events = true;
    builds_before_last_play = builds;
    module_of(g_str_has_suffix(command, ".so") ? command : "game");
}

void play_again(const char *path, const char *command) {
    builds = builds_before_last_play;
    play_begin(path, command);
}

void play_end(trace_ending ending, int signal) {
    if (play_has_kernel_events)
        trace_write_kernel_events(writer);
    assert_int_equal(trace_writer_finish(writer, ending, signal), 0);
    assert_int_equal(fclose(file), 0);
    g_hash_table_unref(stacks);
    g_hash_table_unref(modules);
    g_ptr_array_unref(caches);
}

uint64_t play_alloc(const char *stack, uint64_t size) {
    trace_write_alloc(writer, call_from(stack), ++blocks, size, 0);
    return blocks;
}

void play_resize(const char *stack, uint64_t block, uint64_t size) {
    trace_write_resize(writer, call_from(stack), block, block, size);
}

void play_free(uint64_t block) {
    trace_write_free(writer, play_call, block);
}

void play_temporaries(const char *stack, uint64_t size, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        play_free(play_alloc(stack, size));
}

uint32_t play_stack(const char *stack) {
    return call_from(stack).stack;
}

void play_report(const char *stack, neap_report report) {
    trace_write_report(writer, call_from(stack), &report);
}

void play_frame(void) {
    play_frame_of((trace_frame){.ns = FRAME_NS});
}

void play_frame_of(trace_frame frame) {
    trace_write_frame(writer, &frame);
}

void play_gap(trace_gap gap) {
    trace_write_gap(writer, gap);
}

void play_shutdown(uint64_t ns) {
    trace_write_shutdown(writer, ns);
}
