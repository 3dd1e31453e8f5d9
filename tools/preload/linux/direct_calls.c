#include "direct_calls.h"

#include "patch.h"
#include "send.h"
#include "system.h"
#include "text.h"

#include <sys/stat.h>

enum { STUB_AREA_BYTES = 256 * STUB_SIZE };

// ---- Patching --------------------------------------------------------------------------------------------

// Below the module, where it is not in the way of the heap that grows from an executable's end.
static uint8_t *map_near(const module *loaded) {
    for (uintptr_t distance = STUB_AREA_BYTES; distance < STUB_REACH && distance < loaded->start;
         distance += round_up(distance / 16, STUB_AREA_BYTES)) {
        uint8_t *area = map_anonymous(loaded->start - distance, STUB_AREA_BYTES, PROT_READ | PROT_EXEC);
        if (area)
            return area;
    }
    return NULL;
}

static bool protect_stubs(const stub_area *stubs, int more) {
    return SYSTEM_CALL(mprotect, (long)stubs->start, STUB_AREA_BYTES, PROT_READ | PROT_EXEC | more) == 0;
}

bool patch_function(const module *loaded, stub_area *stubs, uintptr_t function, size_t size,
                    const hook *watched) {
    stubs->start = stubs->start ? stubs->start : map_near(loaded);
    if (!stubs->start || stubs->used == STUB_AREA_BYTES || !protect_stubs(stubs, PROT_WRITE))
        return false;
    route *path = route_to(function, watched, watched->handle);
    patch plan;
    bool is_done =
        path &&
        plan_patch((const uint8_t *)function, size, entry_of(path), stubs->start + stubs->used, &plan) &&
        module_write(loaded, function, plan.jump, plan.jump_size);
    if (is_done) {
        __builtin___clear_cache((char *)stubs->start + stubs->used,
                                (char *)stubs->start + stubs->used + STUB_SIZE);
        __builtin___clear_cache((char *)function, (char *)function + plan.jump_size);
        path->target = plan.original;
        stubs->used += STUB_SIZE;
    }
    protect_stubs(stubs, 0);
    return is_done;
}

void free_stubs(const stub_area *stubs) {
    if (stubs->start)
        SYSTEM_CALL(munmap, (long)stubs->start, STUB_AREA_BYTES);
}

// ---- Finding what to patch -------------------------------------------------------------------------------

typedef struct {
    bool imports_allocator; // it uses a heap function of another module
    bool binds_own;         // it calls one that it defines through the loader
} heap_use;

static const hook *heap_hook_named(const char *name) {
    const hook *watched = hook_named(name);
    return watched && is_heap_hook(watched) ? watched : NULL;
}

static void note_heap_use(const module *loaded, const Elf64_Rela *relocation, const Elf64_Sym *symbol,
                          const char *name, void *context) {
    (void)loaded, (void)relocation;
    heap_use *use = context;
    const hook *watched = heap_hook_named(name);
    use->imports_allocator |= watched && watched->size && symbol->st_shndx == SHN_UNDEF;
    use->binds_own |= watched && symbol->st_shndx != SHN_UNDEF;
}

static heap_use heap_use_of(const module *loaded) {
    heap_use use = {0};
    each_relocation(loaded, note_heap_use, &use);
    return use;
}

static const hook *heap_hook_of(symbol_table table, const Elf64_Sym *symbol) {
    bool is_defined = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
    return is_defined ? heap_hook_named(table.names + symbol->st_name) : NULL;
}

static bool defines_allocator(symbol_table table) {
    for (const Elf64_Sym *each = table.begin; each < table.end; each++) {
        const hook *watched = heap_hook_of(table, each);
        if (watched && watched->size)
            return true;
    }
    return false;
}

// It calls its malloc both through the loader and directly.
static bool is_sanitizer(symbol_table table) {
    for (const Elf64_Sym *each = table.begin; each < table.end; each++)
        if (after_prefix(table.names + each->st_name, SANITIZER_PREFIX) && heap_hook_of(table, each))
            return true;
    return false;
}

// Several names may share a function. A free that does nothing hides nothing.
static void patch_table(const module *loaded, stub_area *stubs, symbol_table table, bool only_local) {
    for (const Elf64_Sym *each = table.begin; each < table.end; each++) {
        const hook *watched =
            only_local && ELF64_ST_BIND(each->st_info) != STB_LOCAL ? NULL : heap_hook_of(table, each);
        uintptr_t function = loaded->map->l_addr + each->st_value;
        if (!watched || function < loaded->start || function + each->st_size > loaded->end ||
            find_route(function, NULL))
            continue;
        if (!patch_function(loaded, stubs, function, each->st_size, watched) &&
            !is_empty_function((const uint8_t *)function))
            SEND_BLIND_SPOT(BLIND_TO_ALLOCATOR, table.names + each->st_name, " in ", module_name(loaded->map),
                            ", whose code could not be patched");
    }
}

