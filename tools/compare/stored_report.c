#include "compare/stored_report.h"

#include "analysis/ignore.h"
#include "analysis/json.h"
#include "analysis/live.h"
#include "analysis/words.h"
#include "common/terminal.h"
#include "symbols/names.h"

#include <errno.h>
#include <math.h>
#include <string.h>

// ---- The file ----

// Skips the byte order mark that some editors add.
static json_t *parse_report(FILE *file, const char *name) {
    int first = getc(file);
    for (const char *mark = "\xef\xbb\xbf"; *mark && first == (unsigned char)*mark; mark++)
        first = getc(file);
    if (ferror(file)) {
        complain("cannot read %s: %s", name, g_strerror(errno));
        return NULL;
    }
    if (first != '{' && !g_ascii_isspace(first)) {
        complain("%s is neither a trace file from `neap record` nor UTF-8 from `neap report --json`.", name);
        return NULL;
    }
    ungetc(first, file);
    json_error_t error;
    json_t *report = json_loadf(file, 0, &error);
    if (!report)
        complain("%s, line %d: %s. It must be as `neap report --json` wrote it, in UTF-8.", name, error.line,
                 intern_printable(error.text));
    return report;
}

static json_t *load_report(const char *path) {
    const char *name = intern_printable(path);
    FILE *file = fopen(path, "r");
    if (!file) {
        complain("cannot open %s: %s", name, g_strerror(errno));
        return NULL;
    }
    json_t *report = parse_report(file, name);
    fclose(file);
    return report;
}

// ---- Sites ----

// 0 for a key that is missing, or negative.
static uint64_t count_at(const json_t *object, const char *key) {
    return (uint64_t)MAX(json_integer_value(json_object_get(object, key)), 0);
}

static const char *text_at(const json_t *object, const char *key) {
    return intern_printable(json_string_value(json_object_get(object, key)));
}

static call read_call(const json_t *object) {
    const char *module = text_at(object, "module");
    return (call){
        .source = {text_at(object, "function"), text_at(object, "file"), (unsigned)count_at(object, "line")},
        .module = module ? module : "",
        .offset = count_at(object, "offset")};
}

// A report does not say which module is the executable, so only a name with ".so", ".dll" or ".dylib" is
// taken as a library's.
static bool is_ignored(const json_t *calls, const GPtrArray *patterns) {
    for (unsigned i = 0; patterns && i < patterns->len; i++) {
        for (size_t j = 0; j < json_array_size(calls); j++) {
            call next = read_call(json_array_get(calls, j));
            bool is_library =
                g_regex_match_simple("\\.(?:so|(?i:dll)$|dylib$)", base_name(next.module), G_REGEX_RAW, 0) &&
                !is_c_library(next.module);
            if (pattern_names_call(patterns->pdata[i], &next) ||
                (is_library && pattern_names_library(patterns->pdata[i], next.module)))
                return true;
        }
    }
    return false;
}

// A report has only a site's busiest stacks. The rest are taken to be ignored if all of those are.
static double share_kept(const json_t *stacks, double allocs, const GPtrArray *patterns) {
    double ignored = 0;
    bool keeps_a_stack = json_array_size(stacks) == 0;
    for (size_t i = 0; i < json_array_size(stacks); i++) {
        const json_t *stack = json_array_get(stacks, i);
        if (is_ignored(json_object_get(stack, "calls"), patterns))
            ignored += (double)count_at(stack, "allocs");
        else
            keeps_a_stack = true;
    }
    return keeps_a_stack ? MAX(0, 1 - ignored / allocs) : 0;
}

