// Its argument says whether it should find its heap calls "counted" or "not-counted". It names no symbol of
// neap::count or neap::malloc, so linking alone must bring those in.
#include <neap/neap.h>
#include <stdlib.h>
#include <string.h>

#if !defined(__cplusplus) && __STDC_VERSION__ < 201112L
#error "neap::neap did not ask for C11"
#endif

int main(int argc, char **argv) {
    neap_telemetry telemetry;
    if (argc != 2 || neap_telemetry_init(&telemetry, 1, 0, NULL) != NEAP_OK)
        return 2;
    void *volatile block = malloc(10);
    free(block);
    uint64_t heap_calls = neap_telemetry_end_frame(&telemetry)->heap_calls;
    neap_telemetry_destroy(&telemetry);

    char *text = neap_arena_printf(neap_scratch_arena(neap_thread_scratch(), NULL), "%scounted",
                                   heap_calls == 1 ? "" : "not-");
    return text && strcmp(text, argv[1]) == 0 ? 0 : 1;
}
