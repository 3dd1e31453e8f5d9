#include "layout/binary.h"

#include "symbols/elf_file.h"

#include <ar.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool binary_refuse(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!*error)
        *error = g_error_new_valist(G_FILE_ERROR, G_FILE_ERROR_INVAL, format, arguments);
    va_end(arguments);
    return false;
}

bool binary_damaged(GError **error, const char *cause) {
    return binary_refuse(error, "its debug information is damaged (%s). Build or copy it again.",
                         cause ? cause : dwarf_errmsg(-1));
}

static bool starts_with(const char *head, const char *magic) {
    return memcmp(head, magic, strlen(magic)) == 0;
}

// libelf takes a file that ends before its section headers for one that has no sections.
static bool check_length(int descriptor, uint64_t length, GError **error) {
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    bool is_whole = gelf_getehdr(elf, &header) && header.e_shoff <= length &&
                    (uint64_t)header.e_shnum * header.e_shentsize <= length - header.e_shoff;
    elf_end(elf);
    return is_whole || binary_refuse(error, "it is cut short or damaged. Build or copy it again.");
}

// libdwfl reads an archive up to the first damaged member, and keeps quiet about the rest.
static bool check_archive(int descriptor, uint64_t length, GError **error) {
    uint64_t at = SARMAG;
    struct ar_hdr header;
    while (at < length && pread(descriptor, &header, sizeof header, (off_t)at) == sizeof header &&
           starts_with(header.ar_fmag, ARFMAG)) {
        uint64_t size = g_ascii_strtoull(header.ar_size, NULL, 10);
        at += sizeof header + size;
        at += at < length ? size % 2 : 0;
    }
    return at == length || binary_refuse(error, "it is cut short or damaged. Build or copy it again.");
}

static bool check_format(int descriptor, GError **error) {
    struct stat status;
    char head[SARMAG] = {0};
    if (fstat(descriptor, &status) != 0 || pread(descriptor, head, sizeof head, 0) < 0)
        return binary_refuse(error, "%s. Name an executable, a library or an object file.",
                             errno == ESPIPE ? "it is a pipe" : g_strerror(errno));
    if (starts_with(head, ELFMAG))
        return check_length(descriptor, (uint64_t)status.st_size, error);
    if (starts_with(head, ARMAG))
        return check_archive(descriptor, (uint64_t)status.st_size, error);
    if (starts_with(head, "BC\xC0\xDE"))
        return binary_refuse(error,
                             "it is not ELF but LLVM bitcode, from -flto. Name the linked program instead.");
    if (starts_with(head, "!<thin>"))
        return binary_refuse(error, "it is a thin archive. Name its objects instead: `ar t` lists them.");
    return binary_refuse(error, "it is not an ELF file. Name a Linux executable, library or object file that "
                                "was built with -g.");
}

// The sections of a name, compressed the old way or not, in a .dwo file or not.
typedef struct {
    unsigned count;
    uint64_t size; // of the last, once libdw has decompressed it
    bool is_grouped;
} sections;

static sections find_sections(Elf *elf, const char *suffix) {
    sections found = {0};
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return found;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        const char *stem = name && *name ? name + 1 + (name[1] == 'z') : "";
        if (g_str_has_prefix(stem, suffix) && header.sh_type != SHT_NOBITS) {
            found.count++;
            found.size = header.sh_size;
            found.is_grouped |= (header.sh_flags & SHF_GROUP) != 0;
        }
    }
    return found;
}

// libdw lets a unit that runs past the end of its section end there, without a word.
static bool has_whole_units(Dwarf *dwarf, uint64_t size) {
    Dwarf_Off end = 0, next;
    while (end < size && dwarf_next_unit(dwarf, end, &next, NULL, NULL, NULL, NULL, NULL, NULL, NULL) == 0 &&
           next > end)
        end = next;
    return end == size;
}

