// Opens the window that the inline paths allocate from.
#ifndef NEAP_SRC_LINEAR_WINDOW_H
#define NEAP_SRC_LINEAR_WINDOW_H

#include <neap/detail/window.h>

/// A window on the `free_bytes` at `top`, less those past the last multiple of 64.
static inline neap_window_ window_at(unsigned char *top, size_t free_bytes) {
    size_t tail = ((uintptr_t)top + free_bytes) % NEAP_WINDOW_ALIGN_;
    size_t room = free_bytes > tail ? free_bytes - tail : 0;
    return (neap_window_){.room = room, .limit = top + room};
}

#endif
