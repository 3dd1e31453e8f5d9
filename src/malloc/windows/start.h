#ifndef NEAP_SRC_MALLOC_WINDOWS_START_H
#define NEAP_SRC_MALLOC_WINDOWS_START_H

#include <neap/common.h>

NEAP_BEGIN_C_

void neap_malloc_start_(void);

/// NULL for a refusal.
void *neap_malloc_new(size_t size, size_t align);
void neap_malloc_delete(void *block);

NEAP_END_C_
#endif
