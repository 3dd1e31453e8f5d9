#include "symbols/file_index.h"

#include "symbols/elf_file.h"
#include "symbols/foreign_file.h"
#include "trace/fingerprint.h"

#include <fcntl.h>
#include <unistd.h>

enum { BUNDLE_DEPTH = 4 };

struct file_index {
    GHashTable *paths;   // from an identity or a name to a GPtrArray that ends with NULL
    GHashTable *folders; // those that were read
};

const char *module_identity(trace_module module) {
    return *module.build_id ? module.build_id : module.fingerprint;
}

char *file_identity(const char *path) {
    int descriptor = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    GElf_Ehdr header;
    char *identity = gelf_getehdr(elf, &header) ? elf_build_id(elf) : NULL;
    elf_end(elf);
    close(descriptor);
    if (!identity || *identity) // dwz's shared files have a build id, and call themselves objects
        return identity;
    g_free(identity);
    return header.e_type == ET_REL ? NULL : fingerprint_of_file(path);
}

file_index *file_index_new(void) {
    file_index *index = g_new(file_index, 1);
    index->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    index->folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return index;
}

void file_index_free(file_index *index) {
    g_hash_table_unref(index->paths);
    g_hash_table_unref(index->folders);
    g_free(index);
}

static void list_under(file_index *index, const char *key, const char *path) {
    GPtrArray *paths = g_hash_table_lookup(index->paths, key);
    if (!paths) {
        paths = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(paths, NULL);
        g_hash_table_insert(index->paths, g_strdup(key), paths);
    }
    g_ptr_array_insert(paths, (int)paths->len - 1, g_strdup(path));
}

static void add_file(file_index *index, const char *path) {
    g_autofree char *identity = file_identity(path), *name = g_path_get_basename(path);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL); // libdwfl follows debug links from it
    foreign_file builds[MAX_SLICES];
    size_t count = identity ? 0 : foreign_file_read(path, builds);
    for (size_t i = 0; i < count; i++)
        list_under(index, builds[i].identity, absolute);
    if (identity)
        list_under(index, identity, absolute);
    if (identity || count > 0)
        list_under(index, name, absolute);
}

static bool is_bundle(const char *name) {
    return g_str_has_suffix(name, ".dSYM") || g_str_has_suffix(name, ".app");
}

void file_index_add(file_index *index, const char *path, unsigned depth) {
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        add_file(index, path);
        return;
    }
    bool is_new = g_hash_table_add(index->folders, g_canonicalize_filename(path, NULL));
    g_autoptr(GDir) listing = is_new ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        unsigned left = is_bundle(name) ? MAX(depth, BUNDLE_DEPTH) : depth;
        if (left > 0 && !g_file_test(inner, G_FILE_TEST_IS_SYMLINK))
            file_index_add(index, inner, left - 1);
        else
            add_file(index, inner);
    }
}

const char *const *file_index_find(const file_index *index, const char *key) {
    static const char *const none[] = {NULL};
    const GPtrArray *paths = g_hash_table_lookup(index->paths, key);
    return paths ? (const char *const *)paths->pdata : none;
}
