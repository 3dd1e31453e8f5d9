// Usage: metered COMMAND...
// Runs the command with the meter in front of whatever else is preloaded. It is linked statically, so that a
// recorder passes it by.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    const char *others = getenv("LD_PRELOAD");
    char *list;
    if (argc > 1 && asprintf(&list, "%s:%s", METER, others ? others : "") > 0 &&
        setenv("LD_PRELOAD", list, 1) == 0)
        execvp(argv[1], argv + 1);
    perror("metered");
    return 1;
}
