// The layouts are those of Microsoft's "PE Format", LLVM's "The PDB File Format", and Apple's
// <mach-o/loader.h> and <mach-o/fat.h>. What lies outside the file reads as zeros.
#include "symbols/foreign_file.h"

#include <fcntl.h>
#include <glib.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { GUID_SIZE = 16, MAX_ENTRIES = 4096 };

static void read_bytes(int file, uint64_t at, void *bytes, size_t size) {
    ssize_t count = pread(file, bytes, size, (off_t)at);
    size_t filled = count > 0 ? (size_t)count : 0;
    memset((char *)bytes + filled, 0, size - filled);
}

static uint32_t word_at(int file, uint64_t at) {
    uint32_t word;
    read_bytes(file, at, &word, sizeof word);
    return GUINT32_FROM_LE(word);
}

static uint16_t half_at(int file, uint64_t at) {
    return (uint16_t)word_at(file, at);
}

static bool has_text(int file, uint64_t at, const char *text) {
    char bytes[32];
    read_bytes(file, at, bytes, sizeof bytes);
    return memcmp(bytes, text, strlen(text)) == 0;
}

static void add_to_identity(foreign_file *found, int file, uint64_t at, size_t size) {
    for (size_t i = 0; i < size; i++)
        g_snprintf(found->identity + strlen(found->identity), 3, "%02x", word_at(file, at + i) & 0xff);
}

// ---- PE --------------------------------------------------------------------------------------------------

enum { SECTION_SIZE = 40, DEBUG_ENTRY_SIZE = 28, COFF_SYMBOL_SIZE = 18, CODEVIEW = 2 };

// "RSDS", the GUID and the age of the PDB, and its path. GNU ld writes one with no path for --build-id.
static void read_codeview(int file, uint64_t at, foreign_file *found) {
    add_to_identity(found, file, at + 4, GUID_SIZE + 4);
    char path[4096] = {0};
    read_bytes(file, at + 4 + GUID_SIZE + 4, path, sizeof path - 1);
    const char *slash = strrchr(g_strdelimit(path, "\\", '/'), '/');
    g_strlcpy(found->pdb_name, slash ? slash + 1 : path, sizeof found->pdb_name);
}

static void read_debug_directory(int file, uint64_t at, uint32_t size, foreign_file *found) {
    for (uint32_t i = 0; i < MIN(size / DEBUG_ENTRY_SIZE, MAX_ENTRIES) && !*found->identity; i++) {
        uint64_t entry = at + (uint64_t)i * DEBUG_ENTRY_SIZE;
        uint32_t loaded_at = word_at(file, entry + 20), record = word_at(file, entry + 24);
        if (word_at(file, entry + 12) == CODEVIEW && loaded_at && has_text(file, record, "RSDS"))
            read_codeview(file, record, found);
    }
}

// A name of more than 8 letters is "/" and a place in the table of strings.
static bool is_dwarf_section(int file, uint64_t section, uint64_t strings) {
    char name[9] = {0};
    read_bytes(file, section, name, sizeof name - 1);
    return *name == '/' && has_text(file, strings + g_ascii_strtoull(name + 1, NULL, 10), ".debug_info");
}

static bool read_pe(int file, foreign_file *found) {
    uint64_t signature = word_at(file, 0x3c), coff = signature + 4, optional = coff + 20;
    if (!has_text(file, 0, "MZ") || word_at(file, signature) != ('P' | 'E' << 8))
        return false;
    uint32_t symbol_count = word_at(file, coff + 12);
    *found = (foreign_file){.format = FOREIGN_PE, .has_symbols = symbol_count > 0};
    uint64_t strings = word_at(file, coff + 8) + (uint64_t)symbol_count * COFF_SYMBOL_SIZE;
    bool is_64_bit = half_at(file, optional) == 0x20b;
    uint64_t debug_entry = optional + (is_64_bit ? 160 : 144), section = optional + half_at(file, coff + 16);
    uint32_t debug_address = word_at(file, debug_entry), debug_size = word_at(file, debug_entry + 4);
    for (unsigned left = half_at(file, coff + 2); left > 0; left--, section += SECTION_SIZE) {
        found->has_dwarf |= is_dwarf_section(file, section, strings);
        uint32_t within = debug_address - word_at(file, section + 12);
        if (within < word_at(file, section + 16))
            read_debug_directory(file, (uint64_t)word_at(file, section + 20) + within, debug_size, found);
    }
    if (!*found->identity) {
        add_to_identity(found, file, coff + 4, 4);      // TimeDateStamp
        add_to_identity(found, file, optional + 56, 4); // SizeOfImage
        add_to_identity(found, file, optional + 64, 4); // CheckSum
    }
    return true;
}