static bool read_site(side *result, json_t *object, const profile_options *options, json_error_t *error) {
    json_t *unused;
    int is_driver;
    double allocs, bytes;
    if (json_unpack_ex(object, error, 0, "{so so so sb sF sF}", "function", &unused, "module", &unused,
                       "offset", &unused, "driver", &is_driver, "allocs", &allocs, "bytes", &bytes) != 0)
        return false;
    call at = read_call(object);
    if (allocs < 1)
        side_add_loader(result, &at, count_at(object, "startup_allocs"));
    if (allocs < 1 || (is_driver && options->ignores_driver))
        return true;
    const json_t *stacks = json_object_get(object, "stacks");
    double kept = share_kept(stacks, allocs, options->ignores);
    side_site next = {.at = at,
                      .is_driver = is_driver,
                      .allocs = allocs * kept / (double)result->frames,
                      .bytes = MAX(bytes, 0) * kept / (double)result->frames,
                      .min_size = count_at(object, "min_size"),
                      .max_size = count_at(object, "max_size"),
                      .active_frames = count_at(object, "active_frames"),
                      .startup_allocs = (double)count_at(object, "startup_allocs")};
    const json_t *calls = json_object_get(json_array_get(stacks, 0), "calls");
    for (size_t i = 0; i < MIN(json_array_size(calls), PATH_DEPTH); i++) {
        call step = read_call(json_array_get(calls, i));
        next.path[i] = call_key(&step);
    }
    if (next.allocs > 0)
        g_array_append_val(result->sites, next);
    return true;
}

// ---- Live memory ----

static double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static void read_live(side *result, const json_t *live, const json_t *sites, const profile_options *options) {
    const json_t *peak = json_object_get(live, "peak"), *steady = json_object_get(live, "steady_growth");
    result->has_live = json_is_object(peak);
    result->live[HELD_AT_PEAK] = (double)count_at(peak, "bytes");
    result->live[HELD_GROWTH] = number_at(json_object_get(live, "growth"), "bytes");
    result->live[HELD_STEADY_RATE] = MAX(0, number_at(steady, "bytes_per_frame"));
    result->unlisted_at_peak =
        (double)count_at(json_array_get(json_object_get(peak, "sites"), LIVE_LISTED - 1), "bytes");
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const json_t *object = json_array_get(sites, i);
        side_holder next = {read_call(object),
                            json_is_true(json_object_get(object, "driver")),
                            {(double)count_at(object, "bytes_at_peak"), number_at(object, "growth_bytes"),
                             MAX(0, number_at(object, "steady_bytes_per_frame")),
                             (double)count_at(object, "slack_bytes")}};
        result->live[HELD_SLACK] += next.amounts[HELD_SLACK];
        if (!(next.is_driver && options->ignores_driver) &&
            share_kept(json_object_get(object, "stacks"), INFINITY, options->ignores) > 0)
            g_array_append_val(result->holders, next);
    }
}

// ---- The whole ----

// Of each frame's `key`, less its `part` unless that is NULL.
static side_spread spread_of_frames(const side *result, const json_t *frames, const char *key,
                                    const char *part) {
    uint32_t count = (uint32_t)json_array_size(frames);
    uint64_t *values = g_new(uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t all = count_at(json_array_get(frames, i), key);
        values[i] = all - (part ? MIN(all, count_at(json_array_get(frames, i), part)) : 0);
    }
    side_spread figure =
        side_spread_of(values, sizeof *values, (uint32_t)MIN(result->startup_frames, count), count);
    g_free(values);
    return figure;
}

static bool read_spread(const side *result, json_t *report, const char *key, side_spread *figure,
                        json_error_t *error) {
    *figure = spread_of_frames(result, json_object_get(report, "frames"), key, NULL);
    return json_unpack_ex(report, error, 0, "{s{s{sF sF sF}}}", "summary", key, "median", &figure->median,
                          "worst", &figure->worst, "total", &figure->total) == 0;
}

static void read_builds(side *result, json_t *builds) {
    for (void *at = json_object_iter(builds); at; at = json_object_iter_next(builds, at))
        g_hash_table_insert(result->builds, (void *)intern_printable(json_object_iter_key(at)),
                            (void *)intern_printable(json_string_value(json_object_iter_value(at))));
}

