// The smallest order under Microsoft's rules for bit-fields.
#ifndef NEAP_LAYOUT_MICROSOFT_H
#define NEAP_LAYOUT_MICROSOFT_H

#include "layout/order.h"

/// As arrangement_shrink, for an arrangement whose `is_microsoft` is set.
bool microsoft_shrink(arrangement *whole);

#endif
