/* The command line, parsed. An option is a field here and a row of the table in options.c. */
#ifndef CLP_CLI_OPTIONS_H
#define CLP_CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

/* What was not given is NULL, false or 0. Numbers that were given are positive and finite. */
typedef struct clp_options {
    char *const *problems;
    size_t problem_count;
    const char *workload; /* -f */

    const char *device;
    const char *variant;
    const char *db;
    const char *cache_dir;
    bool no_tuning;
    bool no_cache;
    bool json;

    /* run */
    const char *input;
    const char *output;
    const char *indices;
    bool verify;

    /* bench */
    double repeat_ms;
    bool rotate;

    /* tune */
    double budget_seconds;
    bool retune;
} clp_options;

#endif
