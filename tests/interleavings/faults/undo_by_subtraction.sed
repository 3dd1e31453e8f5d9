# Adds to the top first, and subtracts again if the block does not fit.
/^static inline unsigned char \*shared_take(/,/^}/c\
static inline unsigned char *shared_take(neap_atomic_arena *arena, size_t size, size_t align) {\
    size_t end = shared_end(arena, fetch_add_u64(&arena->top, size + align - 1), size, align);\
    if (end <= arena->region.size)\
        return arena->region.base + (end - size);\
    fetch_add_u64(&arena->top, 0 - (size + align - 1));\
    return NULL;\
}
