/* The tuner's progress bar, on stderr. */
#ifndef CLP_CLI_TUNE_PROGRESS_H
#define CLP_CLI_TUNE_PROGRESS_H

#include "cli/progress.h"

#include <clpool/tune.h>

/* For problem `number` of `count`, from 1. */
typedef struct clp_progress_bar {
    const char *name;
    size_t number, count;
    int last_step; /* starts at 0 */
} clp_progress_bar;

/* A clpool_tune_progress_fn for a clp_progress_bar. It cancels once a stop is requested. */
bool clp_progress_show(void *bar, const clpool_tune_progress *progress);

#endif
