/* Splitting a line into its operator and keys. */
#include "problem/language.h"
#include "problem/validate.h"

#include <string.h>

#define BLANKS " \t\r\n\v\f"
#define NO_BREAK_SPACE "\xc2\xa0"
#define MOST_KEYS 32

static bool is_blank(char c)
{
    return c && strchr(BLANKS, c);
}

/* Text pasted from a web page has them, and no message could show the difference. */
static void blank_no_break_spaces(char *line)
{
    while ((line = strstr(line, NO_BREAK_SPACE)))
        line[0] = line[1] = ' ';
}

/* Lowers the case and drops blanks beside '=' and ',', and around an 'x' between digits. */
static void tidy(char *line)
{
    size_t length = 0;
    for (const char *text = line; *text; text++) {
        if (!is_blank(*text)) {
            line[length++] = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
            continue;
        }
        text += strspn(text, BLANKS) - 1;
        if (length == 0 || text[1] == '\0')
            continue;
        const bool after_digit = line[length - 1] >= '0' && line[length - 1] <= '9';
        const bool before_digit = text[1] >= '0' && text[1] <= '9';
        /* In "kernel= stride=2" the next word is a key, and the value is missing. */
        const char *next_end = text + 1 + strcspn(text + 1, BLANKS "=");
        const bool before_key = next_end[strspn(next_end, BLANKS)] == '=';
        const bool joins = strchr("=,", text[1]) ||
                           (strchr("=,", line[length - 1]) && !before_key) ||
                           (after_digit && strchr("xX", text[1]) && !before_key) ||
                           (line[length - 1] == 'x' && before_digit);
        if (!joins)
            line[length++] = ' ';
    }
    line[length] = '\0';
}

static clpool_status find_operator(const char *word, clpool_problem *problem, clpool_error *error)
{
    if (!word)
        return CLP_REFUSE(error, "the problem is empty: start with an operator, such as max_pool");
    for (clpool_op op = 1; clp_operator_of(op); op++) {
        if (strcmp(word, clp_operator_of(op)->name) == 0) {
            problem->op = op;
            return CLPOOL_OK;
        }
    }
    return CLP_REFUSE(error, "unknown operator '%.80s'", word);
}

static clpool_status file_value(char *word, const char **values, clpool_error *error)
{
    char *equals = strchr(word, '=');
    if (equals)
        *equals = '\0';
    const clp_key *key = clp_keys;
    while (key->name && strcmp(key->name, word) != 0)
        key++;
    if (!key->name)
        return CLP_REFUSE(error, "unknown key '%.80s'", word);
    if (!equals || !equals[1])
        return CLP_REFUSE(error, "'%s' has no value", word);
    if (values[key - clp_keys])
        return CLP_REFUSE(error, "'%s' is given twice", word);
    values[key - clp_keys] = equals + 1;
    return CLPOOL_OK;
}

static clpool_status take_from_input(const clp_key *key, const char *value,
                                     const clpool_problem *input, clpool_problem *problem,
                                     clpool_error *error)
{
    if (key->form == CLP_FORM_TYPE) {
        if (value && problem->type != input->type)
            return CLP_REFUSE(error, "'type' is %s, but the input holds %s", value,
                              clp_type(input->type)->name);
        problem->type = input->type;
        return CLPOOL_OK;
    }
    if (value && (problem->rank != input->rank ||
                  memcmp(problem->shape, input->shape, sizeof input->shape) != 0)) {
        char shape[256];
        clp_print_sizes(input->shape, input->rank,
                        &(clp_text){.data = shape, .size = sizeof shape});
        return CLP_REFUSE(error, "'shape' is %.200s, but the input's is %s", value, shape);
    }
    problem->rank = input->rank;
    memcpy(problem->shape, input->shape, sizeof input->shape);
    return CLPOOL_OK;
}

clpool_status clp_parse(const char *text, const clpool_problem *input, clp_layer *layer,
                        clpool_error *error)
{
    char line[CLPOOL_PROBLEM_TEXT_SIZE];
    if (!text)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "the problem's text is NULL");
    if (!memccpy(line, text, '\0', sizeof line))
        return CLP_REFUSE(error, "the problem's text is longer than %zu bytes", sizeof line - 1);
    blank_no_break_spaces(line);
    tidy(line);

    clpool_problem problem = {.struct_size = sizeof problem};
    const char *values[MOST_KEYS] = {0};
    char *rest;
    CLP_TRY(find_operator(strtok_r(line, " ", &rest), &problem, error));
    for (char *word; (word = strtok_r(NULL, " ", &rest));)
        CLP_TRY(file_value(word, values, error));

    for (const clp_key *key = clp_keys; key->name; key++) {
        const char *value = values[key - clp_keys];
        if (value)
            CLP_TRY(clp_parse_value(key, value, &problem, error));
        if (key->form != CLP_FORM_TYPE && key->form != CLP_FORM_SHAPE)
            continue;
        if (input)
            CLP_TRY(take_from_input(key, value, input, &problem, error));
        else if (!value)
            return CLP_REFUSE(error, "'%s' is missing", key->name);
    }
    return clp_layer_make(&problem, layer, error);
}

clpool_status clp_layer_parse(const char *text, clp_layer *layer, clpool_error *error)
{
    return clp_parse(text, NULL, layer, error);
}
