#include "cli/report.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void clp_say(const char *format, ...)
{
    char line[2 * CLPOOL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    /* clang-tidy 14 forgets va_start in a file that is compiled twice, as tests do this one. */
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    /* Messages quote files, whose bytes must not steer the terminal. */
    for (char *at = line; *at; at++)
        if (iscntrl((unsigned char)*at) && *at != '\n' && *at != '\t')
            *at = '?';
    fprintf(stderr, "clpool: %s\n", line);
}

clp_exit clp_report(const char *subject, const clpool_error *error)
{
    clp_say("%s%s%s", subject ? subject : "", subject ? ": " : "", error->message);
    switch (error->status) {
    case CLPOOL_INVALID_PROBLEM:
    case CLPOOL_INVALID_ARGUMENT:
    case CLPOOL_FILE_ERROR:
        return CLP_EXIT_BAD_INPUT;
    default:
        return CLP_EXIT_FAILED;
    }
}
