// What every command's argp parser shares.
#ifndef NEAP_TOOLS_ARGUMENTS_H
#define NEAP_TOOLS_ARGUMENTS_H

#include <argp.h>
#include <stdbool.h>
#include <stdint.h>

/// argp_parse, which also takes -h for --help, and names an argument that `parser` has no use for.
void parse_arguments(const struct argp *parser, int argc, char **argv, unsigned flags, void *input);

/// A whole number, with or without commas or underscores between its thousands. Otherwise a usage error.
uint64_t count_argument(struct argp_state *state, const char *option, const char *text);

/// parse_size of an option's value. A unit that the shell split off, as in `--max-bytes 8 MiB`, is taken from
/// the next argument, unless a file has that name.
bool read_size_argument(struct argp_state *state, const char *text, uint64_t *bytes);

/// The same, with a usage error for what is no size.
uint64_t size_argument(struct argp_state *state, const char *option, const char *text);

#endif
