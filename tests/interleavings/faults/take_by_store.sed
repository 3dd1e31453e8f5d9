# Empties a depot's slot with a store, so that two threads may both have seen its batch.
s/compare_swap_u64(slot, &batch, 0)/(store_release_u64(slot, 0), true)/
