// The tables follow the opcode maps in appendix A of Intel's Software Developer's Manual, volume 2.
#include "decode.h"

#include <string.h>

// What follows each opcode, 16 to a row:
//   .  nothing        m  a ModRM operand     p  it is a prefix     x  it is not known
//   b  1 byte         B  ModRM and 1 byte    j  a distance of 1 byte
//   z  2 or 4 bytes   Z  ModRM and those     J  a distance of 4 bytes
//   v  2, 4 or 8      t  ModRM, and what `test` takes if its extension is 0
static const char one_byte_map[] = "mmmmbzxxmmmmbzxx"
                                   "mmmmbzxxmmmmbzxx"
                                   "mmmmbzpxmmmmbzpx"
                                   "mmmmbzpxmmmmbzpx"
                                   "xxxxxxxxxxxxxxxx"
                                   "................"
                                   "xxxmppppzZbBxxxx"
                                   "jjjjjjjjjjjjjjjj"
                                   "BZxBmmmmmmmmxmxx"
                                   "..........xx...."
                                   "xxxx....bz......"
                                   "bbbbbbbbvvvvvvvv"
                                   "BBx.xxBZx.xx.xxx"
                                   "mmmmxxxxmmmmmmmm"
                                   "xxxxxxxxJJxjxxxx"
                                   "pxpp..tt......mm";

static const char two_byte_map[] = "xxxxx.xxxxx.xmxx"
                                   "mmmmmmmmmmmmmmmm"
                                   "xxxxxxxxmmmmmmmm"
                                   "x.xxxxxxxxxxxxxx"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "BBBBmmmxxxxxxxmm"
                                   "JJJJJJJJJJJJJJJJ"
                                   "mmmmmmmmmmmmmmmm"
                                   "xx.mBmxxxxxmBmmm"
                                   "mmxmxxmmmxBmmmmm"
                                   "mmBmBBBx........"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmx";

enum { OPERAND_SIZE_PREFIX = 0x66, REX = 0x40, REX_W = 0x48, MAX_SIZE = 15 };

static void take_modrm(const uint8_t *code, instruction *found) {
    unsigned modrm = code[found->size++], mode = modrm >> 6, base = modrm & 7;
    found->extension = modrm >> 3 & 7;
    if (mode == 0 && base == 5) // from rip
        found->distance_at = found->size;
    if (mode != 3 && base == 4)
        base = code[found->size++] & 7;
    if (mode == 1)
        found->size += 1;
    else if (mode == 2 || (mode == 0 && base == 5))
        found->size += 4;
}

static unsigned immediate_size(char form, const instruction *found, unsigned operand_size) {
    if (form == 't' && found->extension == 0)
        form = found->opcode & 1 ? 'z' : 'b';
    if (form == 'b' || form == 'B' || form == 'j')
        return 1;
    if (form == 'z' || form == 'Z')
        return operand_size == 2 ? 2 : 4;
    if (form == 'v')
        return operand_size;
    return form == 'J' ? 4 : 0;
}

bool decode(const uint8_t *code, instruction *found) {
    *found = (instruction){0};
    unsigned operand_size = 4;
    while (found->size < MAX_SIZE && one_byte_map[code[found->size]] == 'p')
        if (code[found->size++] == OPERAND_SIZE_PREFIX)
            operand_size = 2;
    if ((code[found->size] & 0xf0) == REX && code[found->size++] >= REX_W)
        operand_size = 8;

    found->opcode = code[found->size++];
    char form = one_byte_map[found->opcode];
    if (found->opcode == TWO_BYTE_OPCODE >> 8) {
        form = two_byte_map[code[found->size]];
        found->opcode = TWO_BYTE_OPCODE | code[found->size++];
    }
    if (form == 'x' || form == 'p')
        return false;

    if (form == 'm' || form == 'B' || form == 'Z' || form == 't')
        take_modrm(code, found);
    found->is_branch = form == 'j' || form == 'J';
    if (found->is_branch)
        found->distance_at = found->size;
    found->size += immediate_size(form, found, operand_size);

    int32_t distance = 0;
    if (form == 'j')
        distance = (code[found->distance_at] ^ 0x80) - 0x80;
    else if (found->distance_at)
        memcpy(&distance, code + found->distance_at, sizeof distance);
    found->target = (uintptr_t)code + found->size + (uintptr_t)(intptr_t)distance;
    return found->size <= MAX_SIZE;
}
