/* Messages on stderr, and exit statuses. */
#ifndef CLP_CLI_REPORT_H
#define CLP_CLI_REPORT_H

#include "base/compiler.h"

#include <clpool/status.h>

typedef enum clp_exit {
    CLP_EXIT_DONE = 0,
    CLP_EXIT_FAILED = 1,    /* the run failed, or a result was wrong */
    CLP_EXIT_BAD_INPUT = 2, /* a bad command, problem or file */
} clp_exit;

/* Prints "clpool: ", the text and a newline. */
void clp_say(const char *format, ...) CLP_PRINTF(1, 2);

/* Prints the error, after "subject: " unless that is NULL, and returns the exit status for it. */
clp_exit clp_report(const char *subject, const clpool_error *error);

#endif
