// The process's end of the shared memory that board.h describes.
#ifndef NEAP_TOOLS_PRELOAD_LINUX_CONNECTION_H
#define NEAP_TOOLS_PRELOAD_LINUX_CONNECTION_H

#include "board.h"

/// Sets up `process`, and copies the board's frame function. False if no recorder listens at that segment.
bool find_recorder(int board_segment, char frame_function[MAX_FRAME_FUNCTION + 1]);

/// NULL unless this very process is recorded: a child of vfork is not.
process_facts *own_facts(void);

#endif
