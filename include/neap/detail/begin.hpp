// Opens each C++ header, and end.hpp closes it. Between the two, the macros that debug heaps, Qt and engines
// give to ordinary words are hidden. These two files have no include guard.

// A missing file stops every compiler at once. After #error, hundreds of further errors would follow.
#if __cplusplus < 201703L && (!defined(_MSVC_LANG) || _MSVC_LANG < 201703L)
#include <the .hpp headers of neap need C++17 or later, but its .h headers work with C++11>
#endif

#pragma push_macro("alloc")
#undef alloc
#pragma push_macro("count")
#undef count
#pragma push_macro("delete")
#undef delete
#pragma push_macro("forward")
#undef forward
#pragma push_macro("function")
#undef function
#pragma push_macro("global")
#undef global
#pragma push_macro("internal")
#undef internal
#pragma push_macro("local")
#undef local
#pragma push_macro("max")
#undef max
#pragma push_macro("min")
#undef min
#pragma push_macro("move")
#undef move
#pragma push_macro("new")
#undef new
#pragma push_macro("offset_of")
#undef offset_of
#pragma push_macro("slots")
#undef slots
#pragma push_macro("swap")
#undef swap

// These four are hidden from the standard library alone, which would trip over them or undefine them. A
// member is declared as `(free)`, so that a macro which only renames `free` renames it here as it does at the
// call.
#pragma push_macro("calloc")
#undef calloc
#pragma push_macro("free")
#undef free
#pragma push_macro("malloc")
#undef malloc
#pragma push_macro("realloc")
#undef realloc
#include <cstdlib>
#include <new>
#pragma pop_macro("calloc")
#pragma pop_macro("free")
#pragma pop_macro("malloc")
#pragma pop_macro("realloc")

#ifdef _MSC_VER
#pragma warning(push)
#pragma warning(disable : 4324) // padded for alignas, as intended
#endif
