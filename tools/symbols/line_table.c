// Section 6.2 of DWARF 5 describes the format, which is a program for a small state machine.
#include "symbols/line_table.h"

#include <dwarf.h>

typedef struct {
    span addresses;
    uint32_t first_row, end_row;
} sequence;

struct line_table {
    GArray *rows, *sequences;
};

// Reading past the end gives zeros.
typedef struct {
    const uint8_t *at, *end;
} cursor;

static cursor take_bytes(cursor *from, uint64_t count) {
    cursor part = {from->at, from->at + MIN(count, (uint64_t)(from->end - from->at))};
    from->at = part.end;
    return part;
}

static uint64_t take_number(cursor *from, uint64_t size) {
    cursor bytes = take_bytes(from, size);
    uint64_t value = 0;
    while (bytes.end > bytes.at)
        value = value << 8 | *--bytes.end;
    return value;
}

static uint64_t take_leb128(cursor *from, bool is_signed) {
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;
    for (; byte & 0x80 && shift < 64; shift += 7) {
        byte = take_number(from, 1);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

typedef struct {
    uint64_t instruction_size, line_range, opcode_base;
    uint32_t line_base;    // negative, modulo 2^32
    cursor operand_counts; // of the standard opcodes
    cursor program;
} header;

static bool read_header(cursor section, header *found) {
    uint64_t offset_size = 4, length = take_number(&section, 4);
    if (length == UINT32_MAX)
        length = take_number(&section, offset_size = 8);
    found->program = take_bytes(&section, length);
    uint64_t version = take_number(&found->program, 2);
    take_bytes(&found->program, version >= 5 ? 2 : 0); // the sizes of an address and a segment
    cursor fields = take_bytes(&found->program, take_number(&found->program, offset_size));
    found->instruction_size = take_number(&fields, 1);
    take_bytes(&fields, version >= 4 ? 2 : 1); // operations an instruction; the default of is_stmt
    found->line_base = (uint32_t)(int8_t)take_number(&fields, 1);
    found->line_range = take_number(&fields, 1);
    found->opcode_base = take_number(&fields, 1);
    found->operand_counts = fields;
    return version >= 2 && version <= 5 && found->line_range > 0;
}

// Carries out any but an extended opcode, and says whether that makes a row.
static bool step(header *table, uint64_t opcode, line_row *row) {
    cursor *program = &table->program;
    if (opcode >= table->opcode_base) {
        row->address += (opcode - table->opcode_base) / table->line_range * table->instruction_size;
        row->line += table->line_base + (uint32_t)((opcode - table->opcode_base) % table->line_range);
        return true;
    }
    if (opcode == DW_LNS_advance_pc) {
        row->address += take_leb128(program, false) * table->instruction_size;
    } else if (opcode == DW_LNS_const_add_pc) {
        row->address += (255 - table->opcode_base) / table->line_range * table->instruction_size;
    } else if (opcode == DW_LNS_fixed_advance_pc) {
        row->address += take_number(program, 2);
    } else if (opcode == DW_LNS_advance_line) {
        row->line += (uint32_t)take_leb128(program, true);
    } else if (opcode == DW_LNS_set_file) {
        row->file = (uint32_t)take_leb128(program, false);
    } else {
        cursor counts = table->operand_counts;
        take_bytes(&counts, opcode - 1);
        for (uint64_t left = take_number(&counts, 1); left > 0; left--)
            take_leb128(program, false);
    }
    return opcode == DW_LNS_copy;
}

// Appends the rows of the next sequence, and returns its end; 0 if the program ends first.
static uint64_t read_sequence(header *table, GArray *rows) {
    line_row row = {.file = 1, .line = 1};
    while (table->program.at < table->program.end) {
        uint64_t opcode = take_number(&table->program, 1);
        if (opcode != 0) {
            if (step(table, opcode, &row))
                g_array_append_val(rows, row);
            continue;
        }
        cursor extended = take_bytes(&table->program, take_leb128(&table->program, false));
        opcode = take_number(&extended, 1);
        if (opcode == DW_LNE_end_sequence)
            return row.address;
        if (opcode == DW_LNE_set_address)
            row.address = take_number(&extended, 8);
    }
    return 0;
}

line_table *line_table_new(const Elf_Data *section, uint64_t offset, span code) {
    line_table *table = g_new(line_table, 1);
    table->rows = g_array_new(FALSE, FALSE, sizeof(line_row));
    table->sequences = g_array_new(FALSE, FALSE, sizeof(sequence));
    const uint8_t *bytes = section ? section->d_buf : NULL;
    header found;
    if (!bytes || offset >= section->d_size ||
        !read_header((cursor){bytes + offset, bytes + section->d_size}, &found))
        return table;
    while (found.program.at < found.program.end) {
        sequence next = {.first_row = table->rows->len};
        next.addresses.end = read_sequence(&found, table->rows);
        next.end_row = table->rows->len;
        if (next.end_row > next.first_row)
            next.addresses.start = g_array_index(table->rows, line_row, next.first_row).address;
        if (next.end_row > next.first_row && span_holds(code, next.addresses))
            g_array_append_val(table->sequences, next);
        else
            g_array_set_size(table->rows, next.first_row);
    }
    spans_sort(table->sequences);
    return table;
}

void line_table_free(line_table *table) {
    g_array_unref(table->rows);
    g_array_unref(table->sequences);
    g_free(table);
}

const line_row *line_table_find(const line_table *table, uint64_t address) {
    const sequence *found = spans_find(table->sequences, address);
    if (!found)
        return NULL;
    uint32_t low = found->first_row;
    for (uint32_t high = found->end_row; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(g_array_index(table->rows, line_row, middle).address <= address ? &low : &high) = middle;
    }
    return &g_array_index(table->rows, line_row, low);
}
