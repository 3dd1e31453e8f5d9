// Double stack: two stacks with one budget, a reference to either, and a scope that rewinds it.
#ifndef NEAP_CPP_DOUBLE_STACK_HPP
#define NEAP_CPP_DOUBLE_STACK_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/objects.hpp>
#include <neap/cpp/owner.hpp>
#include <neap/double_stack.h>

namespace neap {

/// One end of a double stack. Pass it by value.
class end_ref : public detail::maker<end_ref> {
public:
    end_ref(neap_double_stack *stack, neap_end end) : stack_(stack), end_(end) {}

    [[nodiscard]] void *alloc(size_t size, size_t align) {
        return neap_double_stack_alloc(stack_, end_, size, align);
    }
    [[nodiscard]] neap_end_mark mark() { return neap_double_stack_mark(stack_, end_); }
    void rewind(neap_end_mark to) { neap_double_stack_rewind(stack_, to); }
    void clear() { neap_double_stack_clear(stack_, end_); }
    size_t used() const { return neap_double_stack_used(stack_, end_); }
    neap_allocator as_parent() { return neap_double_stack_allocator(stack_, end_); }

private:
    neap_double_stack *stack_;
    neap_end end_;
};

/// As scope, for one end.
class end_scope : public end_ref {
public:
    explicit end_scope(end_ref end) : end_ref(end), start_(mark()) {}
    explicit end_scope(end_scope &outer) : end_scope(end_ref(outer)) {}
    end_scope &operator=(const end_scope &) = delete;
    ~end_scope() { reset(); }

    void reset() { rewind(start_); }

private:
    neap_end_mark start_;
};

class double_stack : public NEAP_OWNER_(double_stack) {
public:
    explicit double_stack(const neap_desc &from) : owner(neap_double_stack_init, &from) {}

    end_ref low() { return {native(), NEAP_LOW}; }
    end_ref high() { return {native(), NEAP_HIGH}; }
    bool owns(const void *address) const { return neap_double_stack_owns(native(), address); }
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
