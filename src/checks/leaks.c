// The `leaks` check: notes where each block was asked for, and lists those that a destroy finds live.
#include "checker.h"

#include "../core/inlining.h"
#include "../os/tracing.h"
#include "../trace/encoding.h"
#include "../trace/listeners.h"
#include "../trace/unwind.h"
#include <neap/hash.h>
#include <stdarg.h>
#include <stdio.h>

// The first calls of a site are neap's own: about ten of them where nothing is inlined.
enum { SITE_CALLS = 14, LEAK_SITES = 4096, SITE_PROBES = 16, LISTED_LEAKS = 5 };

// Site 0 takes the blocks for which no other is free.
typedef struct leak_site {
    uint64_t key; // 0 in a free one
    uintptr_t calls[SITE_CALLS];
    uint64_t blocks, bytes, least, most;
} leak_site;

// The system's unwinder may call malloc, and malloc's heap is never destroyed.
void neap_checker_begin_leaks(neap_checker *checker) {
    if (!check_is_on(checker, NEAP_CHECK_LEAKS) || strcmp(checker->name, GENERAL_HEAP) == 0)
        return;
    checker->sites = neap_os_alloc_zeroed(LEAK_SITES * sizeof(leak_site));
    neap_prepare_stacks(false);
}

// Where there are no stacks, a site is a size.
NEVER_INLINE uint32_t neap_checker_site(neap_checker *checker, uint64_t size) {
    uintptr_t calls[SITE_CALLS] = {0};
    unsigned depth = neap_take_stack(&(neap_report){FROM_CALLER}, calls, SITE_CALLS);
    if (depth == 1) // and so inside neap
        calls[0] = 0;
    uint64_t hash = neap_hash_combine(neap_hash_bytes(calls, sizeof calls), calls[0] ? 0 : size);
    uint64_t key = hash | UINT64_C(1) << 63;
    for (uint32_t probe = 0; probe < SITE_PROBES; probe++) {
        uint32_t number = (uint32_t)(1 + (key + probe) % (LEAK_SITES - 1));
        leak_site *site = &checker->sites[number];
        if (site->key == 0) {
            site->key = key;
            memcpy(site->calls, calls, sizeof calls);
        }
        if (site->key == key)
            return number;
    }
    return 0;
}

// ---- The list --------------------------------------------------------------------------------------------

typedef struct {
    char text[MESSAGE_SIZE - 400];
    bool has_calls;
} leak_list;

NEAP_PRINTF_(2, 3) static void add_to_leak_list(leak_list *list, const char *format, ...) {
    size_t length = strlen(list->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(list->text + length, sizeof list->text - length, format, arguments);
    va_end(arguments);
}

static const char *file_name_in(const char *path) {
    for (const char *at = path; *at != '\0'; at++)
        path = *at == '/' || *at == '\\' ? at + 1 : path;
    return path;
}

static void list_leak_calls(leak_list *list, const leak_site *site) {
    uintptr_t last_start = 0;
    os_module module;
    for (size_t i = 0; i < SITE_CALLS && site->calls[i] && neap_os_find_module(site->calls[i] - 1, &module);
         i++) {
        const char *name = file_name_in(module.path);
        if (strncmp(name, "libneap.", strlen("libneap.")) == 0)
            continue;
        if (module.start != last_start)
            add_to_leak_list(list, ", %s%.40s", last_start ? "" : "from ", name);
        add_to_leak_list(list, " 0x%llx", (unsigned long long)(site->calls[i] - 1 - module.bias));
        last_start = module.start;
        list->has_calls = true;
    }
}

static void list_leak_sizes(leak_list *list, const leak_site *site) {
    add_to_leak_list(list, "%llu block%s of %llu", (unsigned long long)site->blocks,
                     site->blocks == 1 ? "" : "s", (unsigned long long)site->least);
    if (site->most != site->least)
        add_to_leak_list(list, " to %llu", (unsigned long long)site->most);
    add_to_leak_list(list, " bytes");
}

static void add_to_leak_site(leak_site *sum, leak_site part) {
    sum->least = sum->blocks ? min_u64(sum->least, part.least) : part.least;
    sum->most = max_u64(sum->most, part.most);
    sum->blocks += part.blocks;
    sum->bytes += part.bytes;
}

// The sites with the most bytes, and then the rest in one line.
static void list_leaks(const neap_checker *checker, leak_list *list) {
    leak_site *sites = checker->sites, *end = sites + LEAK_SITES;
    for (const ledger_entry *entry = checker->ledger.head.next; entry; entry = entry->next) {
        uint64_t size = entry->block.size;
        if (!entry->is_freed)
            add_to_leak_site(&sites[entry->site],
                             (leak_site){.blocks = 1, .bytes = size, .least = size, .most = size});
    }
    for (unsigned listed = 0; listed < LISTED_LEAKS; listed++) {
        leak_site *largest = NULL;
        for (leak_site *site = sites + 1; site < end; site++)
            largest = site->blocks && (!largest || site->bytes > largest->bytes) ? site : largest;
        if (!largest)
            break;
        list_leak_sizes(list, largest);
        list_leak_calls(list, largest);
        add_to_leak_list(list, "\n      ");
        largest->blocks = 0;
    }
    for (const leak_site *site = sites + 1; site < end; site++)
        if (site->blocks)
            add_to_leak_site(sites, *site);
    if (sites->blocks) {
        list_leak_sizes(list, sites);
        add_to_leak_list(list, " besides\n      ");
    }
}

#ifdef NEAP_OS_WINDOWS
#define NAMING_COMMAND "llvm-symbolizer --relative-address -pe"
#elif defined(__APPLE__)
#define NAMING_COMMAND "atos -i -o"
#else
#define NAMING_COMMAND "addr2line -Cfipe"
#endif

static void note_leaks(const neap_region_ *region) {
    neap_checker *checker = region->listener;
    const unsigned char *first = NULL;
    unsigned long long count = 0;
    for (const ledger_entry *entry = checker->ledger.head.next; entry; entry = entry->next)
        if (!entry->is_freed && count++ == 0 && region->base)
            first = region->base + (size_t)entry->block.offset;
    count = checker->is_table ? checker->last_rows : count + region->overflow.count;
    if (count == 0)
        return;

    leak_list list = {0};
    if (checker->sites && !checker->is_table)
        list_leaks(checker, &list);
    char way_out[sizeof list.text + 180];
    (void)snprintf(way_out, sizeof way_out,
                   "%s%sFree them first, or reset it if they are meant to go together.", list.text,
                   list.has_calls ? "`" NAMING_COMMAND " FILE OFFSET...` names those calls.\n      " : "");
    if (first)
        NOTE_MISUSE(checker, NEAP_CHECK_LEAKS, first, way_out, "%llu still live at destroy, the first at %p",
                    count, (const void *)first);
    else
        NOTE_MISUSE(checker, NEAP_CHECK_LEAKS, NULL, way_out, "%llu still live at destroy", count);
}

void neap_checker_end_leaks(const neap_region_ *region) {
    neap_checker *checker = region->listener;
    if (check_is_on(checker, NEAP_CHECK_LEAKS))
        note_leaks(region);
    if (checker->sites)
        neap_os_free_zeroed(checker->sites, LEAK_SITES * sizeof(leak_site));
    checker->sites = NULL;
}
