// A neap_desc in one expression, which C++17 cannot write with designated initialisers.
#ifndef NEAP_CPP_DESC_HPP
#define NEAP_CPP_DESC_HPP

#include <neap/detail/begin.hpp>

#include <neap/common.h>

namespace neap {

/// Builds a neap_desc. Each setter sets the field of its name:
///
///     neap::arena level(neap::desc("level", 1 << 20).max_size(1 << 30).flags(NEAP_HUGE_PAGES));
class desc {
public:
    explicit desc(const char *name = nullptr, size_t size = 0) {
        native_.name = name;
        native_.size = size;
    }

    desc &max_size(size_t bytes) { return set(native_.max_size, bytes); }
    desc &buffer(void *bytes, size_t size) { return set(native_.buffer, bytes).set(native_.size, size); }
    desc &parent(neap_allocator source) { return set(native_.parent, source); }
    desc &flags(unsigned all) { return set(native_.flags, all); }
    desc &checks(unsigned all) { return set(native_.checks, all); }
    desc &fail_at(uint64_t request) { return set(native_.fail_at, request); }
    /// Handlers are called from C, so they must not throw.
    desc &on_refusal(neap_refusal_handler *handler) { return set(native_.on_refusal, handler); }
    desc &on_misuse(neap_misuse_handler *handler) { return set(native_.on_misuse, handler); }
    desc &user(void *for_handlers) { return set(native_.user, for_handlers); }
    /// If the constructor fails, it sets `*cause` to a sentence that says why.
    desc &why(const char **cause) { return set(native_.why, cause); }
    desc &seed(uint32_t for_handles) { return set(native_.seed, for_handles); }
    desc &fallback(neap_allocator source) { return set(native_.fallback, source); }
    desc &make_room(neap_room_handler *handler) { return set(native_.make_room, handler); }
    desc &soft_limit(uint64_t limit, neap_refusal_handler *on_soft_limit) {
        return set(native_.soft_limit, limit).set(native_.on_soft_limit, on_soft_limit);
    }
    desc &budgets(neap_budgets *tree) { return set(native_.budgets, tree); }
    /// For a neap::budgets.
    template <class Tree>
    auto budgets(Tree &tree) -> decltype(budgets(tree.native())) {
        return budgets(tree.native());
    }

    operator const neap_desc &() const { return native_; }

private:
    template <class T>
    desc &set(T &field, T value) {
        field = value;
        return *this;
    }

    neap_desc native_{};
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
