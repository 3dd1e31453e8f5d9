// Reads the JSON of `neap report --json`, from any release, as one side of a comparison.
#ifndef NEAP_TOOLS_COMPARE_STORED_REPORT_H
#define NEAP_TOOLS_COMPARE_STORED_REPORT_H

#include "compare/side.h"

/// Fills in a side that is empty, and prints the report's notes. Applies the options as far as a report
/// allows, and says where it cannot. False, after a message, for an unusable file.
bool read_stored_report(side *result, const char *path, const profile_options *options);

#endif
