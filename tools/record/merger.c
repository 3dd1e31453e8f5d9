#include "merger.h"

#include <stddef.h>

enum { MAX_PLACED = 1 << 18 };

typedef struct {
    uint64_t stamp;
    uint32_t thread_id;
    faults_message place;
} placed_fault;

merger *merger_new(transcript *text, kernel_events *events, tick_scale scale) {
    merger *merge = g_new(merger, 1);
    *merge = (merger){.text = text,
                      .events = events,
                      .scale = scale,
                      .placed = g_array_new(FALSE, FALSE, sizeof(placed_fault))};
    number_map_init(&merge->thread_ids);
    number_map_init(&merge->sent_stacks);
    block_index_init(&merge->blocks);
    code_map_init(&merge->code);
    return merge;
}

void merger_free(merger *merge) {
    g_array_unref(merge->placed);
    number_map_destroy(&merge->thread_ids);
    number_map_destroy(&merge->sent_stacks);
    block_index_destroy(&merge->blocks);
    code_map_destroy(&merge->code);
    g_free(merge);
}

// ---- Page faults -----------------------------------------------------------------------------------------

static bool is_recorders(const mapped_module *module) {
    return module && module->description.body.module.is_recorder;
}

static void send_stack(merger *merge, uint64_t key, const uint64_t *addresses, unsigned depth) {
    message sent = {.kind = MESSAGE_FAULT_STACK, .body.stack.key = key};
    unsigned kept = 0;
    for (unsigned i = 0; i < depth; i++) {
        mapped_module *module = code_map_find(&merge->code, addresses[i] - 1);
        if (is_recorders(module))
            continue;
        if (module && !module->is_transcribed) {
            transcript_add(merge->text, &module->description);
            module->is_transcribed = true;
        }
        sent.body.stack.places[kept].module = module ? module->description.body.module.key : 0;
        sent.body.stack.places[kept++].offset =
            addresses[i] - (module ? module->description.body.module.bias : 0);
    }
    sent.size = (uint32_t)(offsetof(stack_message, places) + kept * sizeof *sent.body.stack.places);
    transcript_add(merge->text, &sent);
    number_map_set(&merge->sent_stacks, key, 1);
}

static faults_message place_of(merger *merge, const page_fault *fault) {
    if (is_recorders(code_map_find(&merge->code, fault->ip)))
        return (faults_message){.cause = FAULTS_OF_RECORDER, .count = 1};
    if (fault->is_in_free)
        return (faults_message){.cause = FAULTS_IN_HEAP, .count = 1};
    uint64_t addresses[FAULT_STACK_WORDS + 1], key = key_add(~KEY_SEED, merge->code.changes);
    unsigned depth = code_map_unwind(&merge->code, fault, addresses);
    for (unsigned i = 0; i < depth; i++)
        key = key_add(key, addresses[i]);
    if (!number_map_find(&merge->sent_stacks, key)->number)
        send_stack(merge, key, addresses, depth);
    return (faults_message){FAULTS_BY_TOUCH, key, block_index_find(&merge->blocks, fault->address), 1};
}

static void send_faults(merger *merge, faults_message faults) {
    message sent;
    sent.kind = MESSAGE_FAULTS;
    sent.size = sizeof faults;
    sent.stamp = 0;
    sent.body.faults = faults;
    transcript_add(merge->text, &sent);
}

static void send_placed(merger *merge) {
    faults_message run = {0};
    for (unsigned i = 0; i < merge->placed->len; i++) {
        faults_message next = g_array_index(merge->placed, placed_fault, i).place;
        if (next.cause == run.cause && next.stack == run.stack && next.block_stack == run.block_stack)
            next.count += run.count;
        else if (run.count)
            send_faults(merge, run);
        run = next;
    }
    if (run.count)
        send_faults(merge, run);
    g_array_set_size(merge->placed, 0);
}

static void place_faults_until(merger *merge, uint64_t stamp) {
    for (const GArray *faults = merge->events->faults; merge->next_fault < faults->len; merge->next_fault++) {
        const page_fault *fault = &g_array_index(faults, page_fault, merge->next_fault);
        if (fault->stamp > stamp)
            return;
        if (!merge->has_begun)
            continue;
        if (merge->placed->len == MAX_PLACED)
            send_placed(merge);
        placed_fault placed = {fault->stamp, fault->thread_id, place_of(merge, fault)};
        g_array_append_val(merge->placed, placed);
    }
}

static void send_frames_faults(merger *merge, uint64_t stamp) {
    kernel_events *events = merge->events;
    send_placed(merge);
    if (events->lost_until && events->lost_from <= stamp)
        send_faults(merge, (faults_message){.cause = FAULTS_LOST});
    if (events->lost_until <= stamp)
        events->lost_from = events->lost_until = 0;
}

