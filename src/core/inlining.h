// Overrules the compiler where its choice would cost a hot path a call, or registers saved for a cold one.
#ifndef NEAP_SRC_CORE_INLINING_H
#define NEAP_SRC_CORE_INLINING_H

#ifdef __GNUC__
#define ALWAYS_INLINE inline __attribute__((__always_inline__))
#define NEVER_INLINE __attribute__((__noinline__))
#elif defined(_MSC_VER)
#define ALWAYS_INLINE __forceinline
#define NEVER_INLINE __declspec(noinline)
#else
#define ALWAYS_INLINE inline
#define NEVER_INLINE
#endif

#endif
