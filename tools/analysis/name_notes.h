// Tells why call sites lack their names, and how to get them.
#ifndef NEAP_TOOLS_NAME_NOTES_H
#define NEAP_TOOLS_NAME_NOTES_H

#include "analysis/profile.h"

/// Appends to the profile's notes, once its sites are ranked.
void add_name_notes(profile *run);

#endif
