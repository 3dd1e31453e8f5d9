// Budgets: all of a program's allocators as one tree, in bytes.
#ifndef NEAP_CPP_BUDGETS_HPP
#define NEAP_CPP_BUDGETS_HPP

#include <neap/detail/begin.hpp>

#include <neap/budgets.h>
#include <neap/cpp/owner.hpp>

namespace neap {

/// Declare it before its members, and give it to the roots: `neap::desc("level", size).budgets(tree)`.
class budgets {
public:
    static size_t bytes(unsigned capacity) { return neap_budgets_bytes(capacity); }

    explicit budgets(unsigned capacity, const neap_desc &from = {})
        : result_(neap_budgets_init(&native_, capacity, &from)) {}
    budgets(const budgets &) = delete;
    budgets &operator=(const budgets &) = delete;
    ~budgets() { neap_budgets_destroy(&native_); }

    neap_result result() const { return result_; }
    explicit operator bool() const { return result_ == NEAP_OK; }

    neap_result watch(neap_probe probe) { return neap_budgets_watch(&native_, probe); }
    /// `visit(const neap_budget &)` returns false to end the walk, and must not throw.
    template <class Visit>
    bool walk(Visit visit) const {
        return neap_budgets_walk(&native_, &detail::call_visitor<Visit, neap_budget>, &visit);
    }
    neap_budget total() const { return neap_budgets_total(&native_); }
    uint64_t left_out() const { return neap_budgets_left_out(&native_); }
#if __STDC_HOSTED__
    bool print(FILE *out) const {
        return neap_budgets_print(&native_, out);
    }
    bool print_json(FILE *out) const {
        return neap_budgets_print_json(&native_, out);
    }
#endif

    neap_budgets *native() {
        return &native_;
    }
    const neap_budgets *native() const {
        return &native_;
    }

private:
    neap_budgets native_;
    neap_result result_;
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
