// A patched function starts with a jump to its stub, which jumps to the entry point. The rest of the stub is
// the one instruction that the jump replaced, and a jump back to the next.
//
// That instruction may be the function's landing pad. It is not missed, since a page that has been written
// to is no longer guarded.
#include "patch.h"

#include <string.h>

enum { INSTRUCTION_SIZE = 4, X16 = 16 };

#define JUMP UINT32_C(0x14000000)
#define JUMP_TO_X16 UINT32_C(0xd61f0200)
#define LOAD_FROM_8_AHEAD UINT32_C(0x58000040) // with the register in its low bits
#define RETURN UINT32_C(0xd65f03c0)
#define LANDING_PAD UINT32_C(0xd503245f)

// ---- Reading code ----------------------------------------------------------------------------------------

static uint32_t instruction_at(const uint8_t *code) {
    uint32_t instruction;
    memcpy(&instruction, code, sizeof instruction);
    return instruction;
}

typedef struct {
    unsigned first, count; // of its bits
} field;

static uint32_t mask_of(field bits) {
    return ((UINT32_C(1) << bits.count) - 1) << bits.first;
}

static uintptr_t signed_value(uint32_t instruction, field bits) {
    uintptr_t sign = (uintptr_t)1 << (bits.count - 1);
    return (((instruction & mask_of(bits)) >> bits.first) ^ sign) - sign;
}

// Where a jump keeps its distance, which counts instructions. No bits for anything else.
static field distance_field(uint32_t instruction) {
    if ((instruction & 0xfc000000) == JUMP)
        return (field){0, 26};
    if ((instruction & 0xff000000) == 0x54000000 || (instruction & 0x7e000000) == 0x34000000) // b.cond, cbz
        return (field){5, 19};
    return (field){5, (instruction & 0x7e000000) == 0x36000000 ? 14 : 0}; // tbz
}

// 0 if it is no jump.
static uintptr_t target_of(const uint8_t *code) {
    field distance = distance_field(instruction_at(code));
    return distance.count ? (uintptr_t)code + signed_value(instruction_at(code), distance) * INSTRUCTION_SIZE
                          : 0;
}

// A call would return to the stub, which has no unwind table.
static bool can_move(uint32_t instruction) {
    bool is_call = (instruction & 0xfc000000) == 0x94000000 || (instruction & 0xfeff0000) == 0xd63f0000;
    bool is_relative_load = (instruction & 0x3b000000) == 0x18000000;
    bool is_breakpoint = (instruction & 0xffe0001f) == 0xd4200000;
    return !is_call && !is_relative_load && !is_breakpoint;
}

static bool jumps_to_start(const uint8_t *function, size_t size) {
    for (size_t at = 0; at + INSTRUCTION_SIZE <= size; at += INSTRUCTION_SIZE)
        if (target_of(function + at) == (uintptr_t)function)
            return true;
    return false;
}

// ---- Writing code ----------------------------------------------------------------------------------------

typedef struct {
    uint8_t *at;
    bool is_out_of_reach;
} output;

static void put(output *out, uint32_t instruction) {
    memcpy(out->at, &instruction, sizeof instruction);
    out->at += sizeof instruction;
}

static uint32_t jump_between(output *out, const uint8_t *from, uintptr_t target) {
    field distance = distance_field(JUMP);
    uint32_t jump = JUMP | ((uint32_t)((target - (uintptr_t)from) / INSTRUCTION_SIZE) & mask_of(distance));
    out->is_out_of_reach |= (uintptr_t)from + signed_value(jump, distance) * INSTRUCTION_SIZE != target;
    return jump;
}

static void put_jump(output *out, uintptr_t target) {
    put(out, jump_between(out, out->at, target));
}

static void put_address(output *out, uintptr_t address) {
    put(out, (uint32_t)address);
    put(out, (uint32_t)(address >> 32));
}

static void move_instruction(output *out, const uint8_t *code) {
    uint32_t instruction = instruction_at(code);
    uintptr_t next = (uintptr_t)code + INSTRUCTION_SIZE;
    field distance = distance_field(instruction);
    if (distance.count) { // it now jumps over the way back, to a jump with a longer reach
        put(out, (instruction & ~mask_of(distance)) | UINT32_C(2) << distance.first);
        put_jump(out, next);
        put_jump(out, target_of(code));
    } else if ((instruction & 0x1f000000) == 0x10000000) { // adr, or adrp for pages of 4 KiB
        uintptr_t offset = signed_value(instruction, (field){5, 19}) << 2 | (instruction >> 29 & 3);
        unsigned shift = instruction >> 31 ? 12 : 0;
        put(out, LOAD_FROM_8_AHEAD | (instruction & 0x1f));
        put_jump(out, next);
        put_address(out, (((uintptr_t)code >> shift) + offset) << shift);
    } else {
        put(out, instruction);
        put_jump(out, next);
    }
}

bool plan_patch(const uint8_t *function, size_t size, uintptr_t entry, uint8_t stub[STUB_SIZE], patch *plan) {
    if (size < INSTRUCTION_SIZE || !can_move(instruction_at(function)) || jumps_to_start(function, size))
        return false;
    output out = {.at = stub};
    put(&out, LOAD_FROM_8_AHEAD | X16);
    put(&out, JUMP_TO_X16);
    put_address(&out, entry);
    *plan = (patch){.jump_size = INSTRUCTION_SIZE, .original = (uintptr_t)out.at};
    move_instruction(&out, function);
    uint32_t jump = jump_between(&out, function, (uintptr_t)stub);
    memcpy(plan->jump, &jump, sizeof jump);
    return !out.is_out_of_reach;
}

bool is_empty_function(const uint8_t *function) {
    return instruction_at(function + (instruction_at(function) == LANDING_PAD ? INSTRUCTION_SIZE : 0)) ==
           RETURN;
}
