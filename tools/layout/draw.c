// One record in full: a table of its members, a map with a character a byte and a row a cache line, and the
// proposal.
#include "layout/declare.h"
#include "layout/output.h"

#include <inttypes.h>
#include <string.h>

enum { WIDEST_LABEL = 32, GROUP = 8, PADDING_MARK = '.' };

// The letter that stands for each stretch. Past 52 members they repeat, but never side by side.
static char *marks_of(const GArray *stretches) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    char *marks = g_new0(char, stretches->len + 1);
    for (size_t i = 0, used = 0; i < stretches->len; i++) {
        const stretch *each = &g_array_index(stretches, stretch, i);
        marks[i] = PADDING_MARK;
        if (each->owner)
            marks[i] = (char)(each->size ? letters[used++ % strlen(letters)] : ' ');
    }
    return marks;
}

static void print_member(const member *part, int width, uint64_t line_size) {
    printf("%-*s  %s", *part->type ? field_width(member_label(part), width) : 0, member_label(part),
           part->type);
    if (part->unit)
        printf(" : %" PRIu64 ", from bit %" PRIu64, part->bits, part->start % 8);
    uint64_t offset = member_offset(part), size = member_size(part);
    fputs(paint(STYLE_DIM), stdout);
    if (part->asked_align)
        printf("  (aligned to %" PRIu64 ")", part->asked_align);
    if (part->is_undefined)
        fputs("  (size not recorded)", stdout);
    else if (part->is_estimated)
        fputs("  (offset estimated)", stdout);
    else if (size && size <= line_size && offset / line_size != (offset + size - 1) / line_size)
        fputs("  (on two cache lines)", stdout);
    puts(paint(STYLE_PLAIN));
}

static void print_table(const GArray *stretches, const char *marks, uint64_t size, uint64_t line_size) {
    int width = (int)strlen("member");
    for (size_t i = 0; i < stretches->len; i++) {
        const member *part = g_array_index(stretches, stretch, i).owner;
        width = MAX(width, part ? (int)MIN(strlen(member_label(part)), WIDEST_LABEL) : 0);
    }
    printf("%s    %7s %7s  %-*s  type%s\n", paint(STYLE_BOLD), "offset", "size", width, "member",
           paint(STYLE_PLAIN));
    uint64_t line = 0;
    for (size_t i = 0; i < stretches->len; i++) {
        const stretch *each = &g_array_index(stretches, stretch, i);
        if (each->offset / line_size > line && each->offset < size) {
            line = each->offset / line_size;
            printf("%s  ---- cache line %" PRIu64 ", from byte %" PRIu64 " ----%s\n", paint(STYLE_DIM), line,
                   line * line_size, paint(STYLE_PLAIN));
        }
        printf("%s  %c %7" PRIu64 " %7" PRIu64 "  ", each->owner ? "" : paint(STYLE_RED), marks[i],
               each->offset, each->size);
        if (each->owner)
            print_member(each->owner, width, line_size);
        else
            printf("%s%s\n", each->offset + each->size == size ? "(tail padding)" : "(hole)",
                   paint(STYLE_PLAIN));
    }
}

// The first stretch from `index` on that holds the byte at `offset`, or the number of stretches.
static size_t stretch_at(const GArray *stretches, size_t index, uint64_t offset) {
    while (index < stretches->len &&
           g_array_index(stretches, stretch, index).offset + g_array_index(stretches, stretch, index).size <=
               offset)
        index++;
    return index;
}

static void print_map_row(const GArray *stretches, const char *marks, size_t index, uint64_t from,
                          uint64_t to) {
    bool is_red = false;
    for (uint64_t offset = from; offset < to; offset++) {
        index = stretch_at(stretches, index, offset);
        int mark = marks[index] ? marks[index] : '-';
        if (is_red != (mark == PADDING_MARK))
            fputs(paint(is_red ? STYLE_PLAIN : STYLE_RED), stdout);
        is_red = mark == PADDING_MARK;
        printf("%s%c", offset % GROUP ? "" : " ", mark);
    }
    puts(is_red ? paint(STYLE_PLAIN) : "");
}

static void print_map(const GArray *stretches, const char *marks, uint64_t size, uint64_t line_size) {
    size_t index = 0;
    for (uint64_t line = 0; line * line_size < size; line++) {
        uint64_t from = line * line_size;
        index = stretch_at(stretches, index, from);
        printf("  line %-4" PRIu64, line);
        print_map_row(stretches, marks, index, from, MIN(from + line_size, size));
        const stretch *each = index < stretches->len ? &g_array_index(stretches, stretch, index) : NULL;
        uint64_t alike = ((each ? each->offset + each->size : size) - from) / line_size;
        if (alike > 2) {
            printf("%s%12s%" PRIu64 " more lines of the same%s\n", paint(STYLE_DIM), "", alike - 1,
                   paint(STYLE_PLAIN));
            line += alike - 1;
        }
    }
}

static void print_density(uint64_t size, uint64_t line_size) {
    uint64_t lines = (size + line_size - 1) / line_size;
    if (size > line_size)
        printf("one takes %" PRIu64 " cache lines", lines);
    else if (size > 0)
        printf("%" PRIu64 " fit%s a cache line", line_size / size, line_size / size == 1 ? "s" : "");
    else
        fputs("it takes no room", stdout);
}

static void print_heading(const record *type, uint64_t line_size) {
    g_autofree char *place = source_place(type);
    printf("%s%s %s%s  %s\n", paint(STYLE_BOLD), type->keyword, type->name, paint(STYLE_PLAIN), place);
    printf("%" PRIu64 " byte%s with %" PRIu64 " of padding", type->size, plural(type->size), type->padding);
    if (type->spare_bits)
        printf(" and %" PRIu64 " spare bit%s", type->spare_bits, plural(type->spare_bits));
    if (type->align.least == type->align.most)
        printf(", aligned to %" PRIu64, type->align.most);
    fputs("; ", stdout);
    print_density(type->size, line_size);
    puts(".\n");
}

static void print_proposal(const verdict *judged, uint64_t line_size) {
    if (judged->refusal) {
        printf("No proposal: %s.\n", judged->refusal);
        return;
    }
    if (!judged->reordered) {
        if (judged->kept_last)
            printf("No order that keeps %s last is smaller.\n", member_label(judged->kept_last));
        else
            puts("No order is smaller.");
        return;
    }
    printf("%sReordered, it is %" PRIu64 " byte%s, %" PRIu64 " fewer;%s ", paint(STYLE_GREEN),
           judged->best_size, plural(judged->best_size), verdict_saving(judged), paint(STYLE_PLAIN));
    print_density(judged->best_size, line_size);
    g_autofree char *declaration = declare_record(judged->type, judged->reordered);
    printf(":\n\n%s%s", declaration, judged->cautions->len ? "\n" : "");
    for (size_t i = 0; i < judged->cautions->len; i++)
        puts(judged->cautions->pdata[i]);
}

void draw_verdict(const verdict *judged, uint64_t line_size) {
    const record *type = judged->type;
    g_autoptr(GArray) stretches = stretches_of(type->members, type->size);
    print_heading(type, line_size);
    if (stretches->len) {
        char *marks = marks_of(stretches);
        print_table(stretches, marks, type->size, line_size);
        putchar('\n');
        print_map(stretches, marks, type->size, line_size);
        putchar('\n');
        g_free(marks);
    }
    print_shared_lines(judged);
    print_proposal(judged, line_size);
}
