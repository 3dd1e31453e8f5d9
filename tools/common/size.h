// Counts and sizes as people type them. Commas or underscores may stand between the thousands.
#ifndef NEAP_TOOLS_SIZE_H
#define NEAP_TOOLS_SIZE_H

#include <stdbool.h>
#include <stdint.h>

/// Reads a whole number below 2^64.
bool parse_count(const char *text, uint64_t *count);

/// Reads "1%", "0.5 %" or ".5%", from 0 to 100.
bool parse_percent(const char *text, double *percent);

/// Reads "4096", "8M", "8 MiB", "8mb", "8 megabytes" or "1.5 G". Every prefix is a power of 1,024. False for
/// anything else, for a fraction without a prefix, and for 2^64 bytes or more.
bool parse_size(const char *text, uint64_t *bytes);

#endif
