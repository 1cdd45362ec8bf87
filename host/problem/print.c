/* The canonical line: keys in table order, defaults left out. */
#include "problem/language.h"
#include "problem/validate.h"

#include <inttypes.h>
#include <string.h>

void clp_print_sizes(const int64_t *sizes, int count, clp_text *text)
{
    if (count == 0)
        clp_text_add(text, "scalar");
    for (int i = 0; i < count; i++)
        clp_text_add(text, "%s%" PRId64, i ? "x" : "", sizes[i]);
}

clp_shape_text clp_shape_text_of(const int64_t *sizes, int count)
{
    clp_shape_text shape;
    clp_print_sizes(sizes, count, &(clp_text){.data = shape.text, .size = sizeof shape.text});
    return shape;
}

static void print_spatial(const int64_t *sizes, const clpool_problem *problem, clp_text *text)
{
    if (clp_any_spatial(sizes))
        clp_print_sizes(sizes, problem->rank - 2, text);
}

static void print_pad(const clp_key *key, const clpool_problem *problem, clp_text *text)
{
    if (problem->pad != CLPOOL_PAD_EXPLICIT) {
        clp_text_add(text, "%s", key->words[problem->pad]);
    } else if (memcmp(problem->pad_before, problem->pad_after, sizeof problem->pad_after) == 0) {
        print_spatial(problem->pad_before, problem, text);
    } else {
        clp_print_sizes(problem->pad_before, problem->rank - 2, text);
        clp_text_add(text, ",");
        clp_print_sizes(problem->pad_after, problem->rank - 2, text);
    }
}

static void print_quantization(const void *fields, clp_text *text)
{
    clp_quantization given;
    memcpy(&given, fields, sizeof given);
    if (given.scale != 0)
        clp_text_add(text, "%s,%d", clp_real_digits(given.scale, true).text, given.zero_point);
}

static void print_strides(const int64_t *strides, int count, clp_text *text)
{
    for (int i = 0; i < count; i++)
        clp_text_add(text, "%s%" PRId64, i ? "," : "", strides[i]);
}

static int output_rank(const clpool_problem *problem)
{
    if (problem->keep_dims || clp_operator_of(problem->op)->traits & (CLP_POOLS | CLP_GIVES_ROWS))
        return problem->rank;
    return problem->has_axes ? problem->rank - problem->axis_count : 0;
}

/* Prints nothing for a default. */
static void print_value(const clp_key *key, const clpool_problem *problem, clp_text *text)
{
    const void *field = clp_key_field(key, problem);
    if (key->has && !*clp_key_flag(key, problem))
        return;
    switch (key->form) {
    case CLP_FORM_WORD:
        if (*(const int *)field)
            clp_text_add(text, "%s", key->words[*(const int *)field]);
        break;
    case CLP_FORM_FLAG:
        if (*(const bool *)field)
            clp_text_add(text, "1");
        break;
    case CLP_FORM_COUNT:
        if (key->has || *(const int64_t *)field)
            clp_print_sizes(field, 1, text);
        break;
    case CLP_FORM_REAL:
        if (key->has || *(const double *)field != 0)
            clp_text_add(text, "%s", clp_real_digits(*(const double *)field, false).text);
        break;
    case CLP_FORM_KERNEL:
    case CLP_FORM_SPATIAL:
        if (key->form == CLP_FORM_KERNEL && problem->global)
            clp_text_add(text, "global");
        print_spatial(field, problem, text);
        break;
    case CLP_FORM_TYPE:
        if (*(const clpool_type *)field)
            clp_text_add(text, "%s", clp_type(*(const clpool_type *)field)->name);
        break;
    case CLP_FORM_STRIDES:
        print_strides(field, key->role == CLP_INPUT ? problem->rank : output_rank(problem), text);
        break;
    case CLP_FORM_SHAPE:
    case CLP_FORM_BROADCAST:
        clp_print_sizes(field, problem->rank, text);
        break;
    case CLP_FORM_PAD:
        print_pad(key, problem, text);
        break;
    case CLP_FORM_AXES:
        if (problem->has_axes && problem->axis_count == 0)
            clp_text_add(text, "none");
        for (int i = 0; i < problem->axis_count; i++)
            clp_text_add(text, "%s%d", i ? "," : "", problem->axes[i]);
        break;
    case CLP_FORM_CLAMP:
        clp_text_add(text, "%s,%s", clp_real_digits(problem->clamp_min, false).text,
                     clp_real_digits(problem->clamp_max, false).text);
        break;
    case CLP_FORM_QUANT:
        print_quantization(field, text);
        break;
    }
}

void clp_print(const clpool_problem *problem, clp_text *text)
{
    clp_text_add(text, "%s", clp_operator_of(problem->op)->name);
    for (const clp_key *key = clp_keys; key->name; key++) {
        char data[256];
        clp_text value = {.data = data, .size = sizeof data};
        print_value(key, problem, &value);
        if (value.length)
            clp_text_add(text, " %s=%s", key->name, data);
    }
}
