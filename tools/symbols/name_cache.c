#include "symbols/name_cache.h"

#include "symbols/names.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { KEPT_SECONDS = 90 * 24 * 60 * 60 };

struct name_cache {
    char *folder, *path;
    json_t *addresses;
    json_t *old_addresses; // from the folder of neap 0.1; NULL until it is needed
    char *old_path;
    bool has_changed;
};

typedef struct {
    char text[17];
} address_key;

static address_key key_of(uint64_t address) {
    address_key key;
    snprintf(key.text, sizeof key.text, "%" PRIx64, address);
    return key;
}

static json_t *load(const char *path) {
    json_auto_t *addresses = json_load_file(path, 0, NULL);
    return json_is_object(addresses) ? json_incref(addresses) : json_object();
}

name_cache *name_cache_open(const char *identity) {
    if (!*identity || identity[strspn(identity, "0123456789abcdef")])
        return NULL;
    name_cache *cache = g_new0(name_cache, 1);
    cache->folder = g_build_filename(g_get_user_cache_dir(), "neap", "names-2", NULL);
    cache->path = g_strconcat(cache->folder, "/", identity, ".json", NULL);
    cache->old_path = g_strconcat(g_get_user_cache_dir(), "/neap/names-1/", identity, ".json", NULL);
    cache->addresses = load(cache->path);
    return cache;
}

// Every rebuild adds a file.
static void remove_old_files(const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (g_str_has_suffix(name, ".json") && stat(path, &status) == 0 &&
            status.st_mtime < time(NULL) - KEPT_SECONDS)
            remove(path);
    }
}

void name_cache_close(name_cache *cache) {
    if (!cache)
        return;
    if (cache->has_changed && g_mkdir_with_parents(cache->folder, 0700) == 0) {
        char *text = json_dumps(cache->addresses, JSON_COMPACT);
        g_file_set_contents_full(cache->path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
        free(text);
        g_autofree char *old_folder = g_path_get_dirname(cache->old_path);
        remove_old_files(cache->folder);
        remove_old_files(old_folder);
    }
    json_decref(cache->addresses);
    json_decref(cache->old_addresses);
    g_free(cache->old_path);
    g_free(cache->folder);
    g_free(cache->path);
    g_free(cache);
}

static bool has_file(const json_t *entry) {
    return json_is_string(json_array_get(json_array_get(entry, 0), 1));
}

void name_cache_put(name_cache *cache, uint64_t address, const GArray *lines) {
    if (!cache || !g_array_index(lines, source_line, lines->len - 1).function)
        return;
    json_auto_t *entry = json_array();
    for (unsigned i = 0; i < lines->len; i++) {
        source_line line = g_array_index(lines, source_line, i);
        json_array_append_new(entry, json_pack("[s?s?I]", line.function, line.file, (json_int_t)line.line));
    }
    address_key key = key_of(address);
    json_t *known = json_object_get(cache->addresses, key.text);
    if (!json_equal(known, entry) && has_file(entry) >= has_file(known)) {
        json_object_set(cache->addresses, key.text, entry);
        cache->has_changed = true;
    }
}

static bool append_entry(const json_t *addresses, uint64_t address, GArray *lines) {
    json_t *entry = json_object_get(addresses, key_of(address).text);
    for (size_t i = 0; i < json_array_size(entry); i++) {
        json_t *fields = json_array_get(entry, i);
        source_line line = {intern_printable(json_string_value(json_array_get(fields, 0))),
                            intern_printable(json_string_value(json_array_get(fields, 1))),
                            (unsigned)json_integer_value(json_array_get(fields, 2))};
        g_array_append_val(lines, line);
    }
    return json_array_size(entry) > 0;
}

cache_result name_cache_get(name_cache *cache, uint64_t address, GArray *lines) {
    if (!cache)
        return CACHE_MISS;
    if (append_entry(cache->addresses, address, lines))
        return CACHE_HIT;
    if (!cache->old_addresses)
        cache->old_addresses = load(cache->old_path);
    return append_entry(cache->old_addresses, address, lines) ? CACHE_OLD_HIT : CACHE_MISS;
}
