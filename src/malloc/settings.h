// Sizes in the environment.
#ifndef NEAP_SRC_MALLOC_SETTINGS_H
#define NEAP_SRC_MALLOC_SETTINGS_H

#include <neap/common.h>

/// Reads a size such as "4096", "512M" or "1.5 GiB". False if the variable is unset or blank, and after a
/// complaint if it holds anything else.
bool neap_read_size_setting(const char *name, size_t *size);

#endif
