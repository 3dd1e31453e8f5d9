#include "analysis/stack_meter.h"

#include "analysis/call_tree.h"
#include "analysis/listener.h"

enum { SCOPE_ALIGN = 16, SCOPE_HEADER = 16 };

// A stack's part in the open frame.
typedef struct {
    stack_share share;
    uint64_t bytes, scope_bytes;
    uint64_t live_change; // modulo 2^64
    bool outlives_frame, is_off_main_thread;
} part;

// Events touch only the open frame's few parts, which stay in the cache.
typedef struct {
    playback *now;
    stack_table *table;
    uint32_t *part_of; // by stack: its index in `parts` plus 1, or 0
    part *parts;
    uint32_t part_count;
} meter;

static inline part *part_in_frame(meter *m, uint32_t stack) {
    if (m->part_of[stack] == 0) {
        m->parts[m->part_count] = (part){.share.stack = stack};
        m->part_of[stack] = ++m->part_count;
    }
    return &m->parts[m->part_of[stack] - 1];
}

static inline part *count_call(meter *m, const trace_event *event) {
    part *caller = part_in_frame(m, event->stack);
    caller->share.allocs++;
    caller->share.ns += event->ns;
    caller->bytes += event->size;
    caller->scope_bytes += (event->size + SCOPE_HEADER + SCOPE_ALIGN - 1) & ~(uint64_t)(SCOPE_ALIGN - 1);
    caller->is_off_main_thread |= event->thread != 0;
    return caller;
}

static void on_alloc(void *self, const trace_event *event, const live_block *made) {
    count_call(self, event)->live_change += made->size;
}

static void on_resize(void *self, const trace_event *event, const live_block *resized) {
    count_call(self, event);
    part_in_frame(self, resized->stack)->live_change += event->size - resized->size;
}

static void on_free(void *self, const trace_event *event, const live_block *freed) {
    meter *m = self;
    part *owner = part_in_frame(m, freed->stack);
    owner->share.ns += event->ns;
    owner->live_change -= freed->size;
    owner->outlives_frame |= freed->frame != m->now->frame;
}

static void offer_frame(const meter *m, notable_frame *kept, uint64_t score) {
    notable_frame *at = kept + NOTABLE_FRAMES - 1;
    if (at->shares && at->score >= score)
        return;
    g_clear_pointer(&at->shares, g_array_unref);
    for (; at > kept && (!at[-1].shares || at[-1].score < score); at--)
        *at = at[-1];
    *at = (notable_frame){m->now->frame, score,
                          g_array_sized_new(FALSE, FALSE, sizeof(stack_share), m->part_count)};
    for (uint32_t i = 0; i < m->part_count; i++)
        g_array_append_val(at->shares, m->parts[i].share);
}

static void close_frame(meter *m) {
    bool is_counted = m->now->is_judged || m->now->run->startup_frames == m->now->end;
    for (uint32_t i = 0; i < m->part_count; i++) {
        const part *next = &m->parts[i];
        m->part_of[next->share.stack] = 0;
        stack_figures *figures = &m->table->figures[next->share.stack];
        figures->weights[BY_LIVE] += next->live_change;
        if (!is_counted)
            continue;
        figures->weights[BY_ALLOCS] += next->share.allocs;
        figures->weights[BY_BYTES] += next->bytes;
        figures->weights[BY_TIME] += next->share.ns;
        figures->peak_scope_bytes = MAX(figures->peak_scope_bytes, next->scope_bytes);
        figures->active_frames += next->share.allocs > 0;
        figures->outlives_frame |= next->outlives_frame || next->live_change != 0;
        figures->is_off_main_thread |= next->is_off_main_thread;
    }
    m->part_count = 0;
}

static void on_frame(void *self, const trace_frame *ended) {
    meter *m = self;
    if (m->now->is_judged) {
        offer_frame(m, m->table->slowest, ended->ns);
        offer_frame(m, m->table->fullest, m->now->figures.allocs);
    }
    close_frame(m);
}

static void *begin(playback *now) {
    uint32_t count = now->run->survey.stacks->len;
    stack_table *table = now->run->by_stack = g_new(stack_table, 1);
    *table = (stack_table){.count = count, .figures = g_new0(stack_figures, count)};
    meter *m = g_new(meter, 1);
    *m = (meter){now, table, g_new0(uint32_t, count), g_new(part, count), 0};
    return m;
}

static void end(void *self) {
    meter *m = self;
    if (m->now->is_startup) // a trace without frames
        close_frame(m);
    m->table->stacks = g_memdup2(m->now->stacks, m->table->count * sizeof(site_stack));
    g_free(m->part_of);
    g_free(m->parts);
    g_free(m);
}

const listener stack_listener = {
    .begin = begin, .alloc = on_alloc, .resize = on_resize, .free = on_free, .frame = on_frame, .end = end};

void stack_table_free(stack_table *table) {
    if (!table)
        return;
    for (unsigned i = 0; i < NOTABLE_FRAMES; i++) {
        g_clear_pointer(&table->slowest[i].shares, g_array_unref);
        g_clear_pointer(&table->fullest[i].shares, g_array_unref);
    }
    call_tree_free(table->tree);
    g_free(table->stacks);
    g_free(table->figures);
    g_free(table);
}
