#include "hooks.h"

#include "text.h"

enum { SLOTS = 1024 }; // more than twice the names

typedef struct {
    const char *prefix;
    const hook *hook;
} slot;

static slot slots[SLOTS];

// Every symbol of every module is looked up, and most are long names of C++ that start with _Z and a capital.
static bool may_be_mangled_with[UINT8_MAX + 1];

static uint32_t hash_on(uint32_t hash, const char *text) {
    while (*text)
        hash = hash * 33 + (uint8_t)*text++;
    return hash;
}

void add_hooks(const char *prefix, const hook *list) {
    for (; list->name; list++) {
        uint32_t at = hash_on(hash_on(0, prefix), list->name);
        while (slots[at % SLOTS].hook)
            at++;
        slots[at % SLOTS] = (slot){prefix, list};
        const char *mangled = after_prefix(*prefix ? prefix : list->name, "_Z");
        if (mangled)
            may_be_mangled_with[(uint8_t)*mangled] = true;
    }
}

const hook *hook_named(const char *name) {
    if (name[0] == '_' && name[1] == 'Z' && !may_be_mangled_with[(uint8_t)name[2]])
        return NULL;
    for (uint32_t at = hash_on(0, name); slots[at % SLOTS].hook; at++) {
        const slot *found = &slots[at % SLOTS];
        const char *rest = after_prefix(name, found->prefix);
        if (rest && strcmp(rest, found->hook->name) == 0)
            return found->hook;
    }
    return NULL;
}
