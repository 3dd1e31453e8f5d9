#include <neap/telemetry_print.h>

#include "../os/observers.h"
#include "printing.h"

#if __STDC_HOSTED__
#include <inttypes.h>

static bool counts_heap_calls(void) {
    uint64_t total;
    return neap_counted_heap_calls(&total);
}

static bool has_overflowed(const neap_telemetry *telemetry, unsigned index) {
    neap_advice advice;
    return neap_telemetry_advice(telemetry, index, &advice) && advice.stats.overflows != 0;
}

// ---- For people ------------------------------------------------------------------------------------------

static void print_spread(FILE *out, const char *title, neap_spread spread, double unit, int decimals) {
    fprintf(out, "%-14s %10.3f %10.*f %10.*f  (frame %" PRIu64 ")\n", title, spread.mean / unit, decimals,
            (double)spread.p99 / unit, decimals, (double)spread.worst / unit, spread.worst_frame);
}

static void print_advice(FILE *out, const neap_advice *advice) {
    const neap_stats *stats = &advice->stats;
    fprintf(out, "%12" PRIu64 " %12" PRIu64 " %9" PRIu64 " %9" PRIu64 " %12" PRIu64 "  %s  ", stats->capacity,
            stats->peak, stats->failures, stats->evictions, advice->capacity,
            advice->unit == NEAP_BYTES ? "bytes" : "items");
    neap_print_for_terminal(out, advice->name);
    if (stats->overflows != 0)
        fprintf(out, "  (%" PRIu64 " overflowed, with up to %" PRIu64 " %s in its fallback)",
                stats->overflows, stats->overflow_peak, advice->unit == NEAP_BYTES ? "bytes" : "items");
    fputc('\n', out);
}

bool neap_telemetry_print(const neap_telemetry *telemetry, FILE *out) {
    neap_summary summary = neap_telemetry_summary(telemetry);
    fprintf(out, "%7" PRIu32 " frames %10s %10s %10s\n", summary.frames, "mean", "p99", "worst");
    print_spread(out, "time, ms", summary.ns, 1e6, 3);
    print_spread(out, "page faults", summary.page_faults, 1, 0);
    if (summary.counts_heap_calls)
        print_spread(out, "heap calls", summary.heap_calls, 1, 0);
    else
        fputs("heap calls     not counted: link neap::count\n", out);

    neap_advice advice;
    for (unsigned i = 0; neap_telemetry_advice(telemetry, i, &advice); i++) {
        if (i == 0)
            fprintf(out, "\n%12s %12s %9s %9s %12s\n", "capacity", "peak", "refused", "evicted", "advice");
        print_advice(out, &advice);
    }
    return neap_print_finish(out);
}

// ---- CSV -------------------------------------------------------------------------------------------------

// The measure comes first, so that no name can start a cell and be taken for a spreadsheet's formula.
static void print_csv_title(FILE *out, const char *measure, const char *name) {
    fprintf(out, ",\"%s:", measure);
    for (; *name; name++) {
        if (*name == '"')
            fputc('"', out);
        fputc(*name, out);
    }
    fputc('"', out);
}

static void print_csv_row(FILE *out, const neap_telemetry *telemetry, const neap_frame_report *report) {
    fprintf(out, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",", report->frame, report->ns, report->page_faults);
    if (counts_heap_calls())
        fprintf(out, "%" PRIu64, report->heap_calls);
    for (unsigned i = 0; i < report->sample_count; i++) {
        const neap_sample *sample = &report->samples[i];
        fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, sample->used, sample->peak,
                sample->failures, sample->evictions);
    }
    for (unsigned i = report->sample_count; i < telemetry->watched_count; i++)
        fputs(",,,,", out);
    for (unsigned i = 0; i < telemetry->watched_count; i++) {
        if (has_overflowed(telemetry, i) && i < report->sample_count)
            fprintf(out, ",%" PRIu64, report->samples[i].overflows);
        else if (has_overflowed(telemetry, i))
            fputc(',', out);
    }
    fputc('\n', out);
}

bool neap_telemetry_print_csv(const neap_telemetry *telemetry, FILE *out) {
    fputs("frame,ns,page_faults,heap_calls", out);
    neap_advice watched;
    for (unsigned i = 0; neap_telemetry_advice(telemetry, i, &watched); i++) {
        print_csv_title(out, "used", watched.name);
        print_csv_title(out, "peak", watched.name);
        print_csv_title(out, "failures", watched.name);
        print_csv_title(out, "evictions", watched.name);
    }
    for (unsigned i = 0; neap_telemetry_advice(telemetry, i, &watched); i++)
        if (has_overflowed(telemetry, i))
            print_csv_title(out, "overflows", watched.name);
    fputc('\n', out);
    for (uint32_t i = 0; i < telemetry->kept; i++)
        print_csv_row(out, telemetry, neap_telemetry_frame(telemetry, i));
    return neap_print_finish(out);
}

// ---- JSON ------------------------------------------------------------------------------------------------

static void print_json_row(FILE *out, const neap_telemetry *telemetry, const neap_frame_report *report) {
    fprintf(out, "{\"frame\": %" PRIu64 ", \"ns\": %" PRIu64 ", \"page_faults\": %" PRIu64, report->frame,
            report->ns, report->page_faults);
    if (counts_heap_calls())
        fprintf(out, ", \"heap_calls\": %" PRIu64, report->heap_calls);
    else
        fputs(", \"heap_calls\": null", out);
    fputs(", \"allocators\": [", out);
    for (unsigned i = 0; i < report->sample_count; i++) {
        const neap_sample *sample = &report->samples[i];
        fputs(i ? ", {\"name\": " : "{\"name\": ", out);
        neap_print_json_string(out, sample->name);
        fprintf(out, ", \"used\": %" PRIu64 ", \"peak\": %" PRIu64, sample->used, sample->peak);
        fprintf(out, ", \"failures\": %" PRIu64 ", \"evictions\": %" PRIu64, sample->failures,
                sample->evictions);
        if (has_overflowed(telemetry, i))
            fprintf(out, ", \"overflows\": %" PRIu64, sample->overflows);
        fputc('}', out);
    }
    fputs("]}", out);
}

bool neap_telemetry_print_json(const neap_telemetry *telemetry, FILE *out) {
    fputs("{\"frames\": [", out);
    for (uint32_t i = 0; i < telemetry->kept; i++) {
        fputs(i ? ",\n" : "\n", out);
        print_json_row(out, telemetry, neap_telemetry_frame(telemetry, i));
    }
    fputs("\n]}\n", out);
    return neap_print_finish(out);
}
#endif
