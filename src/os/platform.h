// Which platform this is, and so which files of this folder answer for it. It goes ahead of any system
// header.
//
// Define NEAP_NO_OS to keep neap off the operating system, and NEAP_NO_CHECKS to leave the checks out.
#ifndef NEAP_SRC_OS_PLATFORM_H
#define NEAP_SRC_OS_PLATFORM_H

#if defined(NEAP_NO_OS) || !__STDC_HOSTED__ || defined(__wasm__)
#define NEAP_OS_NONE
#elif defined(_WIN32)
#define NEAP_OS_WINDOWS
#elif defined(__unix__) || defined(__APPLE__)
#define NEAP_OS_POSIX
#else
#define NEAP_OS_NONE
#endif

// Diagnoses need printf.
#if defined(NEAP_NO_CHECKS) || !__STDC_HOSTED__
#define NEAP_HAS_CHECKS 0
#else
#define NEAP_HAS_CHECKS 1
#endif

// iOS and Apple's other devices give a 64-bit process only a few GiB of addresses.
#if defined(__APPLE__) && !defined(__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__)
#define NEAP_HAS_FEW_ADDRESSES 1
#else
#define NEAP_HAS_FEW_ADDRESSES (sizeof(void *) < 8)
#endif

// -std=c11 and _POSIX_C_SOURCE hide the clock, anonymous pages and signals. neap needs no _GNU_SOURCE, which
// would come too late in a unity build.
#if (defined(__linux__) || defined(__wasi__)) && !defined(_DEFAULT_SOURCE) && !defined(_BSD_SOURCE)
#define _DEFAULT_SOURCE 1
#define _BSD_SOURCE 1 // musl heeds this one even after its first header
#elif defined(__APPLE__) && !defined(_DARWIN_C_SOURCE)
#define _DARWIN_C_SOURCE
#endif

// If a strict unity build has included a header already, glibc has made up its mind, and must think again.
#if defined(__GLIBC__) && !defined(__USE_MISC)
#undef _FEATURES_H
#include <features.h>
#ifdef _BITS_SIGACTION_H // for its flags; its struct cannot be defined twice
#undef _BITS_SIGACTION_H
#undef sa_handler
#undef sa_sigaction
#define sigaction neap_unused_sigaction_
#include <bits/sigaction.h>
#undef sigaction
#endif
#undef _BITS_TIME_H
#undef _SIGNAL_H
#undef _SYS_MMAN_H
#undef _TIME_H
#endif

#if defined(_WIN32) && !defined(WIN32_LEAN_AND_MEAN)
#define WIN32_LEAN_AND_MEAN
#endif
#if defined(_WIN32) && !defined(_CRT_SECURE_NO_WARNINGS)
#define _CRT_SECURE_NO_WARNINGS // of getenv
#endif

#endif
