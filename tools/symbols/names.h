// Names from a user's program, as a person wants to read them. The results are printable and interned: they
// last as long as the process, and equal ones share an address. NULL gives NULL.
#ifndef NEAP_TOOLS_NAMES_H
#define NEAP_TOOLS_NAMES_H

#include <stdbool.h>

/// Stands between the names of functions that were folded into one.
#define FOLDED_SEPARATOR " or "

const char *intern_printable(const char *text);

/// The qualified name of a mangled or plain symbol, without return type, template arguments, parameters or a
/// compiler's suffix: "std::vector::push_back".
const char *intern_function(const char *symbol);

/// The same for a name as a PDB spells it, such as "`anonymous namespace'::Pool<int>::grow".
const char *intern_microsoft_function(const char *name);

/// Whether it is C++'s or Rust's.
bool is_mangled(const char *symbol);

/// Whether two symbols with the same intern_function differ in their parameters, and are no templates.
bool are_overloads(const char *a, const char *b);

#endif
