#include "base/error.h"
#include "cli/commands.h"
#include "cli/device.h"
#include "cli/tune_progress.h"
#include "cli/tune_stop.h"
#include "cli/workload.h"
#include "runtime/context.h"
#include "tuner/journal.h"
#include "tuner/search.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct result {
    const clp_workload_item *item;
    clpool_tune_report report;
} result;

static void print_json(const result *row, const clp_cli_device *device)
{
    const clpool_tune_report *report = &row->report;
    json_t *object =
        json_pack("{ss ss ss ss sf ss sf si si si sb sb}", "name", row->item->name, "problem",
                  row->item->text, "device", clp_context_identity(device->context).name,
                  "default_variant", report->default_variant, "default_us", report->default_us,
                  "variant", report->variant, "tuned_us", report->tuned_us, "tried",
                  (int)report->tried, "wrong", (int)report->wrong, "failed", (int)report->failed,
                  "already_tuned", report->already_tuned, "resumed", report->resumed);
    json_dumpf(object, stdout, JSON_REAL_PRECISION(7));
    json_decref(object);
    putchar('\n');
    fflush(stdout);
}

static void print_row(const result *row, int name_width)
{
    const clpool_tune_report *report = &row->report;
    printf("%-*s ", name_width, row->item->name);
    if (report->tried == 0) {
        puts("nothing to tune: the output is empty");
        return;
    }
    if (report->default_us > 0 && report->tuned_us > 0)
        printf("%11.1f %11.1f %7.2fx", report->default_us, report->tuned_us,
               report->default_us / report->tuned_us);
    else
        printf("%11s %11.1f %8s", "-", report->tuned_us, "-");
    printf(" %5u %7u  %s%s%s\n", report->tried, report->wrong + report->failed, report->variant,
           strcmp(report->variant, report->default_variant) == 0 ? " (the default)" : "",
           report->already_tuned ? " (already tuned)"
           : report->resumed     ? " (resumed)"
                                 : "");
}

static void print_table(const result *rows, size_t count, const clp_cli_device *device,
                        const char *db)
{
    int name_width = (int)strlen("problem");
    bool any_earlier = false;
    for (const result *row = rows; row < rows + count; row++) {
        if ((int)strlen(row->item->name) > name_width)
            name_width = (int)strlen(row->item->name);
        any_earlier |= row->report.already_tuned;
    }
    printf("%s\n%-*s %11s %11s %8s %5s %7s  %s\n", device->info.name, name_width, "problem",
           "before (us)", "after (us)", "speed-up", "tried", "skipped", "variant");
    for (const result *row = rows; row < rows + count; row++)
        print_row(row, name_width);
    char path[CLP_PATH_SIZE];
    if (clp_tuning_path(db, path, NULL) == CLPOOL_OK)
        printf("Tuning file: %s\n", path);
    if (any_earlier)
        puts("To search an already tuned problem again, give --retune or a larger --budget.");
}

/* The command under way. */
typedef struct tuning {
    const clp_options *options;
    const clp_cli_device *device;
    const clp_workload *workload;
    result *rows; /* those done, and then the one being tuned */
    size_t done;
} tuning;

static void print_results(const tuning *run)
{
    if (run->done && !run->options->json)
        print_table(run->rows, run->done, run->device, run->options->db);
}

/* Leaves the file and the terminal as a cancelled search does. */
static void abandon(void *user)
{
    const tuning *run = user;
    const clp_device_identity identity = clp_context_identity(run->device->context);
    clp_journal journal;
    if (clp_journal_open(&journal, run->options->db, &identity, &run->rows[run->done].item->layer,
                         NULL) == CLPOOL_OK)
        clp_journal_abandon(&journal);
    clp_progress_clear();
    clp_say(CLP_CANCELLED_MESSAGE);
    print_results(run);
}

static clpool_status tune_item(const tuning *run, size_t at, clpool_error *error)
{
    result *row = &run->rows[run->done];
    *row = (result){&run->workload->items[at], {.struct_size = sizeof row->report}};
    clp_progress_bar bar = {
        .name = row->item->name, .number = at + 1, .count = run->workload->count};
    const clpool_tune_options options = {
        .struct_size = sizeof options,
        .budget_seconds = run->options->budget_seconds,
        .progress = clp_progress_show,
        .progress_user = &bar,
        .retune = run->options->retune,
    };
    clp_stop_begin_long_call();
    const clpool_status status =
        clpool_tune(run->device->context, &row->item->layer.problem, &options, &row->report, error);
    clp_stop_end_long_call();
    clp_progress_clear();
    return status;
}

static clp_exit tune_items(tuning *run)
{
    clp_exit outcome = CLP_EXIT_DONE;
    for (size_t at = 0; at < run->workload->count; at++) {
        clpool_error error;
        const clpool_status status = tune_item(run, at, &error);
        if (status == CLPOOL_OK || status == CLPOOL_MISMATCH) {
            if (run->options->json)
                print_json(&run->rows[run->done], run->device);
            run->done++;
        }
        /* Only these would stop the other problems too. */
        const bool stops = status == CLPOOL_CANCELLED || status == CLPOOL_FILE_ERROR;
        if (status != CLPOOL_OK)
            outcome = clp_report(stops ? NULL : run->workload->items[at].name, &error);
        if (stops)
            break;
    }
    return outcome;
}

static clp_exit tune_workload(const clp_options *options, const clp_cli_device *device,
                              const clp_workload *workload)
{
    tuning run = {options, device, workload, calloc(workload->count, sizeof *run.rows), 0};
    clpool_error error;
    const clpool_status status =
        run.rows ? clp_stop_watch(abandon, &run, &error) : CLP_NO_MEMORY(&error, "the results");
    const clp_exit outcome = status == CLPOOL_OK ? tune_items(&run) : clp_report(NULL, &error);
    if (status == CLPOOL_OK)
        clp_stop_unwatch();
    print_results(&run);
    free(run.rows);
    return outcome;
}

clp_exit clp_command_tune(const clp_options *options)
{
    clpool_error error;
    clp_workload workload;
    if (clp_workload_load(options, &workload, &error) != CLPOOL_OK)
        return clp_report(NULL, &error);
    /* The candidates run in a context of their own, so this one need not read the file. */
    clp_options untuned = *options;
    untuned.no_tuning = true;
    clp_cli_device device;
    const clp_exit outcome =
        clp_cli_device_open_opencl(&untuned, "tune", &device, &error) == CLPOOL_OK
            ? tune_workload(options, &device, &workload)
            : clp_report(NULL, &error);
    clp_cli_device_close(&device);
    clp_workload_free(&workload);
    return outcome;
}
