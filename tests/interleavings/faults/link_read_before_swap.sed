# ABA: trusts the link that a batch had before the swap, though its slot may have changed and changed back.
/^        if (batch != 0 && compare_swap_u64(slot, &batch, 0))/c\
        void *next = batch != 0 ? next_in_list(first_of_batch(caches, batch)) : NULL;\
        if (batch != 0 && compare_swap_u64(slot, &batch, 0) && memcpy(first_of_batch(caches, batch), &next, sizeof next))
