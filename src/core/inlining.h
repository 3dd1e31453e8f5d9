// Overrules the compiler where its choice would cost a hot path a call, or registers saved for a cold one.
#ifndef NEAP_SRC_CORE_INLINING_H
#define NEAP_SRC_CORE_INLINING_H

#include <neap/detail/compiler.h>

#define ALWAYS_INLINE NEAP_ALWAYS_INLINE_
#define NEVER_INLINE NEAP_NEVER_INLINE_

#endif
