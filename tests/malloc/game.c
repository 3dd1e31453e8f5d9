// A game for the script `run`. It plays ten frames, or makes the mistake that its argument names.
#include <neap/telemetry.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(*.Malloc)
static void make_mistake(const char *name) {
    char *volatile block = malloc(10);
    if (strcmp(name, "overrun") == 0)
        ((volatile char *)block)[10] = 1;
    if (strcmp(name, "double-free") == 0)
        free(block);
    free(block);
}
// NOLINTEND(*.Malloc)

int main(int argc, char **argv) {
    neap_telemetry telemetry;
    uint64_t heap_calls = 0;
    if (argc > 1)
        make_mistake(argv[1]);
    if (neap_telemetry_init(&telemetry, 1, 0, NULL) != NEAP_OK)
        return 1;
    for (int frame = 0; frame < 10; frame++) {
        for (size_t i = 0; i < 7; i++)
            free(realloc(malloc(100), 1000 * i + 1));
        heap_calls = neap_telemetry_end_frame(&telemetry)->heap_calls;
    }
    printf("%d heap calls\n", (int)heap_calls);
    neap_telemetry_destroy(&telemetry);
}
