#include <neap/budgets.h>

#include "printing.h"

#if __STDC_HOSTED__
#include <inttypes.h>

// ---- For people ------------------------------------------------------------------------------------------

// The name comes last, so that no length or script of it can push the columns about.
static bool print_budget_row(const neap_budget *row, void *out) {
    const uint64_t amounts[] = {row->budget, row->resident,      row->used,
                                row->peak,   row->overflow_peak, row->advice};
    for (size_t i = 0; i < sizeof amounts / sizeof *amounts; i++)
        fprintf(out, "%9s ", amounts[i] ? neap_size_as_text(amounts[i]).text : "-");
    fprintf(out, " %*s", 2 * (int)row->depth, "");
    neap_print_for_terminal(out, row->name);
    if (row->kind[0] != '\0')
        fprintf(out, " (%s%s)", row->kind, row->is_offsets ? " of offsets" : "");
    if (row->overflows != 0)
        fprintf(out, ", %" PRIu64 " overflowed", row->overflows);
    if (row->failures != 0)
        fprintf(out, ", %" PRIu64 " refused", row->failures);
    fputc('\n', out);
    return true;
}

bool neap_budgets_print(const neap_budgets *budgets, FILE *out) {
    fprintf(out, "%9s %9s %9s %9s %9s %9s\n", "budget", "resident", "used", "peak", "overflow", "advice");
    (void)neap_budgets_walk(budgets, print_budget_row, out);
    neap_budget total = neap_budgets_total(budgets);
    (void)print_budget_row(&total, out);
    if (budgets->left_out != 0)
        fprintf(out, "%" PRIu64 " more found the tree full. Give neap_budgets_init a capacity above %u.\n",
                budgets->left_out, budgets->capacity);
    return neap_print_finish(out);
}

// ---- JSON ------------------------------------------------------------------------------------------------

typedef struct {
    FILE *out;
    unsigned open_rows; // whose lists of children have not ended
} json_tree;

static void open_json_row(FILE *out, const neap_budget *row) {
    fputs("{\"name\": ", out);
    neap_print_json_string(out, row->name);
    fprintf(out, ", \"kind\": \"%s\", \"depth\": %u, \"is_offsets\": %s", row->kind, row->depth,
            row->is_offsets ? "true" : "false");
    fprintf(out, ", \"item_size\": %" PRIu64 ", \"budget\": %" PRIu64 ", \"resident\": %" PRIu64,
            row->item_size, row->budget, row->resident);
    fprintf(out, ", \"used\": %" PRIu64 ", \"peak\": %" PRIu64, row->used, row->peak);
    fprintf(out, ", \"overflow_used\": %" PRIu64 ", \"overflow_peak\": %" PRIu64, row->overflow_used,
            row->overflow_peak);
    fprintf(out, ", \"overflows\": %" PRIu64 ", \"failures\": %" PRIu64, row->overflows, row->failures);
    fprintf(out, ", \"advice\": %" PRIu64 ", \"children\": [", row->advice);
}

static void close_json_rows(json_tree *tree, unsigned depth) {
    for (; tree->open_rows > depth; tree->open_rows--)
        fputs("]}", tree->out);
}

static bool print_json_member(const neap_budget *row, void *user) {
    json_tree *tree = user;
    bool has_sibling = tree->open_rows > row->depth;
    close_json_rows(tree, row->depth);
    fprintf(tree->out, "%s\n%*s", has_sibling ? "," : "", 2 * (int)row->depth, "");
    open_json_row(tree->out, row);
    tree->open_rows++;
    return true;
}

bool neap_budgets_print_json(const neap_budgets *budgets, FILE *out) {
    neap_budget total = neap_budgets_total(budgets);
    fputs("{\"total\": ", out);
    open_json_row(out, &total);
    fprintf(out, "]},\n\"left_out\": %" PRIu64 ", \"budgets\": [", budgets->left_out);
    json_tree tree = {out, 0};
    (void)neap_budgets_walk(budgets, print_json_member, &tree);
    close_json_rows(&tree, 0);
    fputs("\n]}\n", out);
    return neap_print_finish(out);
}
#endif
