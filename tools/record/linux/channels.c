#include "channels.h"

#include "clock.h"
#include "common/terminal.h"

#include <errno.h>
#include <glib.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

// Linux lets others attach to a segment that is marked for removal.
static void *create_segment(size_t size, int *segment) {
    *segment = shmget(IPC_PRIVATE, size, IPC_CREAT | SHM_NORESERVE | 0600);
    void *memory = *segment < 0 ? MAP_FAILED : shmat(*segment, NULL, 0);
    if (memory == MAP_FAILED)
        complain("cannot get shared memory for the recording: %s", strerror(errno));
    if (*segment >= 0)
        shmctl(*segment, IPC_RMID, NULL);
    return memory == MAP_FAILED ? NULL : memory;
}

bool channels_create(channel_set *set, const char *frame_function) {
    set->board = create_segment(sizeof *set->board, &set->board_segment);
    if (!set->board)
        return false;
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        set->channels[i] = create_segment(sizeof(channel), &set->segments[i]);
        if (!set->channels[i])
            return false;
        set->board->segments[i] = set->segments[i];
    }
    g_strlcpy(set->board->frame_function, frame_function ? frame_function : "",
              sizeof set->board->frame_function);
    set->board->ticks = measure_ticks();
    set->board->magic = BOARD_MAGIC;
    return true;
}

bool channel_is_attached(const channel_set *set, int index) {
    struct shmid_ds status;
    return shmctl(set->segments[index], IPC_STAT, &status) == 0 && status.shm_nattch > 1;
}

void channel_offer_room(channel *open) {
    if (atomic_exchange(&open->wants_room, false))
        syscall(SYS_futex, &open->wants_room, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void channels_recycle(channel_set *set, int index) {
    if (madvise(set->channels[index], sizeof(channel), MADV_REMOVE) != 0)
        memset(set->channels[index], 0, sizeof(channel));
    set->board->states[index] = CHANNEL_FREE;
}
