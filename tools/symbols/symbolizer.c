#include "symbols/symbolizer.h"

#include "symbols/foreign_file.h"
#include "symbols/names.h"

#include <inttypes.h>
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct symbolizer {
    foreign_file image;
    FILE *answers; // a socket, which also takes the questions; NULL if no process runs
    GPid process;
    char *folder, *image_link, *pdb_link; // NULL unless a PDB is in use
    const char *flaw;
};

// ---- The process -----------------------------------------------------------------------------------------

static void start_process(symbolizer *names, const char *image) {
    const char *program = g_getenv("LLVM_SYMBOLIZER_PATH");
    g_autofree char *object = g_strconcat("--obj=", image, NULL);
    g_autofree char *slice = g_strconcat("--default-arch=", names->image.processor, NULL);
    // A PDB's short names have their scopes. In DWARF only the mangled ones do.
    const char *words[] = {program && *program ? program : "llvm-symbolizer",
                           object,
                           "--output-style=JSON",
                           "--relative-address",
                           "--no-demangle",
                           names->folder ? "--functions=short" : "--functions=linkage",
                           names->image.processor ? slice : NULL,
                           NULL};
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "LLVM_SYMBOLIZER_OPTS");
    environment = g_environ_unsetenv(environment, "DEBUGINFOD_URLS");
    int ends[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
        g_spawn_async_with_fds(NULL, (char **)words, environment,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL,
                               NULL, NULL, &names->process, ends[1], ends[1], -1, NULL)) {
        names->answers = fdopen(ends[0], "r");
    } else {
        close(ends[0]);
        names->flaw = "those are read by llvm-symbolizer, which could not be run. Install it (on Debian, the "
                      "package llvm), or set LLVM_SYMBOLIZER_PATH";
    }
    close(ends[1]);
}

static void stop_process(symbolizer *names) {
    if (!names->answers)
        return;
    g_clear_pointer(&names->answers, fclose);
    kill(names->process, SIGKILL);
    waitpid(names->process, NULL, 0);
}

// NULL if the process has died, or gives no JSON.
static json_t *ask(const symbolizer *names, uint64_t address) {
    g_autofree char *question = g_strdup_printf("0x%" PRIx64 "\n", address), *line = NULL;
    size_t room = 0;
    if (send(fileno(names->answers), question, strlen(question), MSG_NOSIGNAL) < 0 ||
        getline(&line, &room, names->answers) < 0)
        return NULL;
    return json_loads(line, 0, NULL);
}

// ---- Choosing the files ----------------------------------------------------------------------------------

// llvm-symbolizer takes whatever lies beside the image under the PDB's name, from any build. So it is shown a
// folder with links to the two files that were checked.
static bool link_side_by_side(symbolizer *names, const char *image, const char *pdb) {
    names->folder = g_dir_make_tmp("neap-XXXXXX", NULL);
    if (!names->folder)
        return false;
    names->pdb_link = g_build_filename(names->folder, names->image.pdb_name, NULL);
    names->image_link = g_strconcat(names->pdb_link, ".exe", NULL);
    return symlink(image, names->image_link) == 0 && symlink(pdb, names->pdb_link) == 0;
}

static int worth_of(const foreign_file *file) {
    return 2 * file->has_dwarf + file->has_symbols;
}

// Without symbols, llvm-symbolizer would name each address after the nearest export. The same goes for a
// Mach-O file, which keeps its exports among them when it is stripped.
static void start_on(symbolizer *names, const char *image, const char *pdb) {
    const foreign_file *file = &names->image;
    if (!image)
        names->flaw = "its PDB is here, but cannot be read without the .exe or .dll of that build. Put that "
                      "beside it";
    else if (file->has_dwarf && !*file->pdb_name) // given both, it reads the PDB
        start_process(names, image);
    else if (file->format == FOREIGN_MACH_O)
        names->flaw = "its .dSYM is missing or from another build. --debug-dir DIR says where it is";
    else if (*file->pdb_name && !pdb)
        names->flaw = "its PDB is missing or from another build. --debug-dir DIR says where it is";
    else if (*file->pdb_name && !link_side_by_side(names, image, pdb))
        names->flaw = "a link to its PDB could not be made in the temporary folder. Set TMPDIR";
    else if (*file->pdb_name || file->has_symbols)
        start_process(names, names->image_link ? names->image_link : image);
    else
        names->flaw = "it has no debug information. Build it with /DEBUG or -g, or give --debug-dir DIR with "
                      "its unstripped file";
}

symbolizer *symbolizer_open(const char *const *paths, const char *identity) {
    const char *image = NULL, *pdb = NULL;
    foreign_file best = {0};
    for (foreign_file next; *paths; paths++) {
        if (!foreign_file_find(*paths, identity, &next))
            continue;
        if (next.format == FOREIGN_PDB)
            pdb = *paths;
        else if (!image || worth_of(&next) > worth_of(&best))
            image = *paths, best = next;
    }
    if (!image && !pdb)
        return NULL;
    symbolizer *names = g_new0(symbolizer, 1);
    names->image = best;
    start_on(names, image, pdb);
    return names;
}

void symbolizer_close(symbolizer *names) {
    stop_process(names);
    char *made[] = {names->image_link, names->pdb_link, names->folder};
    for (size_t i = 0; i < G_N_ELEMENTS(made) && made[i]; i++) {
        remove(made[i]);
        g_free(made[i]);
    }
    g_free(names);
}

// ---- Answers ---------------------------------------------------------------------------------------------

static const char *text_of(const json_t *frame, const char *key) {
    const char *text = json_string_value(json_object_get(frame, key));
    return text && *text ? text : NULL;
}

static source_line line_of(const symbolizer *names, const json_t *frame) {
    const char *function = text_of(frame, "FunctionName");
    g_autofree char *file = g_strdup(text_of(frame, "FileName"));
    if (file && names->image.format == FOREIGN_PE)
        g_strdelimit(file, "\\", '/');
    return (source_line){names->folder ? intern_microsoft_function(function) : intern_function(function),
                         intern_printable(file),
                         file ? (unsigned)json_integer_value(json_object_get(frame, "Line")) : 0};
}

void symbolizer_describe(symbolizer *names, uint64_t address, GArray *lines) {
    json_auto_t *answer = names->answers ? ask(names, address) : NULL;
    const json_t *frames = json_object_get(answer, "Symbol");
    for (size_t i = 0; i < json_array_size(frames); i++) {
        source_line line = line_of(names, json_array_get(frames, i));
        g_array_append_val(lines, line);
    }
    if (json_array_size(frames) > 0)
        return;
    g_array_append_vals(lines, &(source_line){0}, 1);
    if (names->answers)
        names->flaw = "llvm-symbolizer could not read its debug information. That may be damaged, or need a "
                      "later LLVM";
    stop_process(names);
}

const char *symbolizer_flaw(const symbolizer *names) {
    return names->flaw;
}
