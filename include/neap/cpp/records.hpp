// Records: numbered blocks in one buffer, and a view of their packed form.
#ifndef NEAP_CPP_RECORDS_HPP
#define NEAP_CPP_RECORDS_HPP

#include <neap/detail/begin.hpp>

#include <cstring>
#include <neap/cpp/objects.hpp>
#include <neap/cpp/owner.hpp>
#include <neap/records.h>

namespace neap {

class records : public NEAP_OWNER_(records) {
public:
    explicit records(const neap_desc &from) : owner(neap_records_init, &from) {}

    bool owns(const void *address) const { return neap_records_owns(native(), address); }

    [[nodiscard]] void *add(size_t size, size_t align, uint32_t *index = nullptr) {
        return neap_records_add(native(), size, align, index);
    }

    /// Adds a record that is a copy of `value`, padding included; null if refused.
    template <class T>
    T *add_copy(const T &value, uint32_t *index = nullptr) {
        static_assert(std::is_trivially_copyable_v<T>, "records are moved and packed as bytes");
        void *record = add(sizeof(T), alignof(T), index);
        return record ? static_cast<T *>(std::memcpy(record, &value, sizeof(T))) : nullptr;
    }

    void *get(uint32_t index, size_t *size = nullptr) const {
        return neap_records_get(native(), index, size);
    }
    void *next(uint32_t *index, size_t *size = nullptr) const {
        return neap_records_next(native(), index, size);
    }
    uint32_t count() const { return neap_records_count(native()); }
    size_t top() const { return neap_records_top(native()); }
    bool remove(uint32_t index) { return neap_records_remove(native(), index); }
    [[nodiscard]] void *resize(uint32_t index, size_t new_size, size_t align) {
        return neap_records_resize(native(), index, new_size, align);
    }
    void compact() { neap_records_compact(native()); }

    size_t packed_size() const { return neap_records_packed_size(native()); }
    [[nodiscard]] neap_result pack(void *out, size_t out_size, size_t *written = nullptr) const {
        return neap_records_pack(native(), out, out_size, written);
    }
};

/// It owns nothing, and may be copied. One of malformed bytes is false, and has no records.
class records_view {
public:
    records_view(const void *bytes, size_t size) : result_(neap_records_open(&native_, bytes, size)) {}

    neap_result result() const { return result_; }
    explicit operator bool() const { return result_ == NEAP_OK; }

    uint32_t count() const { return neap_records_view_count(&native_); }
    const void *get(uint32_t index, size_t *size = nullptr) const {
        return neap_records_view_get(&native_, index, size);
    }
    const void *next(uint32_t *index, size_t *size = nullptr) const {
        return neap_records_view_next(&native_, index, size);
    }

    /// Copies a record to `out`. False, with `out` as it was, unless there is one of exactly that size.
    template <class T>
    [[nodiscard]] bool read(uint32_t index, T &out) const {
        static_assert(std::is_trivially_copyable_v<T>, "records are moved and packed as bytes");
        size_t size = 0;
        const void *record = get(index, &size);
        if (size != sizeof(T))
            return false;
        std::memcpy(static_cast<void *>(&out), record, sizeof(T));
        return true;
    }

    const neap_records_view *native() const { return &native_; }

private:
    neap_records_view native_;
    neap_result result_;
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
