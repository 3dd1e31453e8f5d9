// Turns running out of memory, wherever a library notices it, into a message and EXIT_UNUSABLE.
#ifndef NEAP_TOOLS_OUT_OF_MEMORY_H
#define NEAP_TOOLS_OUT_OF_MEMORY_H

/// Runs a command under that guard. If memory runs out, the process ends through quick_exit.
int run_with_memory_guard(int (*run)(int argc, char **argv), int argc, char **argv);

/// For after a library call that would carry on with less: ends a guarded command if errno is ENOMEM.
void give_up_if_out_of_memory(void);

#endif
