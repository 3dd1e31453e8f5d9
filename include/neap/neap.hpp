// neap for C++17 and later. This header includes all the others; start reading at cpp/owner.hpp.
//
// A member function does what its C namesake does, and the C header holds its contract. A refusal is null, as
// in C: only the standard allocators and the memory resources throw.
#ifndef NEAP_NEAP_HPP
#define NEAP_NEAP_HPP

#include <neap/neap.h>

#include <neap/cpp/allocator.hpp>
#include <neap/cpp/arena.hpp>
#include <neap/cpp/atomic_arena.hpp>
#include <neap/cpp/block_pool.hpp>
#include <neap/cpp/bound.hpp>
#include <neap/cpp/budgets.hpp>
#include <neap/cpp/components.hpp>
#include <neap/cpp/cursor.hpp>
#include <neap/cpp/double_stack.hpp>
#include <neap/cpp/frames.hpp>
#include <neap/cpp/heap.hpp>
#include <neap/cpp/malloc.hpp>
#include <neap/cpp/pmr.hpp>
#include <neap/cpp/pool.hpp>
#include <neap/cpp/ranges.hpp>
#include <neap/cpp/records.hpp>
#include <neap/cpp/ring.hpp>
#include <neap/cpp/scratch.hpp>
#include <neap/cpp/slots.hpp>
#include <neap/cpp/table.hpp>
#include <neap/cpp/telemetry.hpp>
#include <neap/cpp/this_frame.hpp>

#endif
