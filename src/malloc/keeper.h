// The keeper: a thread that makes the system calls which would otherwise fall in a frame. It prepares pages
// ahead of the heap, gives idle ones back, and unmaps freed giants. A program that stays small never has one.
#ifndef NEAP_SRC_MALLOC_KEEPER_H
#define NEAP_SRC_MALLOC_KEEPER_H

#include <neap/common.h>

/// Lets a keeper start from now on, until the calling thread exits. That is the process's first thread, once
/// the C library is set up, and again in the child of a fork.
void neap_keeper_allow(void);

/// Ends the keeper soon, and starts no other while `is_banned`.
void neap_keeper_ban(bool is_banned);

/// Starts the keeper if need be. The caller holds no lock, and is not in free: the C library calls that with
/// a lock that starting a thread needs.
void neap_keeper_start(void);

/// The same, and asks it to prepare pages now.
void neap_keeper_wake(void);

bool neap_keeper_is_running(void);

#endif
