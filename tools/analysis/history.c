#include "analysis/listener.h"
#include "trace/number_map.h"

// The rows are at most the greater of these, which keeps a page at a few megabytes.
enum { LEAST_ROW_LIMIT = 500000, ROWS_A_STACK = 3 };

typedef struct {
    const playback *now;
    stack_history *history;
    uint32_t open_span;
    number_map open_rows; // from a stack and a span of birth to a row of the open span
} historian;

static uint32_t span_of(const historian *self, uint32_t frame) {
    uint32_t into = (frame - self->now->run->startup_frames) & (self->history->span - 1);
    return frame > into ? frame - into : 0;
}

// The row lasts until the next call. Frames must come in order.
static history_row *row_of(historian *self, uint32_t stack, uint32_t frame, uint32_t born) {
    history_row fresh = {.stack = stack, .frame = span_of(self, frame), .born = span_of(self, born)};
    if (fresh.frame != self->open_span) {
        self->open_span = fresh.frame;
        number_map_destroy(&self->open_rows);
        number_map_init(&self->open_rows);
    }
    GArray *rows = self->history->rows;
    uint64_t key = ((uint64_t)stack << 32 | fresh.born) + 1;
    const number_slot *slot = number_map_find(&self->open_rows, key);
    if (slot->key)
        return &g_array_index(rows, history_row, slot->number);
    number_map_set(&self->open_rows, key, rows->len);
    g_array_append_val(rows, fresh);
    return &g_array_index(rows, history_row, rows->len - 1);
}

static void add_row(historian *self, history_row change) {
    history_row *row = row_of(self, change.stack, change.frame, change.born);
    row->allocs += change.allocs;
    row->bytes += change.bytes;
    row->ns += change.ns;
    row->blocks += change.blocks;
    row->kept += change.kept;
    row->grown += change.grown;
}

static void note(historian *self, history_row change) {
    const playback *now = self->now;
    change.frame = now->frame;
    if ((now->is_startup || now->is_judged) &&
        !profile_site(now->run, now->stacks[change.stack].site)->is_ignored)
        add_row(self, change);
}

static void on_alloc(void *self, const trace_event *event, const live_block *block) {
    note(self, (history_row){.stack = block->stack,
                             .born = block->frame,
                             .allocs = 1,
                             .bytes = event->size,
                             .ns = event->ns,
                             .blocks = 1,
                             .kept = event->size});
}

static void on_resize(void *data, const trace_event *event, const live_block *block) {
    historian *self = data;
    note(self, (history_row){.stack = event->stack,
                             .born = self->now->frame,
                             .allocs = 1,
                             .bytes = event->size,
                             .ns = event->ns});
    note(self,
         (history_row){.stack = block->stack, .born = block->frame, .grown = event->size - block->size});
}

static void on_free(void *self, const trace_event *event, const live_block *block) {
    note(self, (history_row){.stack = block->stack,
                             .born = block->frame,
                             .ns = event->ns,
                             .blocks = UINT64_MAX,
                             .kept = -block->size});
}

static GArray *new_rows(void) {
    return g_array_new(FALSE, FALSE, sizeof(history_row));
}

static void on_frame(void *data, const trace_frame *ended) {
    (void)ended;
    historian *self = data;
    stack_history *history = self->history;
    uint64_t limit = MAX(LEAST_ROW_LIMIT, (uint64_t)ROWS_A_STACK * self->now->run->survey.stacks->len);
    while (history->rows->len > limit && history->span <= self->now->end / 2) {
        g_autoptr(GArray) finer = history->rows;
        history->rows = new_rows();
        history->span *= 2;
        self->open_span = UINT32_MAX;
        for (unsigned i = 0; i < finer->len; i++)
            add_row(self, g_array_index(finer, history_row, i));
    }
}

static int row_order(const void *a, const void *b) {
    const history_row *left = a, *right = b;
    if (left->frame != right->frame)
        return compare_numbers(left->frame, right->frame);
    return left->stack != right->stack ? compare_numbers(left->stack, right->stack)
                                       : compare_numbers(left->born, right->born);
}

static void *begin(playback *now) {
    if (!now->run->options.keeps_history)
        return NULL;
    now->run->history = (stack_history){.span = 1, .rows = new_rows()};
    historian *self = g_new(historian, 1);
    *self = (historian){.now = now, .history = &now->run->history};
    number_map_init(&self->open_rows);
    return self;
}

static void end(void *data) {
    historian *self = data;
    g_array_sort(self->history->rows, row_order);
    number_map_destroy(&self->open_rows);
    g_free(self);
}

const listener history_listener = {
    .begin = begin, .alloc = on_alloc, .resize = on_resize, .free = on_free, .frame = on_frame, .end = end};
