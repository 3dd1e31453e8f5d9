// A list of free blocks, each of which starts with the address of the next. They may lie at any address.
#ifndef NEAP_SRC_CORE_FREE_LIST_H
#define NEAP_SRC_CORE_FREE_LIST_H

#include <neap/detail/bytes.h>

static inline void *next_in_list(const void *block) {
    void *next;
    memcpy(&next, block, sizeof next);
    return next;
}

static inline void set_next_in_list(void *block, void *next) {
    memcpy(block, &next, sizeof next);
}

#endif
