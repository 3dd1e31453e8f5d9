#include "connection.h"

#include "loader.h"
#include "send.h"
#include "stack.h"
#include "system.h"
#include "text.h"

#include <linux/futex.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <time.h>

// Waits are counted, not timed by the clock, which runs on while the program is suspended.
enum { NAP_NS = 1000000, NAPS_FOR_CHANNEL = 100, WAIT_NS = 100000000, WAITS_FOR_ROOM = 100 };

static int board_id;

// In a forked child these are the parent's until it has connected.
static channel *own_channel;
static int own_segment;
static int32_t connected_pid;

// ---- Connecting ------------------------------------------------------------------------------------------

static void *attach(int segment, size_t size) {
    struct shmid_ds status = {0};
    if (SYSTEM_CALL(shmctl, segment, IPC_STAT, (long)&status) != 0 || status.shm_segsz != size)
        return NULL;
    return as_pointer(SYSTEM_CALL(shmat, segment));
}

static board *attach_board(void) {
    board *shared = attach(board_id, sizeof *shared);
    if (!shared || (shared->magic == BOARD_MAGIC && !shared->closed))
        return shared;
    SYSTEM_CALL(shmdt, (long)shared);
    return NULL;
}

static process_facts introduce(void) {
    struct stat link = {0};
    SYSTEM_CALL(newfstatat, AT_FDCWD, (long)"/proc/self/ns/pid", (long)&link);
    process_facts facts = {.pid = (int32_t)SYSTEM_CALL(getpid, 0),
                           .forked_from = connected_pid,
                           .pid_namespace = link.st_ino,
                           .start = mark_now()};
    connected_pid = facts.pid;
    return facts;
}

static bool claim_channel(board *shared, int index) {
    channel_state expected = CHANNEL_FREE;
    channel *claimed =
        shared->states[index] == expected ? attach(shared->segments[index], sizeof *claimed) : NULL;
    if (!claimed)
        return false;
    if (!atomic_compare_exchange_strong(&shared->states[index], &expected, CHANNEL_CLAIMED)) {
        SYSTEM_CALL(shmdt, (long)claimed);
        return false;
    }
    SYSTEM_CALL(madvise, (long)claimed, sizeof *claimed, MADV_DONTFORK);
    SYSTEM_CALL(madvise, (long)claimed, sizeof *claimed, MADV_POPULATE_WRITE);
    SYSTEM_CALL(madvise, (long)process, STATE_BYTES, MADV_POPULATE_WRITE);
    claimed->facts = introduce();
    own_channel = claimed;
    own_segment = shared->segments[index];
    process->ticks = shared->ticks;
    process->ring = &claimed->ring;
    shared->states[index] = CHANNEL_OPEN;
    return true;
}

// A burst of short processes can use up the channels before the recorder has freed them.
static bool find_channel(board *shared) {
    for (int naps = 0; naps < NAPS_FOR_CHANNEL; naps++) {
        for (int i = 0; i < CHANNEL_COUNT; i++)
            if (claim_channel(shared, i))
                return true;
        SYSTEM_CALL(nanosleep, (long)&(struct timespec){.tv_nsec = NAP_NS});
    }
    shared->ran_out = true;
    return false;
}

// The library's own comes first, so that the recorder can tell the page faults that the rest take.
static void send_mappings(void) {
    const void *own = find_module((uintptr_t)send_mappings).handle;
    send_mapping(own);
    for (const struct link_map *map = executable_map()->l_next; map; map = map->l_next)
        if (map != own)
            send_mapping(map);
}

// There is one thread: the first call is from the library's constructor, or from pthread_create at the
// latest.
bool connect_to_recorder(void) {
    if (process->has_tried_to_connect || atomic_exchange(&process->has_tried_to_connect, true))
        return false;
    board *shared = attach_board();
    if (!shared)
        return false;
    bool is_connected = find_channel(shared);
    SYSTEM_CALL(shmdt, (long)shared);
    if (is_connected) {
        send_thread();
        announce_module(executable_map());
        send_mappings();
        resend_blind_spots();
    }
    return is_connected;
}

// The caches are read at random, so in small pages a stack would cost several TLB misses.
static process_state *map_state(void) {
    _Static_assert(sizeof(process_state) <= STATE_BYTES, "the state must fit in one huge page");
    long area = (long)map_anonymous(0, (size_t)2 * STATE_BYTES, PROT_READ | PROT_WRITE);
    if (!area)
        return NULL;
    long before = -area & (STATE_BYTES - 1), state = area + before;
    SYSTEM_CALL(munmap, area, before);
    SYSTEM_CALL(munmap, state + STATE_BYTES, STATE_BYTES - before);
    SYSTEM_CALL(madvise, state, STATE_BYTES, MADV_HUGEPAGE);
    return SYSTEM_CALL(madvise, state, STATE_BYTES, MADV_WIPEONFORK) == 0 ? as_pointer(state) : NULL;
}

bool find_recorder(int board_segment, char frame_function[MAX_FRAME_FUNCTION + 1]) {
    board_id = board_segment;
    board *shared = attach_board();
    if (!shared)
        return false;
    append_text(frame_function, MAX_FRAME_FUNCTION + 1, shared->frame_function);
    SYSTEM_CALL(shmdt, (long)shared);
    process = map_state();
    return process != NULL;
}

process_facts *own_facts(void) {
    return process && process->ring && connected_pid == SYSTEM_CALL(getpid, 0) ? &own_channel->facts : NULL;
}

// ---- Waiting ---------------------------------------------------------------------------------------------

static bool recorder_is_attached(void) {
    struct shmid_ds status = {0};
    return SYSTEM_CALL(shmctl, own_segment, IPC_STAT, (long)&status) == 0 && status.shm_nattch > 1;
}

// A thread that is woken and finds the room taken is not stuck, so only a wait that ran out counts.
bool wait_for_room(unsigned *waits) {
    if (!own_channel->closed) {
        own_channel->wants_room = true;
        if (SYSTEM_CALL(futex, (long)&own_channel->wants_room, FUTEX_WAIT, true,
                        (long)&(struct timespec){.tv_nsec = WAIT_NS}) == 0 ||
            !own_channel->wants_room || (++*waits < WAITS_FOR_ROOM && recorder_is_attached()))
            return true;
    }
    own_channel->closed = true;
    process->ring = NULL;
    return false;
}
