#include "module.h"

#include "system.h"
#include "text.h"

enum { MAX_HEADER_DISTANCE = 1 << 30 };

const char *executable_name;

uintptr_t dynamic_value(const struct link_map *map, int64_t tag) {
    for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

// The loader adds the bias to these in place, unless the section is read-only.
static const void *dynamic_address(const struct link_map *map, int64_t tag) {
    uintptr_t address = dynamic_value(map, tag);
    return (const void *)(address && address < map->l_addr ? address + map->l_addr : address);
}

static bool open_at(const struct link_map *map, uintptr_t address, module *opened) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)address;
    if (!address || !neap_os_is_readable(address) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        !neap_os_is_readable(address + header->e_phoff + (header->e_phnum - 1) * sizeof(Elf64_Phdr)))
        return false;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(address + header->e_phoff);
    *opened = (module){map, header, segments, segments + header->e_phnum, .start = address};
    bool is_this_module = false;
    for (const Elf64_Phdr *each = segments; each < opened->segments_end; each++) {
        uintptr_t start = map->l_addr + each->p_vaddr;
        is_this_module |= each->p_type == PT_DYNAMIC && start == (uintptr_t)map->l_ld;
        if (each->p_type == PT_LOAD)
            opened->end = start + each->p_memsz;
    }
    opened->is_relocated = find_module((uintptr_t)map->l_ld).handle != NULL;
    return is_this_module;
}

// The header is at the bias, unless the module was linked for an address. Its symbols are seldom far above.
bool module_open(const struct link_map *map, module *opened) {
    if (open_at(map, map->l_addr, opened))
        return true;
    uintptr_t symbols = round_down((uintptr_t)dynamic_address(map, DT_SYMTAB), PAGE_BYTES);
    for (uintptr_t below = 0; below < symbols && below < MAX_HEADER_DISTANCE; below += PAGE_BYTES)
        if (open_at(map, symbols - below, opened))
            return true;
    return false;
}

const char *module_name(const struct link_map *map) {
    const char *name = is_executable(map) ? executable_name : map->l_name;
    for (const char *at = name; *at; at++)
        name = *at == '/' ? at + 1 : name;
    return name;
}

// ---- Symbols and relocations -----------------------------------------------------------------------------

// Only a hash table knows it. In GNU's, the last symbol ends the chain that starts last.
static uint32_t count_symbols(const struct link_map *map) {
    const uint32_t *table = dynamic_address(map, DT_HASH);
    if (table)
        return table[1];
    table = dynamic_address(map, DT_GNU_HASH);
    if (!table)
        return 0;
    uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2], last = 0;
    const uint32_t *buckets = table + 4 + (size_t)2 * filter_words, *chains = buckets + bucket_count;
    for (uint32_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < first_hashed)
        return first_hashed;
    while (!(chains[last - first_hashed] & 1))
        last++;
    return last + 1;
}

symbol_table dynamic_symbols(const module *loaded) {
    const Elf64_Sym *symbols = dynamic_address(loaded->map, DT_SYMTAB);
    return (symbol_table){symbols, symbols + count_symbols(loaded->map),
                          dynamic_address(loaded->map, DT_STRTAB)};
}

void each_relocation(const module *loaded, relocation_visitor *visit, void *context) {
    const struct link_map *map = loaded->map;
    const Elf64_Sym *symbols = dynamic_address(map, DT_SYMTAB);
    const char *names = dynamic_address(map, DT_STRTAB);
    const struct {
        const Elf64_Rela *entries;
        size_t first, bytes;
    } tables[] = {
        {dynamic_address(map, DT_RELA), dynamic_value(map, DT_RELACOUNT), dynamic_value(map, DT_RELASZ)},
        {dynamic_address(map, DT_JMPREL), 0, dynamic_value(map, DT_PLTRELSZ)},
    };
    for (size_t t = 0; t < COUNT_OF(tables); t++)
        for (size_t i = tables[t].first; tables[t].entries && i < tables[t].bytes / sizeof(Elf64_Rela); i++) {
            const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(tables[t].entries[i].r_info)];
            if (symbol != symbols)
                visit(loaded, &tables[t].entries[i], symbol, names + symbol->st_name, context);
        }
}

