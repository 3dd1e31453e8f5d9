// What a container does to the keyed tables that have its handles as their keys.
#ifndef NEAP_SRC_ITEMS_COMPONENTS_H
#define NEAP_SRC_ITEMS_COMPONENTS_H

#include <neap/table.h>

/// Removes each table's row for this index, if it has one.
void neap_components_remove_at(const neap_handles_ *keys, uint32_t index);

/// Removes every row whose key is not live.
void neap_components_remove_stale(const neap_handles_ *keys);

/// Before the keys' destroy: empties the tables, which then take no key any more.
void neap_components_lose_keys(neap_handles_ *keys);

/// Takes the table off the keys' list. It reads the table only if that is on it, and `keys` may be NULL.
void neap_components_leave(neap_handles_ *keys, const neap_table *table);

#endif
