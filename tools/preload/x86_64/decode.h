// Finds the length of an instruction, and the part of it that depends on where it lies. It knows the integer
// and SSE instructions that compilers emit, and refuses all others.
#ifndef NEAP_TOOLS_PRELOAD_X86_64_DECODE_H
#define NEAP_TOOLS_PRELOAD_X86_64_DECODE_H

#include <stdbool.h>
#include <stdint.h>

enum { TWO_BYTE_OPCODE = 0x0f00 };

typedef struct {
    unsigned size;
    unsigned opcode;      ///< with TWO_BYTE_OPCODE if it has two bytes
    unsigned extension;   ///< the middle field of its ModRM byte
    unsigned distance_at; ///< the place of a distance from its end to `target`, or 0 if it has none
    uintptr_t target;
    bool is_branch; ///< to `target`, which is otherwise an operand's address
} instruction;

bool decode(const uint8_t *code, instruction *found);

#endif
