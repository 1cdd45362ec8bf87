#include "cli/options.h"

#include "base/error.h"
#include "base/text.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef enum option_kind {
    FLAG,   /* bool */
    TEXT,   /* const char * */
    NUMBER, /* a positive double */
    NAMED,  /* one more of clp_named_files */
} option_kind;

typedef struct option_row {
    const char *name;
    const char *value_name;
    char letter;
    option_kind kind;
    size_t offset;
    unsigned commands;
    const char *help;
} option_row;

#define FIELD(kind, field) kind, offsetof(clp_options, field)
#define PLANNERS (CLP_RUN | CLP_EXPLAIN | CLP_BENCH)

/* clang-format off */
static const option_row rows[] = {
    {"input", "IN.npy", 'i', FIELD(TEXT, input), CLP_RUN,
     "the input tensor; - is standard input"},
    {"output", "OUT.npy", 'o', FIELD(TEXT, output), CLP_RUN,
     "where the result goes; - is standard output"},
    {"indices", "IDX.npy", 0, FIELD(TEXT, indices), CLP_RUN,
     "where the positions of a max_pool with indices=1 go"},
    {"operand", "NAME=FILE.npy", 0, FIELD(NAMED, operands), CLP_RUN,
     "a further input, such as a mask; explain lists a problem's"},
    {"save", "NAME=FILE.npy", 0, FIELD(NAMED, saves), CLP_RUN,
     "where a further result goes: the sum of keep_sum=1, or indices"},
    {"verify", NULL, 0, FIELD(FLAG, verify), CLP_RUN,
     "compare with the CPU reference; if they differ, write nothing"},

    {"source", NULL, 0, FIELD(FLAG, source), CLP_EXPLAIN,
     "print the program's OpenCL C"},
    {"for", "GPU", 0, FIELD(TEXT, profile), CLP_EXPLAIN,
     "plan with no driver for h100, rdna2, arc, adreno or mali; add :units=N to resize it"},

    {"file", "WORKLOAD", 'f', FIELD(TEXT, workload), CLP_BENCH | CLP_TUNE | CLP_COMPILE,
     "a file of problems, one a line; - is standard input"},
    {"json", NULL, 0, FIELD(FLAG, json), CLP_EXPLAIN | CLP_BENCH | CLP_TUNE,
     "print a line of JSON for each problem"},
    {"repeat-ms", "MS", 0, FIELD(NUMBER, repeat_ms), CLP_BENCH,
     "how long to repeat each problem"},
    {"rotate", NULL, 0, FIELD(FLAG, rotate), CLP_BENCH,
     "cycle through enough inputs to overflow the device's cache"},
    {"budget", "SECONDS", 0, FIELD(NUMBER, budget_seconds), CLP_TUNE,
     "how long to search for each problem"},
    {"retune", NULL, 0, FIELD(FLAG, retune), CLP_TUNE,
     "search again where the tuning file already has a result"},

    {"device", "D", 0, FIELD(TEXT, device), PLANNERS | CLP_TUNE | CLP_COMPILE,
     "auto, opencl, reference, an index, or part of a device's name"},
    {"variant", "V", 0, FIELD(TEXT, variant), PLANNERS | CLP_COMPILE,
     "gpu or cpu to plan as for such a device, or a variant to force"},
    {"fixed-sizes", NULL, 0, FIELD(FLAG, fixed_sizes), PLANNERS | CLP_COMPILE,
     "compile the sizes in: perhaps faster, but a program for each size"},
    {"db", "FILE", 0, FIELD(TEXT, db), PLANNERS | CLP_TUNE | CLP_COMPILE,
     "the tuning file (~/.local/share/clpool/tuning.json)"},
    {"no-tuning", NULL, 0, FIELD(FLAG, no_tuning), PLANNERS | CLP_COMPILE,
     "choose kernels by the heuristic alone"},
    {"cache-dir", "DIR", 0, FIELD(TEXT, cache_dir), PLANNERS | CLP_TUNE | CLP_COMPILE,
     "where compiled programs are kept (~/.cache/clpool/programs)"},
    {"no-cache", NULL, 0, FIELD(FLAG, no_cache), PLANNERS | CLP_TUNE,
     "neither read nor write compiled programs on disk"},
    {"no-compile", NULL, 0, FIELD(FLAG, no_compile), CLP_RUN | CLP_EXPLAIN,
     "fail where a program is not in the cache"},
    {"compiler-warnings", NULL, 0, FIELD(FLAG, compiler_warnings), PLANNERS | CLP_COMPILE,
     "compile afresh, and print the OpenCL compiler's warnings"},
    {"help", NULL, 'h', FIELD(FLAG, help), ~0U,
     "print this help"},
};
/* clang-format on */