bool binary_check_whole(Dwarf *dwarf, GError **error) {
    Elf *elf = dwarf_getelf(dwarf);
    sections info = find_sections(elf, "debug_info"), types = find_sections(elf, "debug_types");
    if (info.count > 1 || types.count > 1 || info.is_grouped || types.is_grouped)
        return binary_refuse(error,
                             "each of its types is in a section of its own, which only a linker reads. Name "
                             "a linked program without split DWARF, or drop -fdebug-types-section.");
    if (!has_whole_units(dwarf, info.size))
        return binary_damaged(error, "a unit is cut short");
    if (find_sections(elf, "debug_cu_index").count)
        return binary_refuse(
            error, "it is a package of split DWARF. Name the program, with its .dwo files in place.");
    if (find_sections(elf, "debug_sup").count)
        return binary_refuse(error,
                             "its types are in a DWARF 5 supplementary file. Run dwz without --dwarf-5.");
    const char *shared;
    const void *build_id;
    g_autofree char *missing = missing_shared_file(dwarf);
    if (missing && dwelf_dwarf_gnu_debugaltlink(dwarf, &shared, &build_id) > 0)
        return binary_refuse(
            error, "dwz moved its types to %s, which is missing or from another build. Put that file back.",
            shared);
    return true;
}

static void explain_absence(Dwfl_Module *module, GError **error) {
    const char *cause = dwfl_errmsg(-1);
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(module, &bias);
    GElf_Word checksum;
    const char *link = elf ? dwelf_elf_gnu_debuglink(elf, &checksum) : NULL;
    if (!elf || find_sections(elf, "debug_info").count)
        binary_refuse(error,
                      "its debug information cannot be read (%s). Build it again; if it was compressed "
                      "with zstd, use -gz=zlib.",
                      cause);
    else if (link)
        binary_refuse(error,
                      "it has no debug information, and its debug file %s is missing or from another "
                      "build. Put that beside it, install its debug package, or build it with -g.",
                      link);
}

typedef struct {
    binary *file;
    GError *error;
} opening;

static int add_module(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr start, void *context) {
    (void)user, (void)name, (void)start;
    opening *state = context;
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
    if (!dwarf) {
        state->file->without++;
        explain_absence(module, &state->error);
    } else if (binary_check_whole(dwarf, &state->error)) {
        g_ptr_array_add(state->file->dwarfs, dwarf);
    }
    return state->error ? DWARF_CB_ABORT : DWARF_CB_OK;
}

static bool find_dwarfs(binary *file, const char *path, GError **error) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_local_debug_file,
                                             .section_address = dwfl_offline_section_address};
    file->session = dwfl_begin(&callbacks);
    // The search for a debug file starts from the folder in this path, which must therefore be absolute.
    g_autofree char *absolute = realpath(path, NULL);
    if (!absolute || !dwfl_report_offline(file->session, "", absolute, -1))
        return binary_refuse(error,
                             "it cannot be read (%s). If it is an archive, it must hold ELF objects: with "
                             "clang's -flto, name the linked program instead.",
                             dwfl_errmsg(-1));
    dwfl_report_end(file->session, NULL, NULL);
    opening state = {file, NULL};
    dwfl_getmodules(file->session, add_module, &state, 0);
    if (state.error) {
        g_propagate_error(error, state.error);
        return false;
    }
    return file->dwarfs->len > 0 ||
           binary_refuse(error, "it has no debug information. Build it with -g, and do not strip it.");
}

binary *binary_open(const char *path, GError **error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        binary_refuse(error, "%s.", g_strerror(errno));
        return NULL;
    }
    bool is_readable = check_format(descriptor, error);
    close(descriptor);

    binary *file = g_new0(binary, 1);
    file->dwarfs = g_ptr_array_new();
    if (is_readable && find_dwarfs(file, path, error))
        return file;
    binary_close(file);
    return NULL;
}

void binary_close(binary *file) {
    g_ptr_array_unref(file->dwarfs);
    dwfl_end(file->session);
    g_free(file);
}
