#include "cli/options.h"

#include "base/error.h"
#include "base/text.h"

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
     "where the positions that indices=1 asks for go"},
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

    {"json", NULL, 0, FIELD(FLAG, json), CLP_CHECK,
     "print a report to paste into a bug report: it names no user, host or path"},
    {"variant", "V", 0, FIELD(TEXT, variant), CLP_CHECK,
     "check only this variant, or only the gpu or cpu family"},

    {"device", "D", 0, FIELD(TEXT, device), PLANNERS | CLP_TUNE | CLP_COMPILE | CLP_CHECK,
     "auto, opencl, reference, an index, or part of a device's name"},
    {"variant", "V", 0, FIELD(TEXT, variant), PLANNERS | CLP_COMPILE,
     "gpu or cpu to plan as for such a device, or a variant to force"},
    {"fixed-sizes", NULL, 0, FIELD(FLAG, fixed_sizes), PLANNERS | CLP_COMPILE,
     "compile the sizes in: perhaps faster, but a program for each size"},
    {"db", "FILE", 0, FIELD(TEXT, db), PLANNERS | CLP_TUNE | CLP_COMPILE,
     "the tuning file, instead of the user's own"},
    {"no-tuning", NULL, 0, FIELD(FLAG, no_tuning), PLANNERS | CLP_COMPILE,
     "choose kernels by the heuristic alone"},
    {"cache-dir", "DIR", 0, FIELD(TEXT, cache_dir), PLANNERS | CLP_TUNE | CLP_COMPILE | CLP_CHECK,
     "where compiled programs are kept, instead of the user's cache"},
    {"no-cache", NULL, 0, FIELD(FLAG, no_cache), PLANNERS | CLP_TUNE | CLP_CHECK,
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

/* The whole of a long option's name, or a start that no other shares. */
static const option_row *row_named(clp_command_bit command, const char *name, size_t length)
{
    const option_row *found = NULL;
    int count = 0;
    for (const option_row *row = rows; row < rows + ROW_COUNT; row++) {
        if (!(row->commands & command) || strncmp(row->name, name, length) != 0)
            continue;
        if (!row->name[length])
            return row;
        found = row;
        count++;
    }
    return count == 1 && length ? found : NULL;
}

static const option_row *row_lettered(clp_command_bit command, char letter)
{
    for (const option_row *row = rows; row < rows + ROW_COUNT; row++)
        if (row->commands & command && row->letter == letter)
            return row;
    return NULL;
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

/* `*word` is an option, and is moved on to its value if that is the next word. */
static clpool_status take_option(clp_command_bit command, char ***word, clp_options *options,
                                 clpool_error *error)
{
    const char *text = **word;
    const bool is_long = text[1] == '-';
    const size_t length = is_long ? strcspn(text, "=") : 2;
    const option_row *row =
        is_long ? row_named(command, text + 2, length - 2) : row_lettered(command, text[1]);
    if (!row)
        return MISUSE(error, "unknown option '%.*s'", (int)(is_long ? strlen(text) : 2), text);
    const char *value = text[length] ? text + length + is_long : NULL;
    if (row->kind == FLAG && value)
        return MISUSE(error, "--%s takes no value", row->name);
    if (row->kind != FLAG && !value && (*word)[1])
        value = *++*word;
    return store(row, value, options, error);
}

clpool_status clp_options_parse(clp_command_bit command, int argc, char **argv,
                                clp_options *options, clpool_error *error)
{
    char **problems = argv + 1;
    *options = (clp_options){.problems = problems};
    bool takes_options = true;
    for (char **word = argv + 1; word < argv + argc; word++) {
        if (!takes_options || (*word)[0] != '-' || !(*word)[1])
            problems[options->problem_count++] = *word;
        else if (strcmp(*word, "--") == 0)
            takes_options = false;
        else
            CLP_TRY(take_option(command, &word, options, error));
    }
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
