# Empties a cache that its thread is still inside.
s/wait_for_zero(&cache->is_inside);/(void)cache;/