static bool read_report(side *result, json_t *report, const profile_options *options, json_error_t *error) {
    json_t *summary, *sites;
    json_int_t frames;
    if (json_unpack_ex(report, error, 0, "{so so}", "summary", &summary, "sites", &sites) != 0 ||
        json_unpack_ex(sites, error, 0, "[]") != 0 ||
        json_unpack_ex(summary, error, 0, "{sI}", "frames", &frames) != 0)
        return false;
    result->frames = (uint64_t)MAX(frames, 0);
    result->startup_frames = count_at(json_object_get(report, "startup"), "frames");
    result->command = text_at(report, "command");
    // The first release's summary lacks these two.
    result->cpu_ns = spread_of_frames(result, json_object_get(report, "frames"), "cpu_ns", NULL);
    result->game_allocs =
        spread_of_frames(result, json_object_get(report, "frames"), "allocs", "driver_allocs");
    read_live(result, json_object_get(report, "live"), sites, options);
    read_builds(result, json_object_get(report, "builds"));
    for (size_t i = 0; i < json_array_size(sites) && frames > 0; i++)
        if (!read_site(result, json_array_get(sites, i), options, error))
            return false;
    return read_spread(result, report, "allocs", &result->allocs, error) &&
           read_spread(result, report, "driver_allocs", &result->driver_allocs, error) &&
           read_spread(result, report, "bytes", &result->bytes, error) &&
           read_spread(result, report, "allocator_ns", &result->allocator_ns, error) &&
           read_spread(result, report, "page_faults", &result->page_faults, error) &&
           read_spread(result, report, "ns", &result->ns, error);
}

static bool has_same_ignores(const json_t *report, const profile_options *options) {
    const json_t *patterns = json_object_get(report, "ignore");
    bool is_same = json_is_true(json_object_get(report, "ignore_driver")) == options->ignores_driver &&
                   json_array_size(patterns) == (options->ignores ? options->ignores->len : 0);
    for (size_t i = 0; is_same && i < json_array_size(patterns); i++) {
        const char *pattern = json_string_value(json_array_get(patterns, i));
        is_same = pattern && g_ptr_array_find_with_equal_func(options->ignores, pattern, g_str_equal, NULL);
    }
    return is_same;
}

static void tell_limits(const side *result, const json_t *report, const char *name,
                        const profile_options *options) {
    if (!has_same_ignores(report, options))
        complain("%s was made with other --ignore options. These ones apply to its sites' busiest stacks and "
                 "not to "
                 "its totals, and what it left out stays out.",
                 name);
    uint64_t last = result->startup_frames + result->frames - 1;
    if ((options->has_first && options->first != result->startup_frames) ||
        (options->has_last && options->last != last))
        complain("%s is a report of frames %s to %s, and --range cannot change that.", name,
                 AS_COUNT(result->startup_frames), AS_COUNT(last));
}

bool read_stored_report(side *result, const char *path, const profile_options *options) {
    json_auto_t *report = load_report(path);
    if (!report)
        return false;
    const char *name = intern_printable(path);
    if (json_integer_value(json_object_get(report, "version")) != REPORT_JSON_VERSION) {
        complain("%s is not from `neap report --json`, or is from a later version of it.", name);
        return false;
    }
    const char *allocator = json_string_value(json_object_get(report, "allocator"));
    if (g_ascii_strcasecmp(allocator ? allocator : "malloc",
                           options->allocator ? intern_printable(options->allocator) : "malloc") != 0) {
        complain("%s is a report of --allocator %s. Give the same here, or save it anew.", name,
                 allocator ? intern_printable(allocator) : "malloc");
        return false;
    }
    json_error_t error;
    if (!read_report(result, report, options, &error)) {
        complain("%s is not as `neap report --json` wrote it: %s.", name, intern_printable(error.text));
        return false;
    }
    json_t *notes = json_object_get(report, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (json_is_string(json_array_get(notes, i)))
            complain("%s: %s", name, intern_printable(json_string_value(json_array_get(notes, i))));
    if (result->frames == 0)
        return true;
    tell_limits(result, report, name, options);
    if (options->ignores_driver) {
        result->allocs = result->game_allocs;
        result->driver_allocs = (side_spread){0};
    }
    return true;
}
