// Where each thread's current frame arena is kept. A thread_local in the C++ header would be one variable in
// each Windows DLL, and under gcc it would keep a game's library from being unloaded.
#include <neap/detail/this_frame.h>

#include "../os/os.h"

neap_arena **neap_this_frame_(void) {
    os_thread *thread = neap_os_thread();
    return thread ? &thread->frame_arena : NULL;
}
