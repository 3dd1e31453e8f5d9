#include "../frozen.h"

#include <neap/common.h>
#include <neap/slots.h>
#include <string.h>

PIN_NEXT_FIELD(neap_desc, user, why, const char **);
PIN_NEXT_FIELD(neap_desc, why, seed, uint32_t);

int main(void) {
    const char *why = NULL;
    neap_slots slots;
    neap_desc desc = {.name = "enemies", .why = &why, .seed = 7};
    EXPECT(neap_slots_init(&slots, NEAP_LAYOUT(int), 0, &desc) == NEAP_BAD_ARGUMENT);
    EXPECT(strstr(why, "capacity"));

    // Handles may be saved, so a name and a seed give the same ones in every release.
    EXPECT(neap_slots_init(&slots, NEAP_LAYOUT(int), 1, &desc) == NEAP_OK);
    EXPECT(neap_slots_add(&slots).generation == 3032559601U);
    neap_slots_destroy(&slots);
    desc.seed = 0;
    EXPECT(neap_slots_init(&slots, NEAP_LAYOUT(int), 1, &desc) == NEAP_OK);
    EXPECT(neap_slots_add(&slots).generation == 1631378395U);
    neap_slots_destroy(&slots);
}
