// Telemetry as text. Each function flushes `out`, and returns false if writing to it failed.
#ifndef NEAP_TELEMETRY_PRINT_H
#define NEAP_TELEMETRY_PRINT_H

#include <neap/telemetry.h>

#if __STDC_HOSTED__
#include <stdio.h>

NEAP_BEGIN_C_

/// The summary and the capacity advice, for people.
NEAP_API_ bool neap_telemetry_print(const neap_telemetry *telemetry, FILE *out);

/// A header, then a row for each kept frame: frame, ns, page_faults, heap_calls, and for each allocator
/// used:NAME, peak:NAME, failures:NAME and evictions:NAME. After all those comes overflows:NAME for each
/// allocator that has overflowed. What was not measured is left empty.
NEAP_API_ bool neap_telemetry_print_csv(const neap_telemetry *telemetry, FILE *out);

/// {"frames": [{frame, ns, page_faults, heap_calls, "allocators": [{name, used, peak, failures,
/// evictions}]}]} with a line for each kept frame. heap_calls is null if it was not measured. An
/// allocator that has ever overflowed also has `overflows`.
NEAP_API_ bool neap_telemetry_print_json(const neap_telemetry *telemetry, FILE *out);

NEAP_END_C_
#endif
#endif
