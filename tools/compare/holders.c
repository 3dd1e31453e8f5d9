#include "compare/holders.h"

#include <math.h>

static int rose_more(const void *a, const void *b, void *figure) {
    double left = holder_rise(a, *(held_figure *)figure), right = holder_rise(b, *(held_figure *)figure);
    return (right > left) - (right < left);
}

static void add_holder(holder_change *sum, const side_holder *next, int which, held_figure figure) {
    if (!sum->is_on[which] || fabs(next->amounts[figure]) > fabs(sum->largest.amounts[figure]))
        sum->largest = *next;
    sum->is_on[which] = true;
    for (unsigned i = 0; i < HELD_FIGURES; i++)
        sum->amounts[which][i] += next->amounts[i];
}

GArray *paired_holders(const side sides[2], held_figure figure) {
    GArray *pairs = g_array_new(FALSE, TRUE, sizeof(holder_change));
    g_autoptr(GHashTable) positions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL); // from 1
    for (int which = OLD; which <= NEW; which++) {
        for (unsigned i = 0; i < sides[which].holders->len; i++) {
            const side_holder *next = &g_array_index(sides[which].holders, side_holder, i);
            char *key = g_strconcat(next->is_driver ? "driver " : "game ", call_name(&next->at), NULL);
            unsigned position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, key));
            if (position == 0)
                position = g_array_set_size(pairs, pairs->len + 1)->len;
            g_hash_table_insert(positions, key, GUINT_TO_POINTER(position));
            add_holder(&g_array_index(pairs, holder_change, position - 1), next, which, figure);
        }
    }
    g_array_sort_with_data(pairs, rose_more, &figure);
    return pairs;
}

bool is_peak_change_known(const side sides[2], const holder_change *which) {
    return fabs(holder_rise(which, HELD_AT_PEAK)) >
           MAX(sides[OLD].unlisted_at_peak, sides[NEW].unlisted_at_peak);
}
