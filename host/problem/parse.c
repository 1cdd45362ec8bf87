/* Splitting a line into its operator and keys. */
#include "base/text.h"
#include "problem/language.h"
#include "problem/spelling.h"
#include "problem/validate.h"

#include <stdio.h>
#include <string.h>

#define BLANKS " \t\r\n\v\f"
#define NO_BREAK_SPACE "\xc2\xa0"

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

static clpool_status refuse_unknown(const char *what, const char *word, const char *nearest,
                                    clpool_error *error)
{
    if (!nearest)
        return CLP_REFUSE(error, "unknown %s '%.80s'", what, word);
    return CLP_REFUSE(error, "unknown %s '%.80s': did you mean '%s'?", what, word, nearest);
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
    return refuse_unknown("operator", word, clp_nearest_operator(word), error);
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
        return refuse_unknown("key", word, clp_nearest_key(word), error);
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
                  memcmp(problem->shape, input->shape, sizeof input->shape) != 0))
        return CLP_REFUSE(error, "'shape' is %.200s, but the input's is %s", value,
                          clp_shape_text_of(input->shape, input->rank).text);
    problem->rank = input->rank;
    memcpy(problem->shape, input->shape, sizeof input->shape);
    return CLPOOL_OK;
}

static bool goes_back(const clpool_problem *problem)
{
    return clp_operator_of(problem->op)->traits & CLP_GOES_BACK;
}

/* Nobody chose the type that an array happens to have, so its sums must not be held to it. */
static void widen_sum(clpool_problem *problem)
{
    if (clp_operator_of(problem->op)->traits & CLP_WIDENS && !problem->out_type &&
        !clp_type_in(problem->type, CLP_FLOATS) && !clp_states_quantization(problem))
        problem->out_type = clp_widest_integer(problem->type);
}

static clpool_status read_keys(const char *const *values, const clpool_problem *input,
                               clpool_problem *problem, clpool_error *error)
{
    bool states_type = false;
    for (const clp_key *key = clp_keys; key->name; key++) {
        const char *value = values[key - clp_keys];
        const bool is_type = key->offset == CLP_IN_PROBLEM(type);
        if (value)
            CLP_TRY(clp_parse_value(key, value, problem, error));
        states_type |= value && is_type;
        if (!is_type && key->form != CLP_FORM_SHAPE)
            continue;
        const bool is_the_outputs = key->form == CLP_FORM_SHAPE && goes_back(problem);
        if (input && !is_the_outputs)
            CLP_TRY(take_from_input(key, value, input, problem, error));
        else if (!value)
            return CLP_REFUSE(error, "'%s' is missing%s", key->name,
                              is_the_outputs ? ": give the shape of the pool's input" : "");
    }
    if (!states_type)
        widen_sum(problem);
    return CLPOOL_OK;
}

/* A struct cannot tell a missing stride from 0, so they are counted in the text. */
static clpool_status check_stride_counts(const char *const *values, const clpool_problem *problem,
                                         clpool_error *error)
{
    clp_layer dense;
    CLP_TRY(clp_layer_make_dense(*problem, &dense, error));
    for (const clp_key *key = clp_keys; key->name; key++) {
        const char *value = values[key - clp_keys];
        const clp_tensor *tensor = &dense.tensors[key->role];
        if (!value || key->form != CLP_FORM_STRIDES)
            continue;
        int count = 1;
        for (; *value; value++)
            count += *value == ',';
        if (count != tensor->rank)
            return CLP_REFUSE(error, "'%s' needs a number for each of the %s's %d axes, and has %d",
                              key->name, tensor->name, tensor->rank, count);
    }
    return CLPOOL_OK;
}

static clpool_status check_pooled_shape(const clp_tensor *pooled, const clpool_problem *input,
                                        clpool_error *error)
{
    if (pooled->rank == input->rank && memcmp(pooled->size, input->shape, sizeof input->shape) == 0)
        return CLPOOL_OK;
    return CLP_REFUSE(error, "the input's shape is %s, but this pool of 'shape' gives %s",
                      clp_shape_text_of(input->shape, input->rank).text,
                      clp_shape_text_of(pooled->size, pooled->rank).text);
}

static clpool_status parse_line(const char *text, const clpool_problem *input, bool may_saturate,
                                clp_layer *layer, clpool_error *error)
{
    char line[CLPOOL_PROBLEM_TEXT_SIZE];
    if (!text)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "the problem's text is NULL");
    if (snprintf(line, sizeof line, "%s", text) >= (int)sizeof line)
        return CLP_REFUSE(error, "the problem's text is longer than %zu bytes", sizeof line - 1);
    blank_no_break_spaces(line);
    tidy(line);

    clpool_problem problem = {.struct_size = sizeof problem};
    const char *values[CLP_MAX_KEYS] = {0};
    char *rest = line;
    CLP_TRY(find_operator(clp_next_piece(&rest, " "), &problem, error));
    for (char *word; (word = clp_next_piece(&rest, " "));)
        CLP_TRY(file_value(word, values, error));

    CLP_TRY(read_keys(values, input, &problem, error));
    if (may_saturate && !problem.out_type)
        problem.out_type = problem.type;
    if (problem.has_in_strides || problem.has_out_strides)
        CLP_TRY(check_stride_counts(values, &problem, error));
    CLP_TRY(clp_layer_make(&problem, layer, error));
    layer->doubts.pythons_none =
        layer->problem.has_axes && !layer->problem.axis_count && strstr(text, "None");
    return input && goes_back(&problem)
               ? check_pooled_shape(&layer->tensors[CLP_INPUT], input, error)
               : CLPOOL_OK;
}

clpool_status clp_parse(const char *text, const clpool_problem *input, clp_layer *layer,
                        clpool_error *error)
{
    return parse_line(text, input, false, layer, error);
}

clpool_status clp_parse_saturating(const char *text, clp_layer *layer, clpool_error *error)
{
    return parse_line(text, NULL, true, layer, error);
}

clpool_status clp_layer_parse(const char *text, clp_layer *layer, clpool_error *error)
{
    return clp_parse(text, NULL, layer, error);
}
