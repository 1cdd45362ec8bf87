#include "cli/progress.h"

#include "base/console.h"

#include <math.h>
#include <stdio.h>

#define BAR_WIDTH 20

const char *clp_progress_bar_of(double fraction, char bar[CLP_BAR_SIZE])
{
    snprintf(bar, CLP_BAR_SIZE, "[%-*.*s] %3d%%", BAR_WIDTH, (int)(fraction * BAR_WIDTH),
             "####################", (unsigned char)lround(100 * fraction));
    return bar;
}

void clp_progress_draw(const char *line, int step, int *last_step)
{
    const int width = clp_terminal_width();
    if (width)
        fprintf(stderr, "%.*s" CLP_ERASE_TO_END "\r", width - 1, line);
    else if (step != *last_step)
        fprintf(stderr, "%s\n", line);
    *last_step = step;
}

void clp_progress_clear(void)
{
    if (clp_terminal_width())
        fputs(CLP_ERASE_TO_END, stderr);
}
