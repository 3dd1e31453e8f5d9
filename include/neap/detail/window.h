// The inline path of arenas and cursors: the free bytes between a top and a limit.
//
// The window counts the room left below its limit, and the limit is a multiple of 64. So rounding the room
// down aligns the top up, nothing can overflow, and one comparison decides. A window with no room is closed
// and sends every request out of line; its limit is then the top, at any address.
#ifndef NEAP_DETAIL_WINDOW_H
#define NEAP_DETAIL_WINDOW_H

#include <neap/layout.h>

NEAP_BEGIN_C_

#define NEAP_WINDOW_ALIGN_ 64

typedef struct {
    size_t room;
    unsigned char *limit;
} neap_window_;

static inline uintptr_t neap_window_top_(const neap_window_ *window) {
    return (uintptr_t)window->limit - window->room;
}

// Whether the block ends short of the limit. An exact fit is left to the slow path, so that a closed window
// refuses even zero bytes. The test of `align`, for a power of two up to 64, folds away for a constant.
static inline bool neap_window_fits_(const neap_window_ *window, size_t size, size_t align) {
    return ((align - 1) & (align | ~(size_t)(NEAP_WINDOW_ALIGN_ - 1))) == 0 &&
           NEAP_LIKELY_(size < neap_align_down(window->room, align));
}

// Takes a block that fits.
static inline void *neap_window_take_(neap_window_ *window, size_t size, size_t align) {
    size_t room = neap_align_down(window->room, align);
    unsigned char *block = window->limit - room;
    window->room = room - size;
    NEAP_ASSUME_(block != NULL); // spares the caller's own test
    return block;
}

// The size of `count` items, or SIZE_MAX, which no allocator grants, if that overflows. A count from a file
// may have 64 bits where a size has 32.
static inline size_t neap_array_size_(size_t size, uint64_t count) {
    return size != 0 && count > SIZE_MAX / size ? SIZE_MAX : size * (size_t)count;
}

NEAP_END_C_
#endif
