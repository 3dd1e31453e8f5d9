#include "comparison.h"

#include <err.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const version_names[VERSION_COUNT] = {"malloc", "mimalloc", "neap-pointers", "neap"};

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    exit(1);
}

uint32_t parse_count(struct argp_state *state, const char *option, const char *text, uint32_t least,
                     uint32_t most) {
    char *end;
    long long count = strtoll(text, &end, 10);
    if (end == text || *end != '\0' || count < least || count > most)
        argp_error(state, "%s takes a whole number from %" PRIu32 " to %" PRIu32, option, least, most);
    return (uint32_t)count;
}

// ---- Measuring -------------------------------------------------------------------------------------------

outcome *outcome_create(uint32_t frames) {
    size_t size = sizeof(outcome) + frames * sizeof(uint64_t);
    outcome *result = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (result == MAP_FAILED)
        fail("out of memory");
    result->frames = frames;
    return result;
}

static void keep_advice(outcome *result, const neap_telemetry *telemetry) {
    unsigned i = 0;
    for (; i < MAX_WATCHED && neap_telemetry_advice(telemetry, i, &result->advice[i]); i++) {
        snprintf(result->names[i], NEAP_NAME_SIZE, "%s", result->advice[i].name);
        result->advice[i].name = result->names[i];
    }
    result->advice_count = i;
}

void outcome_add_round(outcome *result, const neap_telemetry *telemetry, uint64_t checksum) {
    if (result->rounds > 0 && result->checksum != checksum)
        fail("two rounds of one version gave different checksums");
    for (uint32_t i = 0; i < result->frames; i++) {
        const neap_frame_report *frame = neap_telemetry_frame(telemetry, i);
        if (result->rounds == 0 || frame->ns < result->best_ns[i])
            result->best_ns[i] = frame->ns;
        if (frame->ns > result->raw_worst_ns)
            result->raw_worst_ns = frame->ns;
        result->heap_calls += frame->heap_calls;
        result->page_faults += frame->page_faults;
    }
    result->rounds++;
    result->checksum = checksum;
    keep_advice(result, telemetry);
}

static void run_in_child(round_runner *run, version which, const void *context, outcome *result) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        run(which, context, result);
        _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        err(1, "cannot run a round");
    if (WIFSIGNALED(status))
        fail("the %s version died: %s", version_names[which], strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) != 0)
        exit(WEXITSTATUS(status)); // it has said why
}

void run_rounds(round_runner *run, const void *context, uint32_t rounds, outcome *results[VERSION_COUNT]) {
    for (uint32_t round = 0; round < rounds; round++)
        for (version which = 0; which < VERSION_COUNT; which++)
            if (results[which])
                run_in_child(run, which, context, results[which]);
}

// ---- Printing --------------------------------------------------------------------------------------------

enum { MEAN, P99, WORST, RAW_WORST, HEAP_CALLS, PAGE_FAULTS, FIGURE_COUNT };

static const char *const figure_titles[FIGURE_COUNT] = {
    "mean frame, us", "p99 frame, us",      "worst frame, us",
    "  with noise",   "heap calls a frame", "page faults a frame",
};

static int compare_times(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static void work_out_figures(outcome *result, double figures[FIGURE_COUNT]) {
    uint32_t frames = result->frames;
    qsort(result->best_ns, frames, sizeof *result->best_ns, compare_times);
    uint64_t total_ns = 0;
    for (uint32_t i = 0; i < frames; i++)
        total_ns += result->best_ns[i];
    uint32_t p99_rank = frames - frames / 100;
    double frames_run = (double)frames * result->rounds;
    figures[MEAN] = (double)total_ns / frames / 1000;
    figures[P99] = (double)result->best_ns[p99_rank - 1] / 1000;
    figures[WORST] = (double)result->best_ns[frames - 1] / 1000;
    figures[RAW_WORST] = (double)result->raw_worst_ns / 1000;
    figures[HEAP_CALLS] = (double)result->heap_calls / frames_run;
    figures[PAGE_FAULTS] = (double)result->page_faults / frames_run;
}

// A count is printed as 0 only if it is 0.
static void print_figure(int figure, version which, const outcome *result, double value) {
    if (figure == HEAP_CALLS && which == WITH_MIMALLOC && result->heap_calls == 0)
        printf(" %16s", "-"); // neap::count does not see them
    else if (figure >= HEAP_CALLS && value < 1)
        printf(" %16.2g", value);
    else
        printf(" %16.1f", value);
}

static void print_speed_ups(outcome *results[VERSION_COUNT], double figures[VERSION_COUNT][FIGURE_COUNT]) {
    static const struct {
        const char *title;
        version of, over;
    } lines[] = {
        {"neap over malloc", WITH_NEAP, WITH_MALLOC},
        {"  by the allocators", WITH_NEAP_POINTERS, WITH_MALLOC},
        {"  by the layout", WITH_NEAP, WITH_NEAP_POINTERS},
        {"neap over mimalloc", WITH_NEAP, WITH_MIMALLOC},
        {"  by the allocators", WITH_NEAP_POINTERS, WITH_MIMALLOC},
    };
    printf("%-20s %16s %16s %16s\n", "speed", "mean", "p99", "worst");
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        if (!results[lines[i].of] || !results[lines[i].over])
            continue;
        printf("%-20s", lines[i].title);
        for (int figure = MEAN; figure <= WORST; figure++)
            printf(" %15.2fx", figures[lines[i].over][figure] / figures[lines[i].of][figure]);
        printf("\n");
    }
    printf("\n");
}

void print_comparison(outcome *results[VERSION_COUNT]) {
    version shown[VERSION_COUNT] = {0};
    size_t count = 0;
    double figures[VERSION_COUNT][FIGURE_COUNT] = {0};
    printf("\n%-20s", "");
    for (version which = 0; which < VERSION_COUNT; which++) {
        if (!results[which])
            continue;
        shown[count++] = which;
        work_out_figures(results[which], figures[which]);
        printf(" %16s", version_names[which]);
    }
    const outcome *first = results[shown[0]];
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        if (figure == RAW_WORST && first->rounds == 1)
            continue;
        printf("\n%-20s", figure_titles[figure]);
        for (size_t i = 0; i < count; i++)
            print_figure(figure, shown[i], results[shown[i]], figures[shown[i]][figure]);
    }
    printf("\n%-20s", "checksum");
    for (size_t i = 0; i < count; i++)
        printf(" %016" PRIx64, results[shown[i]]->checksum);
    printf("\n\n");
    for (size_t i = 0; i < count; i++)
        if (results[shown[i]]->checksum != first->checksum)
            fail("the versions gave different checksums");
    if (count > 1)
        print_speed_ups(results, figures);
}

void print_advice(const outcome *result) {
    if (!result || result->advice_count == 0)
        return;
    printf("%-20s %10s %10s %10s %10s\n", "", "capacity", "peak", "evicted", "advice");
    for (unsigned i = 0; i < result->advice_count; i++) {
        const neap_advice *advice = &result->advice[i];
        printf("%-20s %10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %s\n", advice->name,
               advice->stats.capacity, advice->stats.peak, advice->stats.evictions, advice->capacity,
               advice->unit == NEAP_BYTES ? "bytes" : "items");
    }
    printf("\n");
}
