#include "tuner/search.h"

#include "base/error.h"
#include "base/threads.h"
#include "database/transfer.h"
#include "tuner/contest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_REFERENCE_SECONDS 0.1

_Static_assert(CLP_CHOICE_TEXT_SIZE <= CLPOOL_VARIANT_TEXT_SIZE, "a report holds any choice");

static clpool_status wait_for_entry(clp_contest *contest, clpool_error *error)
{
    for (;;) {
        bool claimed;
        CLP_TRY(clp_journal_claim(&contest->journal, &claimed, error));
        if (claimed)
            return CLPOOL_OK;
        CLP_TRY(clp_contest_announce(contest, CLPOOL_TUNE_WAITING, "", error));
        clp_sleep(100);
    }
}

static bool is_already_tuned(const clp_search_job *job, const clp_record *record)
{
    /* The file keeps the budget to the nearest millisecond. */
    const bool searched_as_long = record->budget_seconds + 1e-3 > job->options.budget_seconds;
    const clp_sizes sizes = clp_sizes_of(job->layer);
    clp_recipe recipe;
    return record->finished && searched_as_long && !job->options.retune &&
           clp_transfer_choice(record->choice, &sizes, job->layer, job->facts, &recipe, NULL) ==
               CLPOOL_OK;
}

/* Returns whether an unfinished search goes on. */
static bool resume_or_restart(clp_contest *contest)
{
    clp_record *record = &contest->record;
    const clpool_tune_options *options = &contest->job->options;
    const bool resumes = !record->finished && record->trial_count && !options->retune;
    if (options->retune)
        record->trial_count = 0;
    if (!resumes) {
        clp_record_prune(record, false);
        record->tried = record->trial_count;
        record->spent_seconds = 0;
    }
    /* This tuner holds the entry's lock, so the one that marked the trial is gone. */
    for (size_t i = 0; i < record->trial_count; i++)
        if (record->trials[i].outcome == CLP_TRIAL_RUNNING)
            clp_contest_reject(contest, &record->trials[i], CLP_TRIAL_INTERRUPTED,
                               "the tuner died while it was running");
    record->finished = false;
    record->budget_seconds = options->budget_seconds;
    return resumes;
}

/* Where the reference is too slow to give every answer, candidates meet a sample of them. */
static clpool_status prepare(clp_contest *contest, clpool_error *error)
{
    const clp_testbed *bed = &contest->job->testbed;
    const double allowed = fmax(contest->job->options.budget_seconds / 4, LEAST_REFERENCE_SECONDS);
    bool is_complete;
    CLP_TRY(clp_contest_announce(contest, CLPOOL_TUNE_PREPARING, "", error));
    CLP_TRY(bed->prepare(bed->self, &is_complete, error));
    const double end = clp_contest_elapsed(contest) + allowed;
    while (!is_complete && clp_contest_elapsed(contest) < end) {
        CLP_TRY(clp_contest_announce(contest, CLPOOL_TUNE_PREPARING, "", error));
        CLP_TRY(bed->prepare(bed->self, &is_complete, error));
    }
    if (!is_complete)
        clp_log(contest->job->logger, CLPOOL_LOG_INFO,
                "verifying a sample of the output, as all of it would not fit the budget");
    return CLPOOL_OK;
}

static clpool_status search(clp_contest *contest, clpool_error *error)
{
    const clp_testbed *bed = &contest->job->testbed;
    const double spent = contest->record.spent_seconds;
    contest->start = bed->seconds(bed->self) - spent;
    CLP_TRY(clp_contest_save(contest, error));
    CLP_TRY(prepare(contest, error));
    contest->preparing_seconds = clp_contest_elapsed(contest) - spent;

    CLP_TRY(clp_run_trials(contest, error));
    CLP_TRY(clp_run_final(contest, error));
    contest->record.finished = true;
    clp_record_prune(&contest->record, true);
    return clp_contest_save(contest, error);
}

static void fill_report(const clp_record *record, clpool_tune_report *report)
{
    const bool default_won = strcmp(record->choice, CLP_DEFAULT_CHOICE) == 0;
    snprintf(report->default_variant, sizeof report->default_variant, "%s", record->default_choice);
    snprintf(report->variant, sizeof report->variant, "%s",
             default_won ? record->default_choice : record->choice);
    report->default_us = record->default_us;
    report->tuned_us = record->choice_us;
    report->tried = (uint32_t)record->tried;
    report->wrong = (uint32_t)clp_record_count(record, CLP_TRIAL_WRONG);
    report->failed =
        (uint32_t)(record->trial_count - clp_record_count(record, CLP_TRIAL_TIMED)) - report->wrong;
}

static clpool_status report_wrong_trial(const clp_record *record, clpool_error *error)
{
    for (const clp_trial *trial = record->trials; trial < record->trials + record->trial_count;
         trial++)
        if (trial->outcome == CLP_TRIAL_WRONG)
            return CLP_FAIL(error, CLPOOL_MISMATCH, "the candidate %s was wrong: %s", trial->choice,
                            trial->detail);
    return CLPOOL_OK;
}

static clpool_status tune_entry(clp_contest *contest, clpool_tune_report *report,
                                clpool_error *error)
{
    clp_record *record = &contest->record;
    CLP_TRY(wait_for_entry(contest, error));
    CLP_TRY(clp_journal_load(&contest->journal, record, error));
    report->already_tuned = is_already_tuned(contest->job, record);
    if (!report->already_tuned) {
        report->resumed = resume_or_restart(contest);
        CLP_TRY(search(contest, error));
    }
    fill_report(record, report);
    return report_wrong_trial(record, error);
}

clpool_status clp_search_run(const clp_search_job *job, clpool_tune_report *report,
                             clpool_error *error)
{
    *report = (clpool_tune_report){.struct_size = sizeof *report};
    if (job->layer->info.output_elements == 0)
        return CLPOOL_OK;
    clp_contest *contest = calloc(1, sizeof *contest);
    if (!contest)
        return CLP_NO_MEMORY(error, "the tuner");
    contest->job = job;
    clpool_status status =
        clp_journal_open(&contest->journal, job->path, job->device, job->layer, error);
    if (status == CLPOOL_OK) {
        status = tune_entry(contest, report, error);
        job->testbed.release(job->testbed.self, contest->pacer.plan);
        clp_journal_close(&contest->journal);
    }
    free(contest);
    return status;
}
