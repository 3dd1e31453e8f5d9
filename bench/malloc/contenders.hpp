// The contenders of the malloc suite, and its parts.
#pragma once

#include "heap/heaps.hpp"

namespace bench {

/// The process's malloc as a C program calls it: no free is told the size.
class PlainMalloc : public CalledHeap {
public:
    explicit PlainMalloc(Run &run, size_t bytes = 0) : CalledHeap(run, bytes) {}

    void free(void *block, size_t) const { free_aligned(block); }
};

inline Row &add_every_malloc(Row &row, const Body &body) {
    return row.add("neap malloc", body).add_mallocs(body);
}

void define_replay_rows(Suite &suite);
void define_thread_rows(Suite &suite);
void define_whole_game_rows(Suite &suite);

} // namespace bench
