// Tells, before a program is run, whether it can be recorded.
#ifndef NEAP_TOOLS_RECORD_LINUX_PROGRAM_H
#define NEAP_TOOLS_RECORD_LINUX_PROGRAM_H

/// A shell's statuses for a command that it cannot run.
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/// 0, or an exit status after a complaint. `name` is looked for as a shell would.
int program_check(const char *name);

#endif
