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

#if (defined(__linux__) || defined(__wasi__)) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE // or -std=c11 hides the clock, madvise, mremap and the registers of a fault
#endif
#if defined(_WIN32) && !defined(WIN32_LEAN_AND_MEAN)
#define WIN32_LEAN_AND_MEAN
#endif
#if defined(_WIN32) && !defined(_CRT_SECURE_NO_WARNINGS)
#define _CRT_SECURE_NO_WARNINGS // of getenv
#endif

#endif
