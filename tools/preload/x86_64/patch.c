// A patched function starts with a jump to its stub, which jumps to the entry point. The rest of the stub is
// the instructions that the jump replaced, and a jump back to those after them.
#include "patch.h"

#include "decode.h"

#include <string.h>

enum { JUMP_SIZE = 5, FUNCTION_ALIGN = 16, LONGEST_MOVE = 28 };

enum {
    NOP = 0x90,
    LONG_NOP = TWO_BYTE_OPCODE | 0x1f,
    BREAKPOINT = 0xcc,
    RETURN = 0xc3,
    CALL = 0xe8,
    JUMP = 0xe9,
    SHORT_JUMP = 0xeb,
    JUMP_IF = 0x80, // after 0x0f, with the condition in its low four bits
    SHORT_JUMP_IF = 0x70,
    INDIRECT = 0xff,
    INDIRECT_CALL = 2, // its extensions
    INDIRECT_JUMP = 4
};

// ---- Writing code ----------------------------------------------------------------------------------------

typedef struct {
    uint8_t *at;
    bool is_out_of_reach;
} output;

static void put(output *out, const void *bytes, size_t size) {
    memcpy(out->at, bytes, size);
    out->at += size;
}

#define PUT(out, ...) put(out, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void set_distance(output *out, uint8_t *field, const uint8_t *from, uintptr_t target) {
    int32_t distance = (int32_t)(target - (uintptr_t)from);
    out->is_out_of_reach |= (uintptr_t)from + (uintptr_t)(intptr_t)distance != target;
    memcpy(field, &distance, sizeof distance);
}

static void put_distance(output *out, uintptr_t target) {
    out->at += sizeof(int32_t);
    set_distance(out, out->at - sizeof(int32_t), out->at, target);
}

// A moved call returns to the function and not to the stub, which has no unwind table.
static void put_push(output *out, const uint8_t *return_address) {
    const uint8_t *halves = (const uint8_t *)&return_address;
    PUT(out, 0x68); // push $low
    put(out, halves, 4);
    PUT(out, 0xc7, 0x44, 0x24, 0x04); // movl $high, 4(%rsp)
    put(out, halves + 4, 4);
}

static bool move_instruction(output *out, const uint8_t *code, const instruction *moved) {
    bool is_indirect_call = moved->opcode == INDIRECT && moved->extension == INDIRECT_CALL;
    if (moved->opcode == BREAKPOINT || (is_indirect_call && !moved->distance_at))
        return false;
    if (moved->opcode == CALL || is_indirect_call)
        put_push(out, code + moved->size);

    if (is_indirect_call)
        PUT(out, INDIRECT, INDIRECT_JUMP << 3 | 5); // through the same word
    else if (moved->opcode == CALL || moved->opcode == JUMP || moved->opcode == SHORT_JUMP)
        PUT(out, JUMP);
    else if (moved->is_branch)
        PUT(out, 0x0f, (uint8_t)(JUMP_IF | (moved->opcode & 0xf)));
    else
        put(out, code, moved->size);

    if (moved->is_branch || is_indirect_call)
        put_distance(out, moved->target);
    else if (moved->distance_at)
        set_distance(out, out->at - moved->size + moved->distance_at, out->at, moved->target);
    return true;
}

// ---- Checking that it is safe ----------------------------------------------------------------------------

// A function that is shorter than a jump must be followed by the padding before the next.
static bool has_room_for_jump(const uint8_t *function, size_t size) {
    instruction next;
    for (size_t at = size; at < JUMP_SIZE; at += next.size)
        if ((uintptr_t)(function + at) % FUNCTION_ALIGN == 0 || !decode(function + at, &next) ||
            (next.opcode != NOP && next.opcode != LONG_NOP && next.opcode != BREAKPOINT))
            return false;
    return size > 0;
}

static bool may_be_jump(const uint8_t *code, size_t left) {
    if ((*code & 0xf0) == SHORT_JUMP_IF || *code == SHORT_JUMP)
        return left >= 2;
    return left >= JUMP_SIZE && (*code == JUMP || (*code == 0x0f && (code[1] & 0xf0) == JUMP_IF));
}

// Once an instruction is not known, every later byte is taken for the start of one.
static bool jumps_into_start(const uint8_t *function, size_t size, size_t moved) {
    bool is_in_step = true;
    for (size_t at = 0; at < size;) {
        instruction next;
        bool is_known = (is_in_step || may_be_jump(function + at, size - at)) && decode(function + at, &next);
        if (is_known && next.is_branch && next.target > (uintptr_t)function &&
            next.target < (uintptr_t)function + moved)
            return true;
        is_in_step &= is_known;
        at += is_in_step ? next.size : 1;
    }
    return false;
}

bool plan_patch(const uint8_t *function, size_t size, uintptr_t entry, uint8_t stub[STUB_SIZE], patch *plan) {
    if (!has_room_for_jump(function, size))
        return false;
    output out = {.at = stub};
    PUT(&out, INDIRECT, INDIRECT_JUMP << 3 | 5, 0, 0, 0, 0); // through the word that follows
    put(&out, &entry, sizeof entry);
    *plan = (patch){.jump = {JUMP}, .jump_size = JUMP_SIZE, .original = (uintptr_t)out.at};

    size_t moved = 0;
    for (instruction next; moved < JUMP_SIZE && moved < size; moved += next.size)
        if (out.at + LONGEST_MOVE > stub + STUB_SIZE || !decode(function + moved, &next) ||
            !move_instruction(&out, function + moved, &next))
            return false;
    PUT(&out, JUMP);
    put_distance(&out, (uintptr_t)function + moved);
    set_distance(&out, plan->jump + 1, function + JUMP_SIZE, (uintptr_t)stub);
    return !out.is_out_of_reach && !jumps_into_start(function, size, moved);
}

bool is_empty_function(const uint8_t *function) {
    return *function == RETURN;
}