// ---- Writing ---------------------------------------------------------------------------------------------

// As the loader has set it. It rounds both ends of what it protects after relocation down to a page.
static int protection_at(const module *loaded, uintptr_t address) {
    int protection = PROT_NONE;
    for (const Elf64_Phdr *each = loaded->segments; each < loaded->segments_end; each++) {
        uintptr_t start = loaded->map->l_addr + each->p_vaddr, end = start + each->p_memsz;
        if (address < round_down(start, PAGE_BYTES))
            continue;
        if (each->p_type == PT_GNU_RELRO && loaded->is_relocated && address < round_down(end, PAGE_BYTES))
            return PROT_READ;
        if (each->p_type == PT_LOAD && address < end)
            protection =
                PROT_READ | (each->p_flags & PF_W ? PROT_WRITE : 0) | (each->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

// Code stays executable meanwhile: a system that forbids this says so before anything is lost.
bool module_write(const module *loaded, uintptr_t address, const void *bytes, size_t size) {
    int protection = protection_at(loaded, address);
    long start = (long)round_down(address, PAGE_BYTES), length = (long)(address + size) - start;
    bool is_protected = !(protection & PROT_WRITE);
    if (is_protected && SYSTEM_CALL(mprotect, start, length, protection | PROT_WRITE) != 0)
        return false;
    memcpy((void *)address, bytes, size);
    if (is_protected)
        SYSTEM_CALL(mprotect, start, length, protection);
    return true;
}

// ---- Describing ------------------------------------------------------------------------------------------

static void copy_build_id(module_message *description, uintptr_t at, const Elf64_Phdr *notes) {
    uintptr_t align = notes->p_align == 8 ? 8 : 4;
    for (uintptr_t end = at + notes->p_memsz; at + sizeof(Elf64_Nhdr) <= end;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)at;
        uintptr_t content = round_up(at + sizeof *note + note->n_namesz, align);
        at = round_up(content + note->n_descsz, align);
        if (at <= end && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0 && note->n_descsz <= sizeof description->build_id) {
            description->build_id_size = (uint8_t)note->n_descsz;
            memcpy(description->build_id, (const void *)content, note->n_descsz);
        }
    }
}

// The loader keeps a relative path as it was given, and the program may have changed directory since.
static void ask_for_path(module_message *description, uintptr_t start, const Elf64_Phdr *segment) {
    char link[64] = "/proc/self/map_files/";
    append_hexadecimal(link, sizeof link, round_down(start, PAGE_BYTES));
    append_text(link, sizeof link, "-");
    append_hexadecimal(link, sizeof link, round_up(start + segment->p_filesz, PAGE_BYTES));
    long size =
        SYSTEM_CALL(readlinkat, AT_FDCWD, (long)link, (long)description->path, sizeof description->path - 1);
    if (size > 0)
        description->path[size] = '\0';
}

void describe_module(const void *handle, module_message *description) {
    const struct link_map *map = handle;
    append_text(description->path, sizeof description->path,
                is_executable(map) ? executable_name : map->l_name);
    module loaded;
    if (!module_open(map, &loaded))
        return;
    description->bias = map->l_addr;
    description->start = loaded.start;
    description->end = loaded.end;
    description->is_recorder = is_own(loaded.start);
    for (const Elf64_Phdr *each = loaded.segments; each < loaded.segments_end; each++)
        if (each->p_type == PT_NOTE)
            copy_build_id(description, map->l_addr + each->p_vaddr, each);
        else if (each->p_type == PT_LOAD && *map->l_name != '/')
            ask_for_path(description, map->l_addr + each->p_vaddr, each);
}
