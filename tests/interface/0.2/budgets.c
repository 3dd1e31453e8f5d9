#include "../frozen.h"

#include <neap/budgets.h>
#include <neap/common.h>
#include <neap/frames.h>
#include <string.h>

PIN_NEXT_FIELD(neap_desc, on_soft_limit, budgets, neap_budgets *);
PIN_FIRST_FIELD(neap_budget, name, const char *);
PIN_NEXT_FIELD(neap_budget, name, kind, const char *);
PIN_NEXT_FIELD(neap_budget, kind, depth, unsigned);
PIN_NEXT_FIELD(neap_budget, depth, is_offsets, bool);
PIN_NEXT_FIELD(neap_budget, is_offsets, item_size, uint64_t);
PIN_NEXT_FIELD(neap_budget, item_size, budget, uint64_t);
PIN_NEXT_FIELD(neap_budget, budget, resident, uint64_t);
PIN_NEXT_FIELD(neap_budget, resident, used, uint64_t);
PIN_NEXT_FIELD(neap_budget, used, peak, uint64_t);
PIN_NEXT_FIELD(neap_budget, peak, overflow_used, uint64_t);
PIN_NEXT_FIELD(neap_budget, overflow_used, overflow_peak, uint64_t);
PIN_NEXT_FIELD(neap_budget, overflow_peak, overflows, uint64_t);
PIN_NEXT_FIELD(neap_budget, overflows, failures, uint64_t);
PIN_NEXT_FIELD(neap_budget, failures, advice, uint64_t);
PIN_FIRST_FIELD(neap_size_text, text, char[12]);
PIN_TYPE(neap_budget_visitor, bool(const neap_budget *, void *));
PIN_FUNCTION(neap_budgets_bytes, size_t(unsigned));
PIN_FUNCTION(neap_budgets_init, neap_result(neap_budgets *, unsigned, const neap_desc *));
PIN_FUNCTION(neap_budgets_destroy, void(neap_budgets *));
PIN_FUNCTION(neap_budgets_watch, neap_result(neap_budgets *, neap_probe));
PIN_FUNCTION(neap_budgets_walk, bool(const neap_budgets *, neap_budget_visitor *, void *));
PIN_FUNCTION(neap_budgets_total, neap_budget(const neap_budgets *));
PIN_FUNCTION(neap_budgets_left_out, uint64_t(const neap_budgets *));
PIN_FUNCTION(neap_budgets_print, bool(const neap_budgets *, FILE *));
PIN_FUNCTION(neap_budgets_print_json, bool(const neap_budgets *, FILE *));
PIN_FUNCTION(neap_size_as_text, neap_size_text(uint64_t));

static neap_budget_visitor expect_frames;
static bool expect_frames(const neap_budget *row, void *user) {
    EXPECT(strcmp(row->name, "frame") == 0 && strcmp(row->kind, "frames") == 0 && !user);
    EXPECT(row->depth == 0 && !row->is_offsets && row->item_size == 0);
    EXPECT(row->budget == 1 << 18 && row->resident == row->budget && row->used == 100 && row->peak == 100);
    EXPECT(row->overflow_used + row->overflow_peak + row->overflows + row->failures == 0 &&
           row->advice == 800);
    return false;
}

int main(void) {
    static char buffer[4096];
    neap_budgets budgets;
    neap_frames frames;
    EXPECT(neap_budgets_bytes(4) <= sizeof buffer);
    EXPECT(neap_budgets_init(&budgets, 4, &(neap_desc){.buffer = buffer, .size = neap_budgets_bytes(4)}) ==
           NEAP_OK);
    EXPECT(neap_frames_init(&frames, 2, 2, 1 << 16, &(neap_desc){.name = "frame", .budgets = &budgets}) ==
           NEAP_OK);
    EXPECT(neap_budgets_watch(&budgets, neap_frames_probe(&frames)) == NEAP_OK);
    EXPECT(neap_arena_alloc(neap_frames_arena(&frames, 0, 0), 100, 1));
    EXPECT(!neap_budgets_walk(&budgets, expect_frames, NULL) && neap_budgets_left_out(&budgets) == 0);
    const neap_size_text size = neap_size_as_text(neap_budgets_total(&budgets).budget);
    EXPECT(strcmp(size.text, "256 KiB") == 0);
    EXPECT(neap_budgets_print(&budgets, stdout) && neap_budgets_print_json(&budgets, stdout));
    neap_frames_destroy(&frames);
    neap_budgets_destroy(&budgets);
}
