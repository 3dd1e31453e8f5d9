// What a cursor's slow paths do when it is a lease.
#ifndef NEAP_SRC_LINEAR_LEASE_H
#define NEAP_SRC_LINEAR_LEASE_H

#include <neap/cursor.h>

void *neap_lease_alloc(neap_cursor *lease, size_t size, size_t align);
void neap_lease_close(const neap_cursor *lease);

#endif
