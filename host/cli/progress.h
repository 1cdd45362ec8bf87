/* A line of progress, on stderr. */
#ifndef CLP_CLI_PROGRESS_H
#define CLP_CLI_PROGRESS_H

#define CLP_BAR_SIZE 32

/* "[#####               ]  25%". Returns `bar`. */
const char *clp_progress_bar_of(double fraction, char bar[CLP_BAR_SIZE]);

/* A terminal gets one line redrawn, and a log a line for each new step. `last_step` starts at 0. */
void clp_progress_draw(const char *line, int step, int *last_step);
void clp_progress_clear(void);

#endif
