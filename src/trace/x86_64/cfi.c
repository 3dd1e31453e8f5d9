// The formats are in the Linux Standard Base ("Exception Frames") and in DWARF 4, section 6.4. Only the CFA,
// rbp and the return address are followed. Anything else that a frame depends on makes its rule unknown.
#include "cfi.h"

#if NEAP_HAS_OWN_UNWINDER
#include "dwarf_codes.h"
#include <stddef.h>
#include <string.h>

enum {
    DWARF_RBP = 6,
    DWARF_RSP = 7,
    DWARF_RETURN_ADDRESS = 16,
    STORED_CFA = -1,
    OTHER_CFA = -2,
    MAX_REMEMBERED = 4
};

typedef const uint8_t *cfi_cursor;

static uint64_t take_fixed(cfi_cursor *at, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t) * (*at)++ << 8 * i;
    return value;
}

static uint64_t take_unsigned(cfi_cursor *at) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7f) << shift % 64;
        if (byte < 0x80)
            return value;
    }
}

static int64_t take_signed(cfi_cursor *at) {
    cfi_cursor start = *at;
    uint64_t value = take_unsigned(at);
    ptrdiff_t bits = 7 * (*at - start);
    return (int64_t)(bits < 64 && (*at)[-1] & 0x40 ? value | UINT64_MAX << bits : value);
}

// A pointer's bare value, without the base that its encoding adds.
static uint64_t take_encoded(cfi_cursor *at, uint8_t encoding) {
    switch (encoding & 7) {
    case DW_EH_PE_uleb128:
        return take_unsigned(at);
    case DW_EH_PE_udata2:
        return take_fixed(at, 2);
    case DW_EH_PE_udata4:
        return take_fixed(at, 4);
    default:
        return take_fixed(at, 8);
    }
}

// ---- Running the instructions ----------------------------------------------------------------------------

typedef struct {
    int64_t cfa_register, cfa_offset;
    int64_t rbp_offset; // from the CFA; 0 if not saved there
    bool is_outermost;
} cfi_row;

typedef struct {
    uint64_t code_scale;
    int64_t data_scale;
    uint64_t location; // from the function's start
    cfi_row row, initial, remembered[MAX_REMEMBERED];
    unsigned remembered_count;
} cfi_machine;

static void save_register(cfi_machine *state, uint64_t number, int64_t offset) {
    if (number == DWARF_RBP)
        state->row.rbp_offset = offset * state->data_scale;
    if (number == DWARF_RETURN_ADDRESS)
        state->row.is_outermost = offset * state->data_scale != -WORD_BYTES;
}

static void restore_register(cfi_machine *state, uint64_t number) {
    if (number == DWARF_RBP)
        state->row.rbp_offset = state->initial.rbp_offset;
    if (number == DWARF_RETURN_ADDRESS)
        state->row.is_outermost = state->initial.is_outermost;
}

static void skip_block(cfi_cursor *at) {
    uint64_t size = take_unsigned(at);
    *at += size;
}

static void define_cfa_by_expression(cfi_row *row, cfi_cursor *at) {
    cfi_cursor expression = *at;
    skip_block(at);
    row->cfa_register = OTHER_CFA;
    if (take_unsigned(&expression) < 3 || *expression++ != DW_OP_breg0 + DWARF_RBP)
        return;
    row->cfa_offset = -take_signed(&expression);
    if (expression + 1 == *at && *expression == DW_OP_deref)
        row->cfa_register = STORED_CFA;
}

static bool run_cfa_instruction(cfi_machine *state, uint8_t code, cfi_cursor *at) {
    cfi_row *row = &state->row;
    if (code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_sf || code == DW_CFA_def_cfa_register)
        row->cfa_register = (int64_t)take_unsigned(at);
    if (code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_offset)
        row->cfa_offset = (int64_t)take_unsigned(at);
    else if (code == DW_CFA_def_cfa_sf || code == DW_CFA_def_cfa_offset_sf)
        row->cfa_offset = take_signed(at) * state->data_scale;
    else if (code == DW_CFA_def_cfa_expression)
        define_cfa_by_expression(row, at);
    else
        return code == DW_CFA_def_cfa_register;
    return true;
}

// Those whose first operand is a register.
static bool run_register_instruction(cfi_machine *state, uint8_t code, cfi_cursor *at) {
    uint64_t number = take_unsigned(at);
    switch (code) {
    case DW_CFA_offset_extended:
        save_register(state, number, (int64_t)take_unsigned(at));
        return true;
    case DW_CFA_offset_extended_sf:
        save_register(state, number, take_signed(at));
        return true;
    case DW_CFA_restore_extended:
        restore_register(state, number);
        return true;
    case DW_CFA_register:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        take_unsigned(at);
        break;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        skip_block(at);
        break;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        break;
    default:
        return false;
    }
    save_register(state, number, 0);
    return true;
}