#define ROW_COUNT CLP_COUNT_OF(rows)
#define MISUSE(error, ...) CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, __VA_ARGS__)

/* What getopt_long returns for the row: its letter, or a number past every letter. */
static int code_of(const option_row *row)
{
    return row->letter ? row->letter : 256 + (int)(row - rows);
}

static const option_row *row_of(int code)
{
    for (const option_row *row = rows; row < rows + ROW_COUNT; row++)
        if (code_of(row) == code)
            return row;
    return NULL;
}

static void describe_to_getopt(clp_command_bit command, struct option *names, clp_text *letters)
{
    clp_text_add(letters, ":");
    for (const option_row *row = rows; row < rows + ROW_COUNT; row++) {
        if (!(row->commands & command))
            continue;
        *names++ = (struct option){row->name, row->kind != FLAG, NULL, code_of(row)};
        if (row->letter)
            clp_text_add(letters, "%c%s", row->letter, row->kind == FLAG ? "" : ":");
    }
}

static clpool_status store(const option_row *row, const char *value, clp_options *options,
                           clpool_error *error)
{
    void *field = (char *)options + row->offset;
    if (row->kind == FLAG) {
        *(bool *)field = true;
        return CLPOOL_OK;
    }
    if (!value || !*value)
        return MISUSE(error, "--%s needs a value: %s", row->name, row->value_name);
    if (row->kind == NAMED) {
        clp_named_files *files = field;
        if (files->count == CLP_MOST_OPERANDS)
            return MISUSE(error, "--%s is given more than %d times", row->name, CLP_MOST_OPERANDS);
        files->given[files->count++] = value;
        return CLPOOL_OK;
    }
    if (row->kind == TEXT) {
        /* Dropping the first of two files would lose it silently. */
        if (row->letter && *(const char **)field)
            return MISUSE(error, "-%c is given twice", row->letter);
        *(const char **)field = value;
        return CLPOOL_OK;
    }
    char *end;
    const double number = clp_real_parse(value, &end, false);
    if (*end || !(number > 0) || isinf(number))
        return MISUSE(error, "--%s takes a positive number, not '%s'", row->name, value);
    *(double *)field = number;
    return CLPOOL_OK;
}

static clpool_status refuse_option(const char *word, clpool_error *error)
{
    const option_row *row = row_of(optopt);
    if (row && strncmp(word, "--", 2) == 0 && strchr(word, '='))
        return MISUSE(error, "--%s takes no value", row->name);
    if (optopt)
        return MISUSE(error, "unknown option '-%c'", optopt);
    return MISUSE(error, "unknown option '%s'", word);
}

clpool_status clp_options_parse(clp_command_bit command, int argc, char **argv,
                                clp_options *options, clpool_error *error)
{
    struct option names[ROW_COUNT + 1] = {0};
    char letters[2 * ROW_COUNT + 2];
    describe_to_getopt(command, names, &(clp_text){.data = letters, .size = sizeof letters});

    *options = (clp_options){0};
    for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
        const bool lacks_value = code == ':';
        const option_row *row = row_of(lacks_value ? optopt : code);
        if (!row)
            return refuse_option(argv[optind - 1], error);
        CLP_TRY(store(row, lacks_value ? NULL : optarg, options, error));
    }
    options->problems = argv + optind;
    options->problem_count = (size_t)(argc - optind);
    return CLPOOL_OK;
}

void clp_options_print_help(clp_command_bit command)
{
    for (const option_row *row = rows; row < rows + ROW_COUNT; row++) {
        if (!(row->commands & command))
            continue;
        char form[64];
        snprintf(form, sizeof form, "--%s %s", row->name, row->value_name ? row->value_name : "");
        const char letter[] = {'-', row->letter, ',', '\0'};
        printf("  %3s %-23s %s\n", row->letter ? letter : "", form, row->help);
    }
}

clpool_status clp_options_one_problem(const clp_options *options, const char **problem,
                                      clpool_error *error)
{
    if (options->problem_count == 0)
        return MISUSE(error, "PROBLEM is missing");
    if (options->problem_count > 1)
        return MISUSE(error, "unexpected '%.200s': PROBLEM is one argument, so put it in quotes",
                      options->problems[1]);
    *problem = options->problems[0];
    return CLPOOL_OK;
}
