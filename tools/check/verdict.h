// The word that begins each of check's lines.
#ifndef NEAP_TOOLS_VERDICT_H
#define NEAP_TOOLS_VERDICT_H

#include <stdbool.h>

/// Prints "ok" or "OVER", and returns the exit status that goes with it.
int put_verdict(bool is_over);

#endif
