// Names the places in a trace's stacks, and tells by those names what part each plays.
#ifndef NEAP_TOOLS_CALLS_H
#define NEAP_TOOLS_CALLS_H

#include "symbols/symbols.h"
#include "trace/reader.h"

typedef enum {
    ROLE_CALLER,
    ROLE_WRAPPER, ///< allocates for its caller: a malloc wrapper, or an engine's container
    ROLE_RUNTIME, ///< the same for a language's own library, such as C's or C++'s, and for Boost and its like
    ROLE_DRIVER   ///< the graphics driver or the window system
} call_role;

/// One function's call of the next. Strings are printable and interned.
typedef struct {
    source_line source;
    const char *module; ///< its path
    uint64_t offset;    ///< within the call instruction, as addr2line takes it
    call_role role;
    bool is_foreign; ///< in a library that the user does not build
} call;

/// The calls at one place: the innermost inlined function's first.
typedef struct {
    trace_place place;
    unsigned count;
    call calls[];
} named_place;

typedef struct call_namer call_namer;

/// `reader` has been read to its end, and outlasts the namer. `wrappers` are the user's patterns for
/// role_of_call, and outlast it too. The last three are for symbol_search_new.
call_namer *call_namer_new(const trace_reader *reader, const GPtrArray *wrappers,
                           const GPtrArray *debug_paths, const char *trace, bool may_download);
void call_namer_free(call_namer *namer);

/// Lasts as long as the namer.
named_place *call_namer_name(call_namer *namer, trace_place place);

/// What is wrong with the names that were asked of a module so far.
typedef struct {
    const char *path;    ///< as in a call; NULL if none was asked
    const char *problem; ///< what became of its file, if that left a call without a name
    const char *flaw;    ///< see module_symbols_flaw
    bool is_unverified;  ///< its file may be another build's
    bool has_old_names;  ///< see CACHE_OLD_HIT
} module_status;

module_status call_namer_status(const call_namer *namer, uint32_t module);

/// The function, or else "MODULE+0xOFFSET". Interned.
const char *call_name(const call *which);
/// "FILE:LINE", or else "MODULE+0xOFFSET"; empty where that is the name. Interned, and without folders.
const char *call_source(const call *which);

/// What follows the last slash.
const char *base_name(const char *path);

/// Whether the distribution installed it, so that the user does not rebuild it.
bool is_system_module(const char *path);

/// Whether it is a part of Windows or macOS, whose files nobody brings along with a trace.
bool is_vendors_module(const char *path);

#endif