static inline __attribute__((__always_inline__)) bool run_instruction(cfi_machine *state, cfi_cursor *at) {
    uint8_t code = *(*at)++;
    uint8_t operand = code & 0x3f;
    switch (code & 0xc0 ? code & 0xc0 : code) {
    case DW_CFA_nop:
        return true;
    case DW_CFA_advance_loc:
        state->location += operand * state->code_scale;
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        state->location += take_fixed(at, (size_t)1 << (code - DW_CFA_advance_loc1)) * state->code_scale;
        return true;
    case DW_CFA_offset:
        save_register(state, operand, (int64_t)take_unsigned(at));
        return true;
    case DW_CFA_restore:
        restore_register(state, operand);
        return true;
    case DW_CFA_remember_state:
        if (state->remembered_count == MAX_REMEMBERED)
            return false;
        state->remembered[state->remembered_count++] = state->row;
        return true;
    case DW_CFA_restore_state:
        if (state->remembered_count == 0)
            return false;
        state->row = state->remembered[--state->remembered_count];
        return true;
    case DW_CFA_GNU_args_size:
        take_unsigned(at);
        return true;
    default:
        return run_cfa_instruction(state, code, at) || run_register_instruction(state, code, at);
    }
}

// Leaves the row that holds at `location`.
static bool run_until(cfi_machine *state, cfi_cursor at, cfi_cursor end, uint64_t location) {
    while (at < end && state->location <= location)
        if (!run_instruction(state, &at))
            return false;
    return true;
}

// ---- Finding them ----------------------------------------------------------------------------------------

// Moves past an entry's length, and returns its end.
static cfi_cursor begin_entry(cfi_cursor *at) {
    uint64_t length = take_fixed(at, 4);
    return *at + length;
}

// Runs a common information entry, and gives the encoding of its functions' addresses.
static bool run_cie(cfi_machine *state, cfi_cursor at, uint8_t *encoding) {
    cfi_cursor end = begin_entry(&at);
    const char *augmentation = (const char *)at + 5; // past the id and the version
    if (*augmentation != 'z')
        return false;
    at += 5 + strlen(augmentation) + 1;
    state->code_scale = take_unsigned(&at);
    state->data_scale = take_signed(&at);
    if (take_unsigned(&at) != DWARF_RETURN_ADDRESS)
        return false;

    cfi_cursor data = at;
    skip_block(&at);
    take_unsigned(&data);
    *encoding = DW_EH_PE_absptr;
    for (const char *letter = augmentation + 1; *letter; letter++) {
        if (*letter != 'L' && *letter != 'P' && *letter != 'R') // such as S, for a signal's frame
            return false;
        uint8_t value = *data++;
        if (*letter == 'P')
            take_encoded(&data, value);
        if (*letter == 'R')
            *encoding = value;
    }
    bool ok = run_until(state, at, end, 0);
    state->initial = state->row;
    return ok;
}

// Runs a frame description entry up to `location` in its function.
static bool run_fde(cfi_machine *state, cfi_cursor at, uint64_t location) {
    cfi_cursor end = begin_entry(&at);
    cfi_cursor id = at;
    uint8_t encoding;
    if (!run_cie(state, id - take_fixed(&at, 4), &encoding))
        return false;
    take_encoded(&at, encoding); // the function's start
    if (location >= take_encoded(&at, encoding))
        return false;
    skip_block(&at);
    return run_until(state, at, end, location);
}

// .eh_frame_hdr, in the one form that linkers write. Its offsets count from its start.
typedef struct {
    uint8_t version, frame_encoding, count_encoding, table_encoding;
    int32_t eh_frame;
    uint32_t count;
    struct {
        int32_t function, fde;
    } table[];
} fde_index;

static bool find_row(cfi_machine *state, uintptr_t address) {
    const fde_index *index = neap_os_unwind_index(address);
    if (!index || index->version != 1 || (index->frame_encoding & 7) != DW_EH_PE_udata4 ||
        index->count_encoding != DW_EH_PE_udata4 ||
        index->table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return false;

    intptr_t wanted = (intptr_t)(address - (uintptr_t)index);
    uint32_t low = 0;
    for (uint32_t high = index->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (index->table[middle].function <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && run_fde(state, (cfi_cursor)index + index->table[low - 1].fde,
                              (uint64_t)(wanted - index->table[low - 1].function));
}

static cfa_base base_of(int64_t cfa_register) {
    switch (cfa_register) {
    case DWARF_RSP:
        return CFA_FROM_RSP;
    case DWARF_RBP:
        return CFA_FROM_RBP;
    case STORED_CFA:
        return CFA_BELOW_RBP;
    default:
        return CFA_UNKNOWN;
    }
}

frame_rule neap_find_frame_rule(uintptr_t return_address) {
    cfi_machine state = {0};
    if (!find_row(&state, return_address - 1))
        return (frame_rule){CFA_UNKNOWN, 0, 0};
    if (state.row.is_outermost)
        return LAST_FRAME;
    frame_rule rule = {.base = base_of(state.row.cfa_register) & 3U,
                       .rbp_depth = (uint8_t)(-state.row.rbp_offset / WORD_BYTES),
                       .offset = (uint32_t)(state.row.cfa_offset / WORD_BYTES) & 0x3fffffU};
    if (rule.base == CFA_UNKNOWN || rule.offset * WORD_BYTES != state.row.cfa_offset ||
        rule.rbp_depth * WORD_BYTES != -state.row.rbp_offset)
        return (frame_rule){CFA_UNKNOWN, 0, 0};
    return rule;
}
#endif
