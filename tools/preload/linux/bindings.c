#include "bindings.h"

#include "routes.h"
#include "send.h"
#include "system.h"

#include <dlfcn.h>

static void report_failure(const module *loaded) {
    SEND_BLIND_SPOT(BLIND_TO_MODULE, module_name(loaded->map), ", whose tables could not be written to");
}

static bool was_patched(uintptr_t function) {
    const route *path = find_route(function, NULL);
    return path && is_patched(path);
}

// ---- Symbols ---------------------------------------------------------------------------------------------

// The symbol of an indirect function is that of another, which the loader calls to pick the real one.
static bool wrap_pick(hooked_call *call) {
    forward(call, &(uintptr_t){0});
    if (!was_patched(call->result))
        call->result = wrap(call->result, call->route->hook);
    return true;
}

static void wrap_symbol(const module *loaded, const Elf64_Sym *symbol, const char *name,
                        const hook *watched) {
    uintptr_t function = loaded->map->l_addr + symbol->st_value;
    bool is_indirect = ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
    if (was_patched(function) || route_at(function))
        return;
    route *path = route_to(function, watched, is_indirect ? wrap_pick : watched->handle);
    if (!path)
        return;
    path->symbol = path->symbol ? path->symbol : name;
    Elf64_Addr value = entry_of(path) - loaded->map->l_addr;
    if (!module_write(loaded, (uintptr_t)&symbol->st_value, &value, sizeof value))
        report_failure(loaded);
    if (is_indirect && loaded->is_relocated) // so that what it has picked has a route
        call_resolver(entry_of(path));
}

void wrap_symbols(const module *loaded) {
    symbol_table table = dynamic_symbols(loaded);
    for (const Elf64_Sym *each = table.begin; each < table.end; each++) {
        unsigned type = ELF64_ST_TYPE(each->st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || each->st_shndx == SHN_UNDEF)
            continue;
        const hook *watched = hook_named(table.names + each->st_name);
        if (watched)
            wrap_symbol(loaded, each, table.names + each->st_name, watched);
    }
}

size_t size_of_function(const module *loaded, uintptr_t function) {
    symbol_table table = dynamic_symbols(loaded);
    for (const Elf64_Sym *each = table.begin; each < table.end; each++)
        if (loaded->map->l_addr + each->st_value == function)
            return each->st_size;
    return 0;
}

// ---- Addresses that are bound already --------------------------------------------------------------------

static void rewrite_word(const module *loaded, uintptr_t address, call_handler *handle) {
    uintptr_t function;
    __builtin_memcpy(&function, (const void *)address, sizeof function);
    const route *path = function ? find_route(function, handle) : NULL;
    if (path && !is_patched(path) &&
        !module_write(loaded, address, &(uintptr_t){entry_of(path)}, sizeof function))
        report_failure(loaded);
}

static void rewrite_words(const module *loaded, uintptr_t start, size_t size) {
    for (uintptr_t at = round_up(start, sizeof at); at + sizeof at <= start + size; at += sizeof at)
        rewrite_word(loaded, at, NULL);
}

// An executable's copy of a library's variable may hold a function's address too.
static void rewrite_relocation(const module *loaded, const Elf64_Rela *relocation, const Elf64_Sym *symbol,
                               const char *name, void *context) {
    (void)context;
    uintptr_t address = loaded->map->l_addr + relocation->r_offset;
    if (is_copy_relocation(ELF64_R_TYPE(relocation->r_info)))
        rewrite_words(loaded, address, symbol->st_size);
    const hook *watched = is_address_relocation(ELF64_R_TYPE(relocation->r_info)) ? hook_named(name) : NULL;
    if (watched)
        rewrite_word(loaded, address, watched->handle);
}

void rewrite_bound_addresses(const module *loaded) {
    each_relocation(loaded, rewrite_relocation, NULL);
}

// It looks them up by itself, and keeps them among the data that it protects after relocation.
void rewrite_loaders_allocator(const module *loader) {
    for (const Elf64_Phdr *each = loader->segments; each < loader->segments_end; each++)
        if (each->p_type == PT_GNU_RELRO)
            rewrite_words(loader, loader->map->l_addr + each->p_vaddr, each->p_memsz);
}

// ---- dladdr ----------------------------------------------------------------------------------------------

static bool describe_address(hooked_call *call) {
    uintptr_t entry = call->arguments[0];
    const route *path = route_at(entry);
    if (!path)
        return false;
    call->arguments[0] = path->definition;
    forward(call, &(uintptr_t){0});
    Dl_info *info = (Dl_info *)call->arguments[1];
    if ((int)call->result && path->symbol) {
        info->dli_sname = path->symbol;
        info->dli_saddr = (void *)entry;
    }
    return true;
}

void add_address_hooks(void) {
    static const hook hooks[] = {
        {.name = "dladdr", .handle = describe_address}, {.name = "dladdr1", .handle = describe_address}, {0}};
    add_hooks("", hooks);
}
