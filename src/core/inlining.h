// Overrules the compiler where its choice would cost a hot path a call, or registers saved for a cold one.
#ifndef NEAP_SRC_CORE_INLINING_H
#define NEAP_SRC_CORE_INLINING_H

#ifdef __GNUC__
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#elif defined(_MSC_VER)
#define ALWAYS_INLINE __forceinline
#define NEVER_INLINE __declspec(noinline)
#else
#define ALWAYS_INLINE inline
#define NEVER_INLINE
#endif

#endif
