#include "analysis/site.h"

const char *site_label(const call *at, bool is_driver) {
    const char *source = call_source(at);
    g_autofree char *label =
        g_strconcat(call_name(at), *source ? "  " : "", source, is_driver ? "  (graphics driver)" : "", NULL);
    return g_intern_string(label);
}
