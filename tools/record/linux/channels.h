// The recorder's end of the shared memory that preload/linux/board.h describes.
#ifndef NEAP_TOOLS_RECORD_LINUX_CHANNELS_H
#define NEAP_TOOLS_RECORD_LINUX_CHANNELS_H

#include "preload/linux/board.h"

typedef struct {
    int board_segment;
    board *board;
    channel *channels[CHANNEL_COUNT];
    int segments[CHANNEL_COUNT];
} channel_set;

/// False after a complaint. The memory goes when its last user does, however that ends. `frame_function` may
/// be NULL.
bool channels_create(channel_set *set, const char *frame_function);

/// Whether its process has neither ended nor called exec.
bool channel_is_attached(const channel_set *set, int index);

/// Wakes the threads that wait for room.
void channel_offer_room(channel *open);

/// Makes a channel whose process is gone free for another.
void channels_recycle(channel_set *set, int index);

#endif
