#include "cli/tune_progress.h"

#include "cli/tune_stop.h"

#include <stdio.h>

static const char *activity(const clpool_tune_progress *progress)
{
    switch (progress->stage) {
    case CLPOOL_TUNE_WAITING:
        return "waiting for another tuner";
    case CLPOOL_TUNE_PREPARING:
        return "computing the reference";
    case CLPOOL_TUNE_COMPARING:
        return "comparing the finalists";
    default:
        return progress->variant;
    }
}

bool clp_progress_show(void *bar, const clpool_tune_progress *progress)
{
    clp_progress_bar *shown = bar;
    char line[512], drawn[CLP_BAR_SIZE];
    snprintf(line, sizeof line, "%zu/%zu %s %.24s, %u tried: %s", shown->number, shown->count,
             clp_progress_bar_of(progress->fraction, drawn), shown->name, progress->tried,
             activity(progress));
    const int step = progress->stage == CLPOOL_TUNE_WAITING ? 1 : 2 + (int)(4 * progress->fraction);
    clp_progress_draw(line, step, &shown->last_step);
    return !clp_stop_requested();
}