// ---- The file's full table of symbols, which is not loaded -----------------------------------------------

typedef struct {
    const char *bytes;
    size_t size;
} mapped_file;

static mapped_file map_file(const char *path) {
    mapped_file file = {0};
    struct stat status = {0};
    long descriptor = SYSTEM_CALL(openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return file;
    SYSTEM_CALL(fstat, descriptor, (long)&status);
    file.bytes = as_pointer(SYSTEM_CALL(mmap, 0, status.st_size, PROT_READ, MAP_PRIVATE, descriptor));
    file.size = file.bytes ? (size_t)status.st_size : 0;
    SYSTEM_CALL(close, descriptor);
    return file;
}

static bool holds(mapped_file file, uint64_t offset, uint64_t size) {
    return offset <= file.size && size <= file.size - offset;
}

// Empty if the file is stripped, damaged, or not the one that was loaded.
static symbol_table full_symbols(const module *loaded, mapped_file file) {
    const Elf64_Ehdr *header = loaded->header;
    if (!holds(file, 0, sizeof *header) || memcmp(file.bytes, header, sizeof *header) != 0 ||
        !holds(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
        return (symbol_table){0};
    const Elf64_Shdr *sections = (const void *)(file.bytes + header->e_shoff);
    for (const Elf64_Shdr *each = sections; each < sections + header->e_shnum; each++) {
        if (each->sh_type != SHT_SYMTAB || each->sh_link >= header->e_shnum)
            continue;
        const Elf64_Shdr *names = &sections[each->sh_link];
        if (!holds(file, each->sh_offset, each->sh_size) || !holds(file, names->sh_offset, names->sh_size) ||
            !names->sh_size || file.bytes[names->sh_offset + names->sh_size - 1])
            break;
        const Elf64_Sym *begin = (const void *)(file.bytes + each->sh_offset), *end = begin;
        while (end < begin + each->sh_size / sizeof *end && end->st_name < names->sh_size)
            end++;
        return (symbol_table){begin, end, file.bytes + names->sh_offset};
    }
    return (symbol_table){0};
}

// ---- What may still hide ---------------------------------------------------------------------------------

// Some linkers put the constants in one segment with the code, as GNU's does on AArch64.
static uint32_t flags_of_constants(const module *loaded) {
    for (const Elf64_Phdr *each = loaded->segments; each < loaded->segments_end; each++)
        if (each->p_type == PT_LOAD && each->p_flags == PF_R)
            return PF_R;
    return PF_R | PF_X;
}

// Without symbols, an allocator is known only by how it starts its error messages.
static const char *allocator_in_constants(const module *loaded) {
    for (const Elf64_Phdr *each = loaded->segments; each < loaded->segments_end; each++) {
        if (each->p_type != PT_LOAD || each->p_flags != flags_of_constants(loaded))
            continue;
        const char *start = (const char *)loaded->map->l_addr + each->p_vaddr;
        for (size_t at = 0; at + 16 < each->p_filesz; at++) {
            if (start[at] == '<' && after_prefix(start + at, "<jemalloc>: "))
                return "jemalloc";
            if (start[at] == 'm' && after_prefix(start + at, "mimalloc: error"))
                return "mimalloc";
        }
    }
    return NULL;
}

static void report_what_may_hide(const module *executable, symbol_table exported, symbol_table full) {
    const char *name = module_name(executable->map), *allocator;
    if (defines_allocator(exported) || defines_allocator(full)) {
        if (!heap_use_of(executable).imports_allocator)
            SEND_BLIND_SPOT(
                BLIND_IF_INLINED, name,
                " has its own and was never seen to call it, so the compiler may have inlined it");
    } else if (!full.begin && (allocator = allocator_in_constants(executable))) {
        SEND_BLIND_SPOT(BLIND_TO_ALLOCATOR, allocator, " in ", name, ", which is stripped of its symbols");
    }
}

static bool is_glibc(const module *loaded) {
    const char *name = module_name(loaded->map);
    return !is_executable(loaded->map) && (after_prefix(name, "libc.so") || after_prefix(name, "ld-linux"));
}

void patch_directly_called(const module *loaded, stub_area *stubs) {
    if (is_glibc(loaded))
        return;
    bool is_main = is_executable(loaded->map);
    symbol_table exported = dynamic_symbols(loaded);
    if (is_main ||
        (defines_allocator(exported) && (!heap_use_of(loaded).binds_own || is_sanitizer(exported))))
        patch_table(loaded, stubs, exported, false);

    mapped_file file = map_file(is_main ? "/proc/self/exe" : loaded->map->l_name);
    symbol_table full = full_symbols(loaded, file);
    patch_table(loaded, stubs, full, !is_main);
    if (is_main)
        report_what_may_hide(loaded, exported, full);
    if (file.bytes)
        SYSTEM_CALL(munmap, (long)file.bytes, (long)file.size);
}
