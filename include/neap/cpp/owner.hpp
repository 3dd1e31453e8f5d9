// What all the owning types share: init in the constructor, and destroy in the destructor.
#ifndef NEAP_CPP_OWNER_HPP
#define NEAP_CPP_OWNER_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/desc.hpp>

namespace neap::detail {

/// Holds the C allocator, and so is never copied or moved. Its constructor never throws: one whose init
/// failed is false, and refuses every request.
template <class Native, auto Destroy, auto Reset, auto Stats, auto Probe, auto Validate>
class owner {
public:
    owner(const owner &) = delete;
    owner &operator=(const owner &) = delete;

    /// What init answered.
    neap_result result() const { return result_; }
    explicit operator bool() const { return result_ == NEAP_OK; }

    void reset() { Reset(&native_); }
    neap_stats stats() const { return Stats(&native_); }
    neap_probe probe() const { return Probe(&native_); }
    bool validate() const { return Validate(&native_); }

    /// For the C functions.
    Native *native() { return &native_; }
    const Native *native() const { return &native_; }

protected:
    template <class Init, class... Args>
    explicit owner(Init *init, Args... args) : result_(init(&native_, args...)) {}
    ~owner() { Destroy(&native_); }

private:
    Native native_;
    neap_result result_;
};

// The C callback of a walk, for a function that comes as its `user`.
template <class Visit, class Block>
bool call_visitor(const Block *block, void *visit) noexcept {
    return (*static_cast<Visit *>(visit))(*block);
}

} // namespace neap::detail

#define NEAP_OWNER_(name)                                                                                    \
    ::neap::detail::owner<neap_##name, &neap_##name##_destroy, &neap_##name##_reset, &neap_##name##_stats,   \
                          &neap_##name##_probe, &neap_##name##_validate>

#include <neap/detail/end.hpp>
#endif
