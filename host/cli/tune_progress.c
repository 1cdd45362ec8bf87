#include "cli/tune_progress.h"

#include "base/console.h"
#include "cli/tune_stop.h"

#include <stdio.h>

#define BAR_WIDTH 20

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
    char line[512];
    const int filled = (int)(progress->fraction * BAR_WIDTH);
    snprintf(line, sizeof line, "%zu/%zu [%-*.*s] %3.0f%% %.24s, %u tried: %s", shown->number,
             shown->count, BAR_WIDTH, filled, "####################", 100 * progress->fraction,
             shown->name, progress->tried, activity(progress));
    /* A log gets a line for each quarter, where a terminal gets one line redrawn. */
    const int step = progress->stage == CLPOOL_TUNE_WAITING ? 1 : 2 + (int)(4 * progress->fraction);
    const int width = clp_terminal_width();
    if (width)
        fprintf(stderr, "%.*s" CLP_ERASE_TO_END "\r", width - 1, line);
    else if (step != shown->last_step)
        fprintf(stderr, "%s\n", line);
    shown->last_step = step;
    return !clp_stop_requested();
}

void clp_progress_clear(void)
{
    if (clp_terminal_width())
        fputs(CLP_ERASE_TO_END, stderr);
}
