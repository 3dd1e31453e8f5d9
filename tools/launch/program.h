// Says why a program cannot be run, or why no library can be preloaded into it.
#ifndef NEAP_TOOLS_LAUNCH_PROGRAM_H
#define NEAP_TOOLS_LAUNCH_PROGRAM_H

/// A shell's statuses for a command that it cannot run.
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/// 0, or an exit status after a complaint. `name` is looked for as a shell would. `purpose` is the words
/// between "cannot" and that name.
int program_check(const char *name, const char *purpose);

/// For a program that passed the check, and whose exec failed with the errno `error`. Complains, and returns
/// the exit status.
int program_failed(const char *name, int error);

#endif
