// The steps that the double stack's slow paths are made of, and the checked paths that are made of them too.
// A step takes a valid end and alignment.
#ifndef NEAP_SRC_LINEAR_DOUBLE_STACK_STEPS_H
#define NEAP_SRC_LINEAR_DOUBLE_STACK_STEPS_H

#include <neap/double_stack.h>

static inline bool is_stack_end(neap_end end) {
    return end == NEAP_LOW || end == NEAP_HIGH;
}

bool neap_double_stack_has_room(const neap_double_stack *stack, neap_end end, size_t size, size_t align);

/// Takes a block and counts it. If it does not fit, raises `wanted` and returns NULL.
unsigned char *neap_double_stack_place(neap_double_stack *stack, neap_end end, size_t size, size_t align);

/// Counts and reports a refusal, and returns NULL.
void *neap_double_stack_refuse(neap_double_stack *stack, size_t size, size_t align);

/// False, with nothing changed, if the end holds less than `used`.
bool neap_double_stack_fall_to(neap_double_stack *stack, neap_end end, size_t used, uint64_t owed);

/// Whether the block, which is the low end's, now has `new_size` bytes where it is.
bool neap_double_stack_extend(neap_double_stack *stack, const void *block, size_t old_size, size_t new_size);

/// Frees the block if it is the end's last.
void neap_double_stack_take_back(neap_double_stack *stack, neap_end end, const void *block, size_t size);

void *neap_checked_double_stack_resize(neap_double_stack *stack, neap_end end, void *block, size_t old_size,
                                       size_t new_size, size_t align);
void neap_checked_double_stack_release(neap_double_stack *stack, neap_end end, const void *block,
                                       size_t size);
void neap_checked_double_stack_rewind(neap_double_stack *stack, const neap_end_mark *mark);
void neap_checked_double_stack_reset(neap_double_stack *stack);
bool neap_checked_double_stack_inspect(const neap_double_stack *stack);

#endif
