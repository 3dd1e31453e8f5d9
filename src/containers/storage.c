// How an array's or a string's block grows.
#include "storage.h"

neap_storage_ neap_storage_resize_(neap_storage_ old, size_t capacity, neap_layout item,
                                   neap_allocator allocator) {
    void *items = storage_request(&allocator, old.items, old.capacity * item.size,
                                  neap_array_size_(item.size, capacity), item.align);
    return (neap_storage_){items, capacity};
}

neap_storage_ neap_storage_grow_(neap_storage_ old, size_t needed, neap_layout item,
                                 neap_allocator allocator) {
    return neap_storage_resize_(old, storage_next_capacity(old.capacity, needed, item.size), item, allocator);
}