// ---- PDB -------------------------------------------------------------------------------------------------
// The file is blocks that make up streams. Its directory is words: the number of streams, the size of each,
// and then the blocks of each.

enum { INFO_STREAM = 1, DEBUG_STREAM = 3 };

static uint32_t directory_word(int file, uint64_t block_size, uint64_t index) {
    uint64_t list = word_at(file, 52) * block_size, at = index * 4;
    return word_at(file, word_at(file, list + at / block_size * 4) * block_size + at % block_size);
}

static uint64_t start_of_stream(int file, uint64_t block_size, unsigned stream) {
    uint64_t index = 1 + (uint64_t)directory_word(file, block_size, 0);
    for (unsigned i = 0; i < stream; i++) {
        uint32_t size = directory_word(file, block_size, 1 + i);
        index += size == UINT32_MAX ? 0 : (size + block_size - 1) / block_size;
    }
    return directory_word(file, block_size, index) * block_size;
}

// The info stream has an age too, but that rises whenever a tool adds to the file.
static bool read_pdb(int file, foreign_file *found) {
    uint32_t block_size = word_at(file, 32);
    if (!has_text(file, 0, "Microsoft C/C++ MSF 7.00\r\n") || block_size < 512 || block_size > 1 << 16)
        return false;
    *found = (foreign_file){.format = FOREIGN_PDB};
    add_to_identity(found, file, start_of_stream(file, block_size, INFO_STREAM) + 12, GUID_SIZE);
    add_to_identity(found, file, start_of_stream(file, block_size, DEBUG_STREAM) + 8, 4);
    return true;
}

// ---- Mach-O ----------------------------------------------------------------------------------------------

static bool read_mach_o(int file, uint64_t start, foreign_file *found) {
    enum { ARM64 = 0x100000c, SYMBOLS_COMMAND = 2, SEGMENT_COMMAND = 0x19, UUID_COMMAND = 0x1b };
    if (word_at(file, start) != 0xfeedfacf)
        return false;
    *found = (foreign_file){.format = FOREIGN_MACH_O,
                            .processor = word_at(file, start + 4) == ARM64 ? "arm64" : "x86_64"};
    uint64_t command = start + 32;
    for (uint32_t left = MIN(word_at(file, start + 16), MAX_ENTRIES); left > 0; left--) {
        uint32_t kind = word_at(file, command);
        found->has_dwarf |= kind == SEGMENT_COMMAND && has_text(file, command + 8, "__DWARF");
        found->has_symbols |= kind == SYMBOLS_COMMAND && word_at(file, command + 12) > 0;
        if (kind == UUID_COMMAND && !*found->identity)
            add_to_identity(found, file, command + 8, GUID_SIZE);
        command += word_at(file, command + 4);
    }
    return *found->identity != '\0';
}

// Its header is big-endian.
static size_t read_universal(int file, foreign_file found[MAX_SLICES]) {
    size_t count = 0;
    uint32_t listed = has_text(file, 0, "\xca\xfe\xba\xbe") ? GUINT32_SWAP_LE_BE(word_at(file, 4)) : 0;
    for (uint64_t i = 0; i < MIN(listed, MAX_SLICES); i++) {
        uint32_t start = word_at(file, 8 + i * 20 + 8);
        count += read_mach_o(file, GUINT32_SWAP_LE_BE(start), &found[count]);
    }
    return count;
}

// ---- Any of them -----------------------------------------------------------------------------------------

size_t foreign_file_read(const char *path, foreign_file found[MAX_SLICES]) {
    int file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return 0;
    bool is_single = read_pe(file, found) || read_pdb(file, found) || read_mach_o(file, 0, found);
    size_t count = is_single ? 1 : read_universal(file, found);
    close(file);
    return count;
}

bool foreign_file_find(const char *path, const char *identity, foreign_file *found) {
    foreign_file slices[MAX_SLICES];
    for (size_t i = foreign_file_read(path, slices); i-- > 0;)
        if (strcmp(slices[i].identity, identity) == 0) {
            *found = slices[i];
            return true;
        }
    return false;
}
