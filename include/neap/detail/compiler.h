// What the public headers need from a compiler, spelled for C11, C++17 and CUDA under gcc, clang and MSVC.
#ifndef NEAP_DETAIL_COMPILER_H
#define NEAP_DETAIL_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if !defined(__cplusplus) && !defined(_MSC_VER)
#include <stdalign.h>
#elif !defined(__cplusplus) && !defined(alignas) // the Windows SDK has that header only from version 20348
#define alignas _Alignas
#define alignof _Alignof
#endif

#if defined(_WIN32) && defined(NEAP_EXPORTS)
#define NEAP_API_ __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define NEAP_API_ __attribute__((__visibility__("default")))
#else
#define NEAP_API_
#endif

// Attributes have their underscores, because a program may define `unused` or `printf`.
#if defined(__GNUC__) || defined(__clang__) // clang-cl is only the second
#define NEAP_LIKELY_(condition) __builtin_expect(!!(condition), 1)
#define NEAP_UNLIKELY_(condition) __builtin_expect(!!(condition), 0)
#define NEAP_ASSUME_(condition) ((condition) ? (void)0 : __builtin_unreachable())
#define NEAP_MAYBE_UNUSED_ __attribute__((__unused__))
#else
#define NEAP_LIKELY_(condition) (condition)
#define NEAP_UNLIKELY_(condition) (condition)
#define NEAP_ASSUME_(condition) ((void)0)
#define NEAP_MAYBE_UNUSED_
#endif

// Left to themselves, compilers keep one copy of a call that many containers make, and so lose its constant
// size and alignment.
#if defined(__GNUC__)
#define NEAP_ALWAYS_INLINE_ __attribute__((__always_inline__)) inline
#define NEAP_NEVER_INLINE_ __attribute__((__noinline__))
#elif defined(_MSC_VER)
#define NEAP_ALWAYS_INLINE_ __forceinline
#define NEAP_NEVER_INLINE_ __declspec(noinline)
#else
#define NEAP_ALWAYS_INLINE_ inline
#define NEAP_NEVER_INLINE_
#endif

// Adds one to `count`, after the store to `field` that the next call waits for. Left alone, gcc counts first,
// which makes an arena's allocation take a third longer on an AMD EPYC.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__) && defined(__x86_64__)
#define NEAP_COUNT_AFTER_(count, field)                                                                      \
    __asm__("" : "+m"(count) : "m"(field));                                                                  \
    (count)++
#else
#define NEAP_COUNT_AFTER_(count, field) (count)++
#endif

// To MinGW's gcc, "printf" means the dialect from before C99.
#if defined(__clang__)
#define NEAP_PRINTF_(format_at, arguments_at) __attribute__((__format__(__printf__, format_at, arguments_at)))
#elif defined(__GNUC__)
#define NEAP_PRINTF_(format_at, arguments_at)                                                                \
    __attribute__((__format__(__gnu_printf__, format_at, arguments_at)))
#else
#define NEAP_PRINTF_(format_at, arguments_at)
#endif

#ifdef __cplusplus
#define NEAP_STATIC_ASSERT_ static_assert
#define NEAP_CAST_(T, pointer) static_cast<T>(pointer)
#define NEAP_NULL_ nullptr
#else
#define NEAP_STATIC_ASSERT_ _Static_assert
#define NEAP_CAST_(T, pointer) ((T)(pointer))
#define NEAP_NULL_ NULL
#endif

// At /W4, MSVC warns of every struct that alignas pads.
#ifdef _MSC_VER
#define NEAP_ALLOW_PADDING_ __pragma(warning(push)) __pragma(warning(disable : 4324))
#define NEAP_END_ALLOW_PADDING_ __pragma(warning(pop))
#else
#define NEAP_ALLOW_PADDING_
#define NEAP_END_ALLOW_PADDING_
#endif

// The inline functions are C. A C++ program's warnings against C idioms are not meant for them.
// clang-format off
#if defined(__cplusplus) && defined(__GNUC__) && !defined(__CUDACC__)
#define NEAP_BEGIN_C_                                                                                        \
    _Pragma("GCC diagnostic push")                                                                           \
    _Pragma("GCC diagnostic ignored \"-Wold-style-cast\"")                                                   \
    _Pragma("GCC diagnostic ignored \"-Wzero-as-null-pointer-constant\"")                                    \
    extern "C" {
#define NEAP_END_C_ } _Pragma("GCC diagnostic pop")
#elif defined(__cplusplus)
#define NEAP_BEGIN_C_ NEAP_ALLOW_PADDING_ extern "C" {
#define NEAP_END_C_ } NEAP_END_ALLOW_PADDING_
#else
#define NEAP_BEGIN_C_ NEAP_ALLOW_PADDING_
#define NEAP_END_C_ NEAP_END_ALLOW_PADDING_
#endif
// clang-format on

#endif
