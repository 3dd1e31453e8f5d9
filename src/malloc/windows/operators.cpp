// Every operator new and delete, for the module that links this. Windows has no way to replace malloc.
#include "../sanitizer.h"
#include "start.h"

#include <new>

#ifndef HAS_SANITIZER_HEAP
namespace {

const bool has_started = (neap_malloc_start_(), true);

void *new_or_throw(size_t size, size_t align) {
    for (;;) {
        if (void *block = neap_malloc_new(size, align))
            return block;
        std::new_handler handler = std::get_new_handler();
        if (!handler)
            throw std::bad_alloc();
        handler();
    }
}

void *new_or_null(size_t size, size_t align) noexcept {
    try {
        return new_or_throw(size, align);
    } catch (...) {
        return nullptr;
    }
}

} // namespace

// clang-format off
#define DEFINE_OPERATORS(NEW, DELETE)                                                                        \
    void *NEW(size_t size) { return new_or_throw(size, 1); }                                                 \
    void *NEW(size_t size, const std::nothrow_t &) noexcept { return new_or_null(size, 1); }                 \
    void *NEW(size_t size, std::align_val_t align) { return new_or_throw(size, size_t(align)); }             \
    void *NEW(size_t size, std::align_val_t align, const std::nothrow_t &) noexcept {                        \
        return new_or_null(size, size_t(align));                                                             \
    }                                                                                                        \
    void DELETE(void *block) noexcept { neap_malloc_delete(block); }                                         \
    void DELETE(void *block, size_t) noexcept { neap_malloc_delete(block); }                                 \
    void DELETE(void *block, const std::nothrow_t &) noexcept { neap_malloc_delete(block); }                 \
    void DELETE(void *block, std::align_val_t) noexcept { neap_malloc_delete(block); }                       \
    void DELETE(void *block, size_t, std::align_val_t) noexcept { neap_malloc_delete(block); }               \
    void DELETE(void *block, std::align_val_t, const std::nothrow_t &) noexcept { neap_malloc_delete(block); }
// clang-format on

DEFINE_OPERATORS(operator new, operator delete)
DEFINE_OPERATORS(operator new[], operator delete[])
#endif
