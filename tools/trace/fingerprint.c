#include "fingerprint.h"

#include <glib.h>
#include <stdio.h>

// Reads, and does not map: a linker may be cutting the file short at this moment.
char *fingerprint_of_file(const char *path) {
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return NULL;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    guchar bytes[1 << 16];
    while (!feof(file) && !ferror(file))
        g_checksum_update(sum, bytes, (gssize)fread(bytes, 1, sizeof bytes, file));
    char *fingerprint = ferror(file) ? NULL : g_strdup(g_checksum_get_string(sum));
    fclose(file);
    return fingerprint;
}
