// The views of many records at once: the ranking, and the comparison of two builds.
#include "layout/compare.h"
#include "layout/output.h"
#include "layout/sharing.h"

#include <inttypes.h>
#include <string.h>

// A longer name makes only its own row wider, and not the whole column.
enum { WIDEST_NAME = 40 };

// A table has thousands of rows, and style() asks the system each time.
const char *paint(text_style which) {
    static const char *known[STYLE_YELLOW + 1];
    if ((size_t)which >= G_N_ELEMENTS(known))
        return style(stdout, which);
    if (!known[which])
        known[which] = style(stdout, which);
    return known[which];
}

char *source_place(const record *type) {
    if (!type->file)
        return g_strdup("");
    static char *folder;
    if (!folder)
        folder = g_get_current_dir();
    size_t length = strlen(folder);
    bool is_below = strncmp(type->file, folder, length) == 0 && type->file[length] == '/';
    return g_strdup_printf(type->line ? "%s:%u" : "%s", type->file + (is_below ? length + 1 : 0), type->line);
}

static void print_name_and_place(const record *type, int width) {
    g_autofree char *place = source_place(type);
    printf("  %-*s  %s%s%s\n", field_width(type->name, width), type->name, paint(STYLE_DIM), place,
           paint(STYLE_PLAIN));
}

static int widen(int width, const record *type) {
    return MAX(width, (int)MIN(strlen(type->name), WIDEST_NAME));
}

void print_shared_lines(const verdict *judged) {
    for (size_t i = 0; i < judged->shared_lines->len; i++) {
        const shared_line *shared = &g_array_index(judged->shared_lines, shared_line, i);
        printf("%sWarning:%s in %s, the atomics or locks ", paint(STYLE_YELLOW), paint(STYLE_PLAIN),
               judged->type->name);
        for (size_t j = 0; j < shared->paths->len; j++) {
            const char *separator = j + 1 == shared->paths->len ? " and " : ", ";
            printf("%s%s", j ? separator : "", (const char *)shared->paths->pdata[j]);
        }
        printf(" share cache line %" PRIu64 ".\n", shared->line);
    }
}

static void print_rows(const GPtrArray *verdicts, size_t count) {
    int width = (int)strlen("type");
    for (size_t i = 0; i < count; i++)
        width = widen(width, ((const verdict *)verdicts->pdata[i])->type);
    printf("%s%6s %8s %8s %8s  %-*s  where%s\n", paint(STYLE_BOLD), "saves", "size", "best", "padding", width,
           "type", paint(STYLE_PLAIN));
    for (size_t i = 0; i < count; i++) {
        const verdict *judged = verdicts->pdata[i];
        if (judged->refusal)
            printf("%6s %8" PRIu64 " %8s", "?", judged->type->size, "?");
        else
            printf("%s%6" PRIu64 "%s %8" PRIu64 " %8" PRIu64,
                   paint(judged->reordered ? STYLE_GREEN : STYLE_DIM), verdict_saving(judged),
                   paint(STYLE_PLAIN), judged->type->size, judged->best_size);
        printf(" %8" PRIu64, judged->type->padding);
        print_name_and_place(judged->type, width);
    }
    putchar('\n');
}

void print_ranking(const findings *found, bool wants_all) {
    size_t total = found->verdicts->len, shrinking = 0, refused = 0, warned = 0;
    for (size_t i = 0; i < total; i++) {
        const verdict *judged = found->verdicts->pdata[i];
        shrinking += judged->reordered != NULL;
        refused += judged->refusal != NULL;
        warned += judged->shared_lines->len > 0;
    }
    if (total == 0) {
        puts(wants_all
                 ? "The debug information has no structs, classes or unions."
                 : "The program has no structs, classes or unions of its own. --all lists those from system "
                   "headers.");
        return;
    }
    if (wants_all || shrinking)
        print_rows(found->verdicts, wants_all ? total : shrinking);
    for (size_t i = 0; i < total; i++)
        print_shared_lines(found->verdicts->pdata[i]);
    if (warned)
        printf("If different threads write them, keep them apart with alignas(%" PRIu64 ").\n\n",
               found->line_size);
    printf("Reordering would shrink %zu of %zu type%s.", shrinking, total, plural(total));
    if (refused)
        printf(" For %zu there is no sure proposal.", refused);
    printf(" --type NAME draws one%s.\n", wants_all ? "" : ", and --all lists them all");
}

static void print_member_change(char sign, const member *part, const member *before) {
    printf("%27c %s: %s", sign, member_label(part), part->type);
    if (before)
        printf(", %" PRIu64 " to", member_size(before));
    printf("%s %" PRIu64 " byte%s\n", before ? "" : ",", member_size(part), plural(member_size(part)));
}

static void print_member_changes(const change *each) {
    FOR_EACH_MEMBER (part, each->after->members) {
        const member *before = find_counterpart(each->before, part);
        bool is_anonymous = part->kind == MEMBER_FIELD && !*part->name; // may be matched with another
        if (!before || (before->bits != part->bits && !is_anonymous))
            print_member_change(before ? '~' : '+', part, before);
    }
    FOR_EACH_MEMBER (part, each->before->members)
        if (!find_counterpart(each->after, part))
            print_member_change('-', part, NULL);
    if (each->before->padding != each->after->padding)
        printf("%27c padding: %" PRIu64 " to %" PRIu64 " byte%s\n", '~', each->before->padding,
               each->after->padding, plural(each->after->padding));
}

void print_changes(const GArray *changes) {
    int width = (int)strlen("type");
    size_t grown = 0;
    for (size_t i = 0; i < changes->len; i++)
        width = widen(width, g_array_index(changes, change, i).after);
    if (changes->len)
        printf("%s%6s %8s %8s  %-*s  where%s\n", paint(STYLE_BOLD), "growth", "before", "after", width,
               "type", paint(STYLE_PLAIN));
    for (size_t i = 0; i < changes->len; i++) {
        const change *each = &g_array_index(changes, change, i);
        grown += change_growth(each) > 0;
        printf("%s%+6" PRId64 "%s %8" PRIu64 " %8" PRIu64,
               paint(change_growth(each) > 0 ? STYLE_RED : STYLE_GREEN), change_growth(each),
               paint(STYLE_PLAIN), each->before->size, each->after->size);
        print_name_and_place(each->after, width);
        print_member_changes(each);
    }
    printf("%s%zu type%s grew, and %zu shrank.\n", changes->len ? "\n" : "", grown, plural(grown),
           changes->len - grown);
}
