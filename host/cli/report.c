#include "cli/report.h"

#include "base/error.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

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

/* A file error ends with the system's own words. These say that nothing is wrong with the file. */
static bool blames_the_disk(const char *message)
{
    static const int faults[] = {
        ENOSPC,
        EFBIG,
        EIO,
#ifdef EDQUOT
        EDQUOT,
#endif
    };
    const char *cause = strrchr(message, ':');
    for (size_t i = 0; cause && cause[1] && i < CLP_COUNT_OF(faults); i++)
        if (strcmp(cause + 2, strerror(faults[i])) == 0)
            return true;
    return false;
}

clp_exit clp_report(const char *subject, const clpool_error *error)
{
    clp_say("%s%s%s", subject ? subject : "", subject ? ": " : "", error->message);
    switch (error->status) {
    case CLPOOL_INVALID_PROBLEM:
    case CLPOOL_INVALID_ARGUMENT:
        return CLP_EXIT_BAD_INPUT;
    case CLPOOL_FILE_ERROR:
        return blames_the_disk(error->message) ? CLP_EXIT_FAILED : CLP_EXIT_BAD_INPUT;
    default:
        return CLP_EXIT_FAILED;
    }
}
