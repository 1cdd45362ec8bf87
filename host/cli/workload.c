#include "cli/workload.h"

#include "base/error.h"
#include "base/filesystem.h"
#include "cli/warnings.h"
#include "problem/language.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_LINE 65535
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

/* Names go into tables and JSON, so they must be plain UTF-8. */
static clpool_status clean_text(char *text, clpool_error *error)
{
    for (char *at = text; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    json_t *string = json_string(text);
    const bool is_utf8 = string != NULL;
    json_decref(string);
    return is_utf8 ? CLPOOL_OK
                   : CLP_FAIL(error, CLPOOL_FILE_ERROR, "not UTF-8: save it as UTF-8 text");
}

static clpool_status append(clp_workload *workload, const char *name, const char *problem,
                            clpool_error *error)
{
    clp_layer layer;
    char text[CLPOOL_PROBLEM_TEXT_SIZE];
    CLP_TRY(clp_layer_parse(problem, &layer, error));
    clp_print(&layer.problem, &(clp_text){.data = text, .size = sizeof text});

    clp_workload_item *items = realloc(workload->items, (workload->count + 1) * sizeof *items);
    if (items) {
        workload->items = items;
        clp_workload_item *item = &items[workload->count++];
        *item = (clp_workload_item){strdup(*name ? name : text), strdup(text), layer};
        if (item->name && item->text)
            return CLPOOL_OK;
    }
    return CLP_FAIL(error, CLPOOL_OUT_OF_MEMORY, "out of memory for the workload");
}

/* A comment starts at any '#' but one inside a word of the name, as in "pool#2 | ...". */
static void cut_comment(char *line)
{
    for (char *mark = line; (mark = strchr(mark, '#')); mark++) {
        const bool starts_word = mark == line || isspace((unsigned char)mark[-1]);
        const bool follows_problem = memchr(line, '=', (size_t)(mark - line)) != NULL;
        if (starts_word || follows_problem) {
            *mark = '\0';
            return;
        }
    }
}

static clpool_status append_line(clp_workload *workload, char *line, clpool_error *error)
{
    /* On any line, since files get concatenated. */
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    cut_comment(line);
    CLP_TRY(clean_text(line, error));
    char *bar = strrchr(line, '|');
    if (!bar)
        return *trim(line) ? append(workload, "", line, error) : CLPOOL_OK;
    *bar = '\0';
    return append(workload, trim(line), bar + 1, error);
}

/* Ends at LF, CRLF or CR. Unlike getline it is bounded, so a file that is not text fails early. */
static clpool_status read_line(FILE *file, char line[LONGEST_LINE + 1], clpool_error *error)
{
    size_t length = 0;
    int c;
    while ((c = getc(file)) != EOF && c != '\n' && c != '\r') {
        if (c == '\0')
            return CLP_FAIL(error, CLPOOL_FILE_ERROR,
                            "a zero byte, as in UTF-16 or binary files: save it as UTF-8 text");
        if (length == LONGEST_LINE)
            return CLP_FAIL(error, CLPOOL_FILE_ERROR, "the line is longer than %d bytes",
                            LONGEST_LINE);
        line[length++] = (char)c;
    }
    line[length] = '\0';
    if (c == '\r' && (c = getc(file)) != '\n')
        ungetc(c, file);
    return ferror(file) ? CLP_FAIL(error, CLPOOL_FILE_ERROR, "%s", strerror(errno)) : CLPOOL_OK;
}

static clpool_status append_lines(clp_workload *workload, FILE *file, const char *path,
                                  clpool_error *error)
{
    char line[LONGEST_LINE + 1] = "";
    clpool_error cause;
    for (size_t number = 1; !feof(file); number++)
        if (read_line(file, line, &cause) != CLPOOL_OK ||
            append_line(workload, line, &cause) != CLPOOL_OK)
            return CLP_FAIL(error, cause.status, "%s:%zu: %s", path, number, cause.message);
    if (workload->count == 0)
        return CLP_FAIL(error, CLPOOL_FILE_ERROR, "%s holds no problem", path);
    return CLPOOL_OK;
}

static clpool_status append_file(clp_workload *workload, const char *path, clpool_error *error)
{
    if (strcmp(path, "-") == 0)
        return append_lines(workload, stdin, "standard input", error);
    FILE *file = clp_open_stream(path);
    if (!file)
        return CLP_FAIL(error, CLPOOL_FILE_ERROR, "%s: %s", path, strerror(errno));
    const clpool_status status = append_lines(workload, file, path, error);
    fclose(file);
    return status;
}

static clpool_status append_arguments(clp_workload *workload, const clp_options *options,
                                      clpool_error *error)
{
    for (size_t i = 0; i < options->problem_count; i++) {
        const char *argument = options->problems[i];
        char line[LONGEST_LINE + 1];
        clpool_error cause;
        snprintf(line, sizeof line, "%s", argument);
        if (append_line(workload, line, &cause) == CLPOOL_OK)
            continue;
        const char *hint = strpbrk(argument, " \t") ? ""
                           : options->problem_count > 1
                               ? " (each PROBLEM is one argument, so put it in quotes)"
                               : " (a workload file goes after -f)";
        return CLP_FAIL(error, cause.status, "%s%s, in PROBLEM %zu", cause.message, hint, i + 1);
    }
    if (workload->count == 0)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "PROBLEM or -f WORKLOAD is missing");
    return CLPOOL_OK;
}

clpool_status clp_workload_load(const clp_options *options, clp_workload *workload,
                                clpool_error *error)
{
    *workload = (clp_workload){0};
    if (options->workload && options->problem_count)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "give PROBLEM or -f WORKLOAD, not both");
    const clpool_status status = options->workload ? append_file(workload, options->workload, error)
                                                   : append_arguments(workload, options, error);
    if (status != CLPOOL_OK)
        clp_workload_free(workload);
    for (size_t i = 0; i < workload->count; i++)
        clp_warn_of_problem(workload->items[i].name, &workload->items[i].layer);
    return status;
}

void clp_workload_free(clp_workload *workload)
{
    for (size_t i = 0; i < workload->count; i++) {
        free(workload->items[i].name);
        free(workload->items[i].text);
    }
    free(workload->items);
    *workload = (clp_workload){0};
}
