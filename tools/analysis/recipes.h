// The lines of neap that carry out a piece of advice. They compile as C and as C++20. Free them with
// g_strfreev.
#ifndef NEAP_TOOLS_RECIPES_H
#define NEAP_TOOLS_RECIPES_H

#include "analysis/advice.h"

/// No lines, for advice that needs none of neap's allocators.
GStrv recipe_for_advice(const advice *given);

/// A malloc scope on a frame arena of `size` bytes.
GStrv recipe_for_scope(uint64_t size);

#endif
