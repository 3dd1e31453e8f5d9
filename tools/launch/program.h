// Tells, before a program is run, whether a library can be preloaded into it.
#ifndef NEAP_TOOLS_LAUNCH_PROGRAM_H
#define NEAP_TOOLS_LAUNCH_PROGRAM_H

/// A shell's statuses for a command that it cannot run.
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/// 0, or an exit status after a complaint. `name` is looked for as a shell would. `purpose` is the words
/// between "cannot" and that name.
int program_check(const char *name, const char *purpose);

#endif
