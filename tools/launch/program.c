#include "program.h"

#include "common/command.h"
#include "common/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __x86_64__
#define OWN_KIND "64-bit x86"
#elif defined(__aarch64__)
#define OWN_KIND "64-bit Arm"
#else
#define OWN_KIND "native"
#endif

extern const ElfW(Ehdr) __ehdr_start; // this command's own, which the linker provides

static const char *elf_obstacle(Elf *elf) {
    GElf_Ehdr header;
    size_t count;
    if (!gelf_getehdr(elf, &header) || elf_getphdrnum(elf, &count) != 0)
        return NULL; // a script, most likely
    if (header.e_machine != __ehdr_start.e_machine || gelf_getclass(elf) != __ehdr_start.e_ident[EI_CLASS])
        return "it is not a " OWN_KIND " program, as neap's library is";
    GElf_Phdr segment;
    for (size_t i = 0; i < count; i++)
        if (gelf_getphdr(elf, (int)i, &segment) && segment.p_type == PT_INTERP)
            return NULL;
    return "it is statically linked, so no library can be preloaded into it.\n"
           "      Link it dynamically. If it only launches the game, put `env` before it";
}

// Why the loader would not preload a library into the file; NULL if it would.
static const char *obstacle(const char *path, const struct stat *file) {
    if (file->st_mode & (S_ISUID | S_ISGID))
        return "it is set-uid or set-gid, and the loader preloads nothing into such a program.\n"
               "      Use a copy without those bits";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    const char *reason = elf_obstacle(elf);
    elf_end(elf);
    close(descriptor);
    return reason;
}

static const char *advice_on_absence(const char *name) {
    if (g_regex_match_simple("^\\w+=", name, G_REGEX_RAW, 0))
        return ". To set a variable, put it before `neap`";
    return strchr(name, ' ') ? ". If that is a program and its arguments, leave out the quotes" : "";
}

int program_check(const char *name, const char *purpose) {
    g_autofree char *shown = printable(name);
    g_autofree char *path = g_find_program_in_path(name);
    struct stat file;
    if (!path || stat(path, &file) != 0) {
        if (access(name, F_OK) != 0) {
            complain("cannot run %s: there is no such program%s", shown, advice_on_absence(name));
            return EXIT_NOT_FOUND;
        }
        if (!strchr(name, '/')) {
            complain("cannot run %s: it is not on the PATH. For the one here, type ./%s", shown, shown);
            return EXIT_NOT_FOUND;
        }
        complain("cannot run %s: it is not an executable file", shown);
        return EXIT_CANNOT_RUN;
    }

    const char *reason = obstacle(path, &file);
    if (!reason)
        return EXIT_SUCCESS;
    complain("cannot %s %s: %s.", purpose, shown, reason);
    return EXIT_UNUSABLE;
}

int program_failed(const char *name, int error) {
    g_autofree char *shown = printable(name);
    complain("cannot run %s: %s", shown,
             error == ENOENT ? "its interpreter is missing, or its lines end as on Windows"
                             : g_strerror(error));
    return EXIT_CANNOT_RUN;
}
