// What the printers share. A failed write sets the stream's error flag, which each reads once, at its end.
#ifndef NEAP_SRC_TELEMETRY_PRINTING_H
#define NEAP_SRC_TELEMETRY_PRINTING_H

#include <neap/common.h>

#if __STDC_HOSTED__
#include <stdio.h>

/// Flushes, and returns whether every write has succeeded.
bool neap_print_finish(FILE *out);

/// Each keeps a user's text as text, whatever bytes it has.
void neap_print_for_terminal(FILE *out, const char *text);
void neap_print_json_string(FILE *out, const char *text);
#endif

#endif
