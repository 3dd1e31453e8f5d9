// What cpp/this_frame.hpp needs of the library.
#ifndef NEAP_DETAIL_THIS_FRAME_H
#define NEAP_DETAIL_THIS_FRAME_H

#include <neap/arena.h>

NEAP_BEGIN_C_

// The calling thread's variable for its current frame arena; NULL if the system has no storage for it.
NEAP_API_ neap_arena **neap_this_frame_(void);

NEAP_END_C_
#endif
