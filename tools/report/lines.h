// The kinds of line that report's screens share.
#ifndef NEAP_TOOLS_REPORT_LINES_H
#define NEAP_TOOLS_REPORT_LINES_H

#include "analysis/profile.h"

/// Lines up with what follows put_site_line's figure.
#define INDENT "           "

/// The first line: the recorded command, and its frames.
void put_title_line(const profile *run, FILE *out);

/// An empty line, then `title` in bold and `detail`.
void put_heading(FILE *out, const char *title, const char *detail);

/// A site's name and place, and the end of the line.
void put_site_name(const profile *run, const site *which, FILE *out);

/// The same after a figure, in a column of its own.
void put_site_line(const profile *run, const site *which, const char *figure, FILE *out);

#endif
