#include "layout/sharing.h"

#include <inttypes.h>

// Only three elements of an array are looked at. The first two show whether neighbours share a line, and the
// last whether the array shares one with the next member.
enum { LEADING_ELEMENTS = 2, MAX_SPOTS = 1024 };

// An atomic or a lock.
typedef struct {
    char *path;
    uint64_t offset, size;
    size_t holder; // tells apart the outermost members and their elements
} spot;

// A record that is being searched, as a part of the outermost one.
typedef struct {
    GArray *spots;
    const char *path;
    uint64_t offset;
    size_t holder; // 0 in the outermost record and its anonymous members
} place;

static void find_spots(const record *type, const GArray *members, place at);

static void find_in_element(const member *part, uint64_t index, place at) {
    g_autoptr(GString) path = g_string_new(at.path);
    if (*part->name)
        g_string_append_printf(path, "%s%s", path->len ? "." : "", part->name);
    if (part->is_array)
        g_string_append_printf(path, "[%" PRIu64 "]", index);
    uint64_t size = member_size(part) / part->count;
    at.path = path->str;
    at.offset += member_offset(part) + index * size;
    if (!at.holder && (*part->name || part->kind != MEMBER_FIELD))
        at.holder = at.spots->len + 1;
    if (part->is_contended) {
        spot found = {g_strdup(path->len ? path->str : member_label(part)), at.offset, MAX(size, 1),
                      at.holder};
        g_array_append_val(at.spots, found);
    } else {
        find_spots(part->inner, part->inner->members, at);
    }
}

static void find_spots(const record *type, const GArray *members, place at) {
    FOR_EACH_MEMBER (part, members) {
        bool is_elsewhere = part->kind == MEMBER_VIRTUAL_BASE && at.holder;
        if (is_elsewhere || !(part->is_contended || (part->inner && part->inner->has_contended)))
            continue;
        for (uint64_t index = 0; index < part->count && at.spots->len < MAX_SPOTS; index++) {
            index = index < LEADING_ELEMENTS ? index : part->count - 1;
            find_in_element(part, index, at);
        }
        if (type->is_union)
            return;
    }
}

static gint by_offset(gconstpointer left, gconstpointer right) {
    const spot *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void clear_spot(gpointer each) {
    g_free(((spot *)each)->path);
}

static void clear_line(gpointer each) {
    g_ptr_array_unref(((shared_line *)each)->paths);
}

static shared_line gather_line(const GArray *spots, uint64_t line, uint64_t line_size) {
    shared_line shared = {line, g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < spots->len; i++) {
        const spot *each = &g_array_index(spots, spot, i);
        if (each->offset / line_size <= line && line <= (each->offset + each->size - 1) / line_size)
            g_ptr_array_add(shared.paths, g_strdup(each->path));
    }
    return shared;
}

GArray *find_shared_lines(const record *type, const GArray *members, uint64_t line_size) {
    g_autoptr(GArray) spots = g_array_new(FALSE, FALSE, sizeof(spot));
    g_array_set_clear_func(spots, clear_spot);
    find_spots(type, members, (place){.spots = spots, .path = ""});
    g_array_sort(spots, by_offset);

    GArray *lines = g_array_new(FALSE, FALSE, sizeof(shared_line));
    g_array_set_clear_func(lines, clear_line);
    uint64_t reported = UINT64_MAX;
    for (size_t i = 1; i < spots->len; i++) {
        const spot *before = &g_array_index(spots, spot, i - 1), *after = before + 1;
        uint64_t line = after->offset / line_size;
        if (line == reported || before->holder == after->holder ||
            (before->offset + before->size - 1) / line_size < line)
            continue;
        shared_line shared = gather_line(spots, line, line_size);
        g_array_append_val(lines, shared);
        reported = line;
    }
    return lines;
}
