// Shortens the names of Rust's functions.
#ifndef NEAP_TOOLS_RUST_NAMES_H
#define NEAP_TOOLS_RUST_NAMES_H

/// A demangled name as a plain path, without generic arguments: "<game::World<u8> as
/// core::clone::Clone>::clone" gives "game::World::clone". Free it with g_free.
char *shorten_rust(const char *text);

#endif
