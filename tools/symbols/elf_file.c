#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <string.h>

Elf_Scn *elf_find_section(Elf *elf, const char *name) {
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *own = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (own && *own && strcmp(own + 1 + (own[1] == 'z'), name + 1) == 0 && header.sh_type != SHT_NOBITS)
            return section;
    }
    return NULL;
}

span elf_code_span(Elf *elf) {
    span code = {UINT64_MAX, 0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR && header.sh_addr)
            code = (span){MIN(code.start, header.sh_addr), MAX(code.end, header.sh_addr + header.sh_size)};
    }
    return code;
}

static char *hexadecimal(const uint8_t *bytes, ssize_t count) {
    GString *text = g_string_new(NULL);
    for (ssize_t i = 0; i < count; i++)
        g_string_append_printf(text, "%02x", bytes[i]);
    return g_string_free(text, FALSE);
}

char *elf_build_id(Elf *elf) {
    const void *bytes = NULL;
    ssize_t count = dwelf_elf_gnu_build_id(elf, &bytes);
    return hexadecimal(bytes, count);
}

char *missing_shared_file(Dwarf *dwarf) {
    const char *name;
    const void *bytes = NULL;
    ssize_t count = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &bytes);
    if (count <= 0)
        return NULL;
    g_autofree char *wanted = hexadecimal(bytes, count);
    g_autofree char *found = elf_build_id(dwarf_getelf(dwarf_getalt(dwarf)));
    return strcmp(wanted, found) == 0 ? NULL : g_steal_pointer(&wanted);
}

int find_local_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                          const char *path, const char *link, GElf_Word checksum, char **found) {
    const unsigned char *build_id;
    GElf_Addr address;
    if (!link && dwfl_module_build_id(module, &build_id, &address) <= 0)
        return -1; // libdwfl would take any PATH.debug
    // With this set, libdwfl would ask a server, and wait for minutes without a word.
    g_autofree char *servers = g_strdup(g_getenv("DEBUGINFOD_URLS"));
    g_unsetenv("DEBUGINFOD_URLS");
    int descriptor = dwfl_standard_find_debuginfo(module, user, name, base, path, link, checksum, found);
    if (servers)
        g_setenv("DEBUGINFOD_URLS", servers, TRUE);
    return descriptor;
}
