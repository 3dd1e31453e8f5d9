// An array, a map and a string on a frame's arena: this frame's hits are gathered, summed for each target and
// reported. None of them is destroyed, because the arena's reset frees all three.
#include <neap/neap.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *target;
    int damage;
} hit;

NEAP_TYPED_ARRAY(hit_list, hit);
NEAP_TYPED_MAP_BY_TEXT(damage_map, int);

static bool gather(hit_list *hits) {
    static const char *const targets[] = {"orc", "troll", "bat"};
    for (int shot = 0; shot < 100; shot++)
        if (!hit_list_push(hits, (hit){targets[shot % 3], shot}))
            return false;
    return true;
}

// Returns the report, or NULL if the arena is full.
static const char *play_frame(neap_allocator frame) {
    hit_list hits;
    hit_list_init(&hits, frame);
    if (!gather(&hits))
        return NULL;

    damage_map totals;
    damage_map_init(&totals, frame);
    for (size_t i = 0; i < hits.count; i++) {
        int *total = damage_map_get_or_add(&totals, hits.items[i].target);
        if (!total)
            return NULL;
        *total += hits.items[i].damage;
    }

    neap_string report;
    neap_string_init(&report, frame);
    neap_string_printf(&report, "%zu hits:", hits.count);
    for (damage_map_entry *total = NULL; (total = damage_map_next(&totals, total));)
        neap_string_printf(&report, " %s %d", total->key, total->value);
    return report.was_refused ? NULL : report.text;
}

int main(void) {
    neap_arena frame;
    if (neap_arena_init(&frame, &(neap_desc){.name = "frame", .size = 64 << 10}) != NEAP_OK)
        return 1;

    const char *report = NULL;
    for (int i = 0; i < 60; i++) {
        neap_arena_reset(&frame);
        report = play_frame(neap_arena_allocator(&frame));
    }

    puts(report ? report : "the frame's arena is full");
    bool is_right = report && strstr(report, "100 hits:") && strstr(report, " orc 1683");
    neap_arena_destroy(&frame);
    return is_right ? 0 : 1;
}
