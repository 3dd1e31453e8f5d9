#include "send.h"

#include "text.h"

// Odd, so that the first LANE_COUNT threads start in different lanes, and the first few far apart.
enum { LANE_STRIDE = 157 };

process_state *process;
THREAD_LOCAL thread_state this_thread;

void send_thread(void) {
    if (this_thread.number)
        send_message(MESSAGE_THREAD, &(thread_message){this_thread.number, system_thread_id()},
                     sizeof(thread_message));
}

uint32_t thread_number(void) {
    static _Atomic uint32_t threads;
    if (!this_thread.number) {
        this_thread.number = ++threads;
        this_thread.writer.lane = this_thread.number * LANE_STRIDE;
        send_thread();
    }
    return this_thread.number;
}

lane *take_another_lane(uint32_t cells) {
    thread_number();
    for (unsigned waits = 0;;) {
        ring *shared = process->ring;
        lane *taken = shared ? ring_take_lane(shared, &this_thread.writer, cells) : NULL;
        if (taken || !shared || !wait_for_room(&waits))
            return taken;
    }
}

void send_message(message_kind kind, const void *body, size_t size) {
    lane *held = is_recording() ? take_lane(cells_for(size)) : NULL;
    if (!held)
        return;
    lane_put(held, kind, body, size);
    lane_publish(held, &this_thread.writer, cells_for(size), ticks_now());
}

void send_mark(mark_source source, const void *telemetry) {
    if (!is_recording())
        return;
    mark_message mark = mark_now();
    mark.source = source;
    mark.thread = thread_number();
    mark.telemetry = (uintptr_t)telemetry;
    send_message(MESSAGE_MARK, &mark, sizeof mark);
}

static blind_spot_message first_blind_spots[8];
static _Atomic uint64_t blind_spot_count;

void send_blind_spot(blind_spot_kind kind, const char *const *words) {
    blind_spot_message spot = {.kind = kind};
    for (; *words; words++)
        append_text(spot.subject, sizeof spot.subject, *words);
    send_message(MESSAGE_BLIND_SPOT, &spot, sizeof spot);
    uint64_t index = blind_spot_count++;
    if (index < COUNT_OF(first_blind_spots))
        first_blind_spots[index] = spot;
}

void resend_blind_spots(void) {
    for (size_t i = 0; i < blind_spot_count && i < COUNT_OF(first_blind_spots); i++)
        send_message(MESSAGE_BLIND_SPOT, &first_blind_spots[i], sizeof *first_blind_spots);
}
