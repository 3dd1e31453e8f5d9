#include "analysis/neap_malloc.h"

#include "analysis/calls.h"
#include "symbols/elf_file.h"
#include "symbols/file_index.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool section_has(Elf *elf, const char *section, const char *text) {
    const Elf_Data *data = elf_getdata(elf_find_section(elf, section), NULL);
    return data && data->d_buf && memmem(data->d_buf, data->d_size, text, strlen(text));
}

static bool is_linked_with_it(trace_module executable) {
    g_autofree char *identity =
        g_file_test(executable.path, G_FILE_TEST_IS_REGULAR) ? file_identity(executable.path) : NULL;
    if (g_strcmp0(identity, module_identity(executable)) != 0)
        return false;
    int descriptor = open(executable.path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    bool is_linked =
        section_has(elf, ".dynstr", "libneap-malloc.so") || section_has(elf, ".strtab", "neap_malloc_start_");
    elf_end(elf);
    close(descriptor);
    return is_linked;
}

bool ran_on_neap_malloc(const trace_reader *reader) {
    const trace_info *info = trace_get_info(reader);
    for (const char *const *word = info->command; word[0] && word[1]; word++)
        if (g_str_equal(base_name(word[0]), "neap") && g_str_equal(word[1], "run"))
            return true;
    return info->module_count > 0 && is_linked_with_it(trace_get_module(reader, 0));
}
