// A profile as the JSON that docs/report.md describes.
#ifndef NEAP_TOOLS_ANALYSIS_JSON_H
#define NEAP_TOOLS_ANALYSIS_JSON_H

#include "analysis/profile.h"

#include <jansson.h>

enum { REPORT_JSON_VERSION = 1 };

/// Passes the whole report to `put`, without ever holding all the frames as JSON.
void profile_dump_json(const profile *run, json_dump_callback_t put, void *data);

json_t *call_json(const call *which);

/// For json_pack's "I", which is signed.
static inline json_int_t json_count(uint64_t value) {
    return (json_int_t)MIN(value, INT64_MAX);
}

#endif
