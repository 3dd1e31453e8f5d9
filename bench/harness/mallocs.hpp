// The mallocs that neap is measured against, and how a process comes to run on one.
#pragma once

#include "harness/bench.hpp"

namespace bench {

struct MallocPeer;

/// The malloc that the contender is named after, which may be "neap malloc"; glibc for any other contender.
const MallocPeer &malloc_of(const Contender &contender);

/// The package to install if the malloc is not on this machine; otherwise empty.
std::string missing_package(const MallocPeer &peer);

/// Sets the environment in which the next program that this process runs gets that malloc.
void prepare_malloc(const MallocPeer &peer, bool is_tuned);

/// In that program: finishes the tuning, and finds the entry points.
Malloc start_malloc(const MallocPeer &peer, bool is_tuned);

} // namespace bench
