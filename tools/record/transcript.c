#include "transcript.h"

#include "analysis/keep_names.h"
#include "trace/fingerprint.h"

#include <stddef.h>

void transcript_init(transcript *text, trace_writer *writer, const mark_message *start, bool by_function) {
    *text = (transcript){.writer = writer};
    number_map_init(&text->modules_by_key);
    number_map_init(&text->modules_by_content);
    number_map_init(&text->stacks_by_key);
    number_map_init(&text->stacks_by_content);
    frames_init(&text->frames, start, by_function);
}

void transcript_destroy(transcript *text) {
    number_map_destroy(&text->modules_by_key);
    number_map_destroy(&text->modules_by_content);
    number_map_destroy(&text->stacks_by_key);
    number_map_destroy(&text->stacks_by_content);
    frames_destroy(&text->frames);
    g_free(text->executable);
}

// 0 for a key that is not there.
static uint32_t number_for(const number_map *map, uint64_t key) {
    return number_map_find(map, key)->number;
}

// The maps hold one more than a module's number, so that a missing key gives TRACE_NO_MODULE.
static void add_module(transcript *text, const module_message *module, size_t size) {
    if (size <= offsetof(module_message, path))
        return;
    uint64_t content = KEY_SEED;
    for (size_t i = offsetof(module_message, build_id_size); i < size; i++)
        content = key_add(content, ((const uint8_t *)module)[i]);
    g_autofree char *path = g_strndup(module->path, size - offsetof(module_message, path));
    g_autofree char *fingerprint = module->build_id_size ? NULL : fingerprint_of_file(path);
    for (const char *digit = fingerprint; digit && *digit; digit++) // a reloaded library may be another build
        content = key_add(content, (uint8_t)*digit);
    uint32_t number = number_for(&text->modules_by_content, content);
    if (!number) {
        g_autoptr(GString) build_id = g_string_new(NULL);
        for (size_t i = 0; i < MIN(module->build_id_size, sizeof module->build_id); i++)
            g_string_append_printf(build_id, "%02x", module->build_id[i]);
        keep_module(path, !text->executable);
        number = trace_write_module(text->writer, (trace_module){path, build_id->str, fingerprint}) + 1;
        number_map_set(&text->modules_by_content, content, number);
        if (!text->executable)
            text->executable = g_steal_pointer(&path);
    }
    number_map_set(&text->modules_by_key, module->key, number);
}

static void add_stack(transcript *text, const stack_message *stack, size_t size) {
    size_t depth = MIN((size - offsetof(stack_message, places)) / sizeof *stack->places, MAX_STACK_DEPTH);
    trace_place places[MAX_STACK_DEPTH];
    uint64_t content = KEY_SEED;
    for (size_t i = 0; i < depth; i++) {
        places[i].module = number_for(&text->modules_by_key, stack->places[i].module) - 1;
        places[i].offset = stack->places[i].offset;
        content = key_add(key_add(content, places[i].module), places[i].offset);
    }
    uint32_t number = number_for(&text->stacks_by_content, content);
    if (!number) {
        number = trace_write_stack(text->writer, (trace_stack){places, (uint32_t)depth});
        number_map_set(&text->stacks_by_content, content, number);
    }
    number_map_set(&text->stacks_by_key, stack->key, number);
}

static void add_call(transcript *text, const message *taken) {
    const call_message *sent = &taken->body.call;
    trace_call call = {number_for(&text->stacks_by_key, sent->stack), sent->thread, sent->ns};
    uint64_t parked = UINT64_MAX - sent->thread; // where a block is while its thread resizes it
    if (taken->kind == MESSAGE_ALLOC) {
        uint32_t align = taken->align_shift ? UINT32_C(1) << MIN(taken->align_shift - 1, 31) : 0;
        trace_write_alloc(text->writer, call, sent->address, sent->size, align);
        text->allocs++;
    } else if (taken->kind == MESSAGE_FREE) {
        trace_write_free(text->writer, call, sent->address);
    } else if (taken->kind == MESSAGE_RESIZE_BEGIN) {
        trace_writer_move(text->writer, sent->address, parked);
    } else if (taken->kind == MESSAGE_RESIZE_FAILED) {
        trace_writer_move(text->writer, parked, sent->address);
    } else if (sent->address) {
        trace_write_resize(text->writer, call, parked, sent->address, sent->size);
        text->allocs++;
    } else {
        trace_write_free(text->writer, call, parked);
    }
}

void transcript_add(transcript *text, const message *taken) {
    switch (taken->kind) {
    case MESSAGE_ALLOC:
    case MESSAGE_FREE:
    case MESSAGE_RESIZE_BEGIN:
    case MESSAGE_RESIZE_DONE:
    case MESSAGE_RESIZE_FAILED:
        add_call(text, taken);
        break;
    case MESSAGE_MODULE:
        add_module(text, &taken->body.module, taken->size);
        break;
    case MESSAGE_STACK:
        add_stack(text, &taken->body.stack, taken->size);
        break;
    case MESSAGE_SAMPLE:
        frames_add_sample(&text->frames, &taken->body.sample);
        break;
    case MESSAGE_MARK:
        frames_add_mark(&text->frames, &taken->body.mark, text->writer);
        break;
    }
}

void transcript_expect(const transcript *text, const call_message *coming) {
    trace_writer_expect(text->writer, coming->address);
    number_map_prefetch(&text->stacks_by_key, coming->stack);
}
