#include "analysis/pass.h"
#include "analysis/reported.h"
#include "report/outputs.h"

enum { MALLOC_ALIGN = 16 };

// This is the whole of the export's work, and fprintf takes several times as long.
static void put_number(uint64_t value, FILE *out) {
    char digits[20];
    int count = 0;
    do {
        digits[count++] = (char)('0' + value % 10);
    } while ((value /= 10) > 0);
    putc_unlocked(' ', out);
    while (count > 0)
        putc_unlocked(digits[--count], out);
}

typedef struct {
    GArray *numbers; // the text's, by the reader's own, which it reuses
    uint64_t count;
} block_names;

static void put_event(const trace_event *event, block_names *blocks, FILE *out) {
    switch (event->kind) {
    case TRACE_ALLOC:
        if (event->block >= blocks->numbers->len)
            g_array_set_size(blocks->numbers, event->block + 1);
        g_array_index(blocks->numbers, uint64_t, event->block) = blocks->count++;
        putc_unlocked('a', out);
        put_number(event->size, out);
        put_number(event->align ? event->align : MALLOC_ALIGN, out);
        break;
    case TRACE_RESIZE:
        putc_unlocked('r', out);
        put_number(g_array_index(blocks->numbers, uint64_t, event->block), out);
        put_number(event->size, out);
        break;
    case TRACE_FREE:
        putc_unlocked('f', out);
        put_number(g_array_index(blocks->numbers, uint64_t, event->block), out);
        break;
    case TRACE_FRAME:
        putc_unlocked('e', out);
        break;
    }
    putc_unlocked('\n', out);
}

bool write_text(const char *path, const profile_options *options, FILE *out) {
    g_autoptr(trace_choice) choice = choose_allocators(path, options);
    trace_pass pass;
    if (!pass_begin(&pass, path, choice, "Writing the text"))
        return false;
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    block_names blocks = {numbers, 0};
    for (trace_event event; !ferror_unlocked(out) && pass_next(&pass, &event);)
        put_event(&event, &blocks, out);
    bool has_matched = pass.error || choice_has_matched(trace_get_info(pass.reader), options);
    return pass_end(&pass) && has_matched;
}
