// Takes the place of tools/record on a system where that cannot be built.
#include "common/command.h"
#include "common/terminal.h"

static int run(int argc, char **argv) {
    (void)argc, (void)argv;
    complain("recording needs x86-64 or AArch64, and glibc 2.35 or later. This build reads traces from other "
             "machines.");
    return EXIT_UNUSABLE;
}

const command record_command = {"record", "Not in this build: it needs x86-64 or AArch64, and glibc 2.35",
                                run};
