// What main.c knows of a command, and how every command ends.
#ifndef NEAP_TOOLS_COMMAND_H
#define NEAP_TOOLS_COMMAND_H

enum {
    EXIT_OVER_BUDGET = 1, ///< the input was read, and breaks a limit that the user set
    EXIT_UNUSABLE = 2     ///< bad arguments, or input that cannot be judged
};

typedef struct {
    const char *name;
    const char *summary; ///< one line for `neap --help`
    /// Parses its arguments with argp and returns the exit status. argv[0] is "neap NAME".
    int (*run)(int argc, char **argv);
} command;

extern const command run_command, record_command, report_command, check_command, diff_command, layout_command;

#endif