// ---- Heap calls ------------------------------------------------------------------------------------------

typedef struct {
    uint32_t thread_id;
    uint64_t start, end;
} call_span;

// A free is sent before it is made, so its faults are still to come.
static void claim_coming_faults(merger *merge, call_span span) {
    GArray *faults = merge->events->faults;
    for (unsigned i = merge->next_fault;
         i < faults->len && g_array_index(faults, page_fault, i).stamp <= span.end; i++)
        g_array_index(faults, page_fault, i).is_in_free |=
            g_array_index(faults, page_fault, i).thread_id == span.thread_id;
}

static void claim_past_faults(merger *merge, call_span span, uint64_t stack) {
    for (unsigned i = merge->placed->len; i-- > 0;) {
        placed_fault *fault = &g_array_index(merge->placed, placed_fault, i);
        if (fault->stamp < span.start)
            return;
        if (fault->thread_id == span.thread_id && fault->place.cause != FAULTS_OF_RECORDER)
            fault->place = (faults_message){FAULTS_IN_HEAP, stack, 0, 1};
    }
}

static unsigned first_switch_from(const GArray *switches, uint64_t stamp) {
    unsigned low = 0;
    for (unsigned high = switches->len; low < high;) {
        unsigned middle = (low + high) / 2;
        if (g_array_index(switches, thread_switch, middle).stamp < stamp)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// A thread that waits of its own accord, as for the allocator's lock, loses that time to the heap.
static uint64_t preempted_ticks(const GArray *switches, call_span span) {
    uint64_t ticks = 0, since = 0;
    for (unsigned i = first_switch_from(switches, span.start); i < switches->len; i++) {
        const thread_switch *next = &g_array_index(switches, thread_switch, i);
        if (next->stamp > span.end)
            break;
        if (next->thread_id != span.thread_id)
            continue;
        if (next->change == THREAD_RUNS && since)
            ticks += next->stamp - MIN(since, next->stamp);
        since = next->change == THREAD_IS_PREEMPTED ? next->stamp : 0;
    }
    return ticks;
}

static void look_into_call(merger *merge, message *taken) {
    call_message *sent = &taken->body.call;
    uint64_t ticks = ticks_of_call(&merge->scale, sent->ns);
    call_span span = {.thread_id = number_map_find(&merge->thread_ids, (uint64_t)sent->thread + 1)->number};
    span.start = taken->kind == MESSAGE_FREE ? taken->stamp : taken->stamp - ticks;
    span.end = span.start + ticks;
    if (taken->kind == MESSAGE_FREE)
        claim_coming_faults(merge, span);
    else
        claim_past_faults(merge, span, sent->stack);
    uint64_t preempted_ns = ns_of_ticks(&merge->scale, preempted_ticks(merge->events->switches, span));
    sent->ns -= (uint32_t)MIN(sent->ns, preempted_ns);
}

// ---- Messages --------------------------------------------------------------------------------------------

void merger_add(merger *merge, message *taken) {
    if (merge->next_fault < merge->events->faults->len)
        place_faults_until(merge, taken->stamp);
    if (is_call(taken->kind)) {
        if (taken->body.call.ns >= SHORTEST_INTERRUPTED_NS)
            look_into_call(merge, taken);
        block_index_add_call(&merge->blocks, taken->kind, &taken->body.call);
    } else if (taken->kind == MESSAGE_MODULE || taken->kind == MESSAGE_MAPPING) {
        code_map_add(&merge->code, taken);
        merge->has_begun = true;
    } else if (taken->kind == MESSAGE_THREAD) {
        number_map_set(&merge->thread_ids, (uint64_t)taken->body.thread.number + 1, taken->body.thread.id);
    } else if (taken->kind == MESSAGE_MARK) {
        send_frames_faults(merge, taken->stamp);
    }
    transcript_add(merge->text, taken);
}

// Switches are kept for as long as the longest call that a message can tell of.
void merger_end_round(merger *merge, uint64_t stamp) {
    place_faults_until(merge, stamp);
    GArray *faults = merge->events->faults, *switches = merge->events->switches;
    if (merge->next_fault > 0)
        g_array_remove_range(faults, 0, merge->next_fault);
    merge->next_fault = 0;
    if (switches->len == 0)
        return;
    uint64_t last = g_array_index(switches, thread_switch, switches->len - 1).stamp;
    unsigned old = first_switch_from(switches, last - MIN(last, ticks_of_call(&merge->scale, UINT32_MAX)));
    if (old > switches->len / 2)
        g_array_remove_range(switches, 0, old);
}
