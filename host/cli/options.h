/* The command line, parsed. An option is a field here and a row of the table in options.c. */
#ifndef CLP_CLI_OPTIONS_H
#define CLP_CLI_OPTIONS_H

#include <clpool/status.h>
#include <stdbool.h>
#include <stddef.h>

/* A bit for each subcommand, to say which of them take an option. */
typedef enum clp_command_bit {
    CLP_RUN = 1 << 0,
    CLP_EXPLAIN = 1 << 1,
    CLP_BENCH = 1 << 2,
    CLP_TUNE = 1 << 3,
    CLP_COMPILE = 1 << 4,
    CLP_DEVICES = 1 << 5,
    CLP_CHECK = 1 << 6,
} clp_command_bit;

#define CLP_MOST_OPERANDS 8

/* Each NAME=FILE, as it was given. */
typedef struct clp_named_files {
    const char *given[CLP_MOST_OPERANDS];
    size_t count;
} clp_named_files;

/* What was not given is NULL, false or 0. Numbers that were given are positive and finite. */
typedef struct clp_options {
    char *const *problems;
    size_t problem_count;

    const char *device;
    const char *profile; /* --for */
    const char *variant;
    const char *db;
    const char *cache_dir;
    const char *input;
    const char *output;
    const char *indices;
    const char *workload; /* -f */

    clp_named_files operands, saves;

    double repeat_ms;
    double budget_seconds;

    bool help;
    bool no_tuning;
    bool no_cache;
    bool no_compile;
    bool compiler_warnings;
    bool fixed_sizes;
    bool verify;
    bool source;
    bool json;
    bool rotate;
    bool retune;
} clp_options;

/* argv[0] is the subcommand's name. The options point into argv, which is reordered. */
clpool_status clp_options_parse(clp_command_bit command, int argc, char **argv,
                                clp_options *options, clpool_error *error);

void clp_options_print_help(clp_command_bit command);

/* Refuses none and several. */
clpool_status clp_options_one_problem(const clp_options *options, const char **problem,
                                      clpool_error *error);

#endif
