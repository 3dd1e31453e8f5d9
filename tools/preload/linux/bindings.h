// Makes the loader's bindings to a watched function lead to that definition's entry point.
//
// The library exports no stand-ins, so the loader searches exactly as it would without it. What changes is
// the value of the symbol that it finds. That covers every way to bind: the PLT, the GOT, pointers in data,
// dlsym and dlvsym, in any scope or namespace.
#ifndef NEAP_TOOLS_PRELOAD_LINUX_BINDINGS_H
#define NEAP_TOOLS_PRELOAD_LINUX_BINDINGS_H

#include "module.h"

/// Wraps the watched functions that the module exports, for the bindings to come. Leaves out patched ones.
void wrap_symbols(const module *loaded);

/// For a module that was relocated before the functions that it uses were wrapped.
void rewrite_bound_addresses(const module *loaded);

/// The same for the loader's own pointers to malloc and its kin.
void rewrite_loaders_allocator(const module *loader);

/// Makes dladdr answer for an entry point as it would for the function.
void add_address_hooks(void);

/// 0 if the module exports none at that address.
size_t size_of_function(const module *loaded, uintptr_t function);

#endif
