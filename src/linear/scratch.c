#include <neap/scratch.h>

#include "../core/region.h"
#include "arena_group.h"

static const neap_kind scratch_kind = {
    .name = "scratch", .grows = true, .overflows = true, .is_member = true};

neap_result neap_scratch_init(neap_scratch *scratch, const neap_desc *desc) {
    desc = neap_desc_or_default(desc);
    *scratch = (neap_scratch){0};
    neap_region_ *region = &scratch->region;
    neap_result result = neap_desc_is_on_pages(desc)
                             ? neap_region_init_empty(region, NULL, &scratch_kind, desc)
                             : neap_region_init_sized(region, &scratch_kind, desc);
    neap_desc half = *desc;
    half.size /= 2;
    half.max_size /= 2;
    for (unsigned i = 0; i < 2 && result == NEAP_OK; i++) {
        void *slice = region->base ? region->base + i * half.size : NULL;
        result = arena_group_init_part(&scratch->arenas[i], region, i, half, slice);
    }
    if (result != NEAP_OK)
        neap_scratch_destroy(scratch);
    return result;
}

void neap_scratch_destroy(neap_scratch *scratch) {
    neap_note_destroy(neap_scratch_probe(scratch));
    neap_members_leave(&scratch->region);
    neap_arena_destroy(&scratch->arenas[0]);
    neap_arena_destroy(&scratch->arenas[1]);
    neap_region_destroy(&scratch->region);
}

void neap_scratch_reset(neap_scratch *scratch) {
    neap_arena_reset(&scratch->arenas[0]);
    neap_arena_reset(&scratch->arenas[1]);
}

bool neap_scratch_owns(const neap_scratch *scratch, const void *address) {
    return neap_arena_owns(&scratch->arenas[0], address) || neap_arena_owns(&scratch->arenas[1], address);
}

neap_stats neap_scratch_stats(const neap_scratch *scratch) {
    return arena_group_worst(neap_arena_stats(&scratch->arenas[0]), neap_arena_stats(&scratch->arenas[1]));
}

static neap_stats probe_scratch(const void *self) {
    neap_note_reading(&((const neap_scratch *)self)->region);
    return neap_scratch_stats(self);
}

neap_probe neap_scratch_probe(const neap_scratch *scratch) {
    return (neap_probe){scratch->region.name, NEAP_BYTES, probe_scratch, scratch};
}

bool neap_scratch_validate(const neap_scratch *scratch) {
    return neap_arena_validate(&scratch->arenas[0]) && neap_arena_validate(&scratch->arenas[1]);
}
