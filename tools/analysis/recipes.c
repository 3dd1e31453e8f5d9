// tests/report/programs/recipes.c compiles and runs these lines.
#include "analysis/recipes.h"

#include "analysis/words.h"

#include <inttypes.h>

#define FALLBACK ".fallback = neap_libc_allocator()"
#define ARENA_SET_UP                                                                                         \
    "static neap_arena arena;\n"                                                                             \
    "neap_desc desc = {.name = \"frame\", .size = %s, " FALLBACK "};\n"                                      \
    "neap_arena_init(&arena, &desc); // once, at start-up\n"

// A product of two ints must not overflow.
static words size_literal(uint64_t bytes) {
    words result;
    if (bytes % 1024 == 0 && bytes <= INT32_MAX)
        g_snprintf(result.text, sizeof result.text, "%" PRIu64 " * 1024", bytes / 1024);
    else
        g_snprintf(result.text, sizeof result.text, "%" PRIu64, bytes);
    return result;
}

static char *arena_text(const advice *given) {
    return g_strdup_printf(
        "#include <neap/arena.h>\n" ARENA_SET_UP
        "void *block = neap_arena_alloc(&arena, size, 16); // for each malloc; drop its free\n"
        "neap_arena_reset(&arena); // after each present%s",
        size_literal(given->size).text, given->is_reset_late ? ", where the last of those frees was" : "");
}

static char *frames_text(const advice *given) {
    return g_strdup_printf("#include <neap/frames.h>\n"
                           "static neap_frames frames;\n"
                           "neap_desc desc = {.name = \"frames\", " FALLBACK "};\n"
                           "neap_frames_init(&frames, 1, %u, %s, &desc); // once, at start-up\n"
                           "neap_frames_begin(&frames, frame_number); // as each frame begins\n"
                           "void *block = neap_arena_alloc(neap_frames_arena(&frames, frame_number, 0), "
                           "size, 16); // drop its free",
                           given->in_flight, size_literal(given->size).text);
}

static char *pool_text(const advice *given) {
    return g_strdup_printf(
        "#include <neap/pool.h>\n"
        "static neap_pool pool;\n"
        "neap_desc desc = {.name = \"pool\", " FALLBACK "};\n"
        "neap_pool_init(&pool, neap_layout_of(%" PRIu64 ", 16), %" PRIu64 ", &desc); // once, at start-up\n"
        "void *block = neap_pool_alloc(&pool); // for each malloc of up to %" PRIu64 " bytes\n"
        "neap_pool_free(&pool, block); // for its free",
        given->size, given->capacity, given->size);
}

static char *ring_text(const advice *given) {
    return g_strdup_printf(
        "#include <neap/ring.h>\n"
        "static neap_ring ring;\n"
        "neap_desc desc = {.name = \"ring\", .size = %s};\n"
        "neap_ring_init(&ring, &desc); // once, at start-up\n"
        "void *block = neap_ring_alloc(&ring, size, 16); // for each malloc; NULL if it is full\n"
        "uint64_t ticket = neap_ring_ticket(&ring); // keep this with the block\n"
        "neap_ring_release(&ring, ticket); // for its free",
        size_literal(given->size).text);
}

GStrv recipe_for_advice(const advice *given) {
    g_autofree char *text = NULL;
    if (given->kind == ADVICE_FRAME_ARENA)
        text = given->in_flight == 1 ? arena_text(given) : frames_text(given);
    else if (given->kind == ADVICE_POOL)
        text = pool_text(given);
    else if (given->kind == ADVICE_RING)
        text = ring_text(given);
    return g_strsplit(text ? text : "", "\n", 0);
}

GStrv recipe_for_scope(uint64_t size) {
    g_autofree char *text =
        g_strdup_printf("#include <neap/malloc.h> // and link with neap::malloc\n" ARENA_SET_UP
                        "neap_malloc_scope scope = neap_malloc_begin_arena(&arena); // before the call\n"
                        "neap_malloc_end(scope); // after it\n"
                        "neap_arena_reset(&arena); // after each present",
                        size_literal(size).text);
    return g_strsplit(text, "\n", 0);
}
