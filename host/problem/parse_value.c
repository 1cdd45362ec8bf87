/* The value of each form of key. Readers advance `at` and return false on bad text. */
#include "problem/language.h"
#include "problem/validate.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool take(const char **at, char expected)
{
    const bool found = **at == expected;
    *at += found;
    return found;
}

static bool read_integer(const char **at, int64_t low, int64_t high, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(*at, &end, 10);
    const bool good = end != *at && errno == 0 && *value >= low && *value <= high;
    *at = end;
    return good;
}

static bool read_real(const char **at, bool binary32, double *value)
{
    char *end;
    *value = clp_real_parse(*at, &end, binary32);
    const bool good = end != *at && !isnan(*value);
    *at = end;
    return good;
}

/* Returns how many sizes there are, or 0; stores the first `room` of them. */
static int read_sizes(const char **at, int64_t low, int64_t *sizes, int room)
{
    int count = 0;
    do {
        int64_t size;
        if (!read_integer(at, low, INT64_MAX, &size))
            return 0;
        if (count < room)
            sizes[count] = size;
        count++;
    } while (take(at, 'x'));
    return count;
}

static bool read_spatial(const char **at, int64_t low, const clpool_problem *problem,
                         int64_t *sizes)
{
    const int count = read_sizes(at, low, sizes, CLPOOL_MAX_SPATIAL);
    const int spatial = problem->rank - 2;
    if (!(clp_operator_of(problem->op)->traits & CLP_POOLS) || spatial < 1 ||
        spatial > CLPOOL_MAX_SPATIAL)
        return count > 0; /* validation has the better message */
    for (int i = 1; count == 1 && i < spatial; i++)
        sizes[i] = sizes[0];
    return count == 1 || count == spatial;
}

static bool read_word(const char **at, const char *word)
{
    if (!word || strcmp(*at, word) != 0)
        return false;
    *at += strlen(word);
    return true;
}

static bool read_enumeration(const char **at, const clp_key *key, int *value)
{
    for (int i = 0; i < CLP_MAX_WORDS; i++) {
        if (read_word(at, key->words[i])) {
            *value = i;
            return true;
        }
    }
    return false;
}

static bool read_type(const char **at, clpool_problem *problem)
{
    for (problem->type = 1; clp_type(problem->type); problem->type++)
        if (read_word(at, clp_type(problem->type)->name))
            return true;
    return false;
}

static bool read_pad(const char **at, clpool_problem *problem)
{
    if (!read_spatial(at, 0, problem, problem->pad_before))
        return false;
    if (take(at, ','))
        return read_spatial(at, 0, problem, problem->pad_after);
    memcpy(problem->pad_after, problem->pad_before, sizeof problem->pad_after);
    return true;
}

static bool read_axes(const char **at, clpool_problem *problem)
{
    if (read_word(at, "all"))
        return true;
    problem->has_axes = true;
    if (read_word(at, "none"))
        return true;
    unsigned seen = 0;
    do {
        int64_t axis;
        if (!read_integer(at, -problem->rank, problem->rank - 1, &axis))
            return false;
        axis += axis < 0 ? problem->rank : 0;
        if (!((seen >> axis) & 1))
            problem->axes[problem->axis_count++] = (int32_t)axis;
        seen |= 1U << axis;
    } while (take(at, ','));
    return true;
}

/* A binary64 holds the bound, so an s64 one that it would move is refused. */
static bool read_bound(const char **at, clpool_type type, double *bound)
{
    const char *whole_end = *at;
    int64_t whole;
    const bool is_whole = read_integer(&whole_end, INT64_MIN + 1, INT64_MAX - 1, &whole);
    if (!read_real(at, false, bound))
        return false;
    return type != CLPOOL_TYPE_S64 || !is_whole || whole_end != *at ||
           (*bound < 0x1p63 && (int64_t)*bound == whole);
}

static bool read_quantization(const char **at, float *scale, int32_t *zero_point)
{
    double real;
    int64_t whole;
    if (!read_real(at, true, &real) || real <= 0 || !take(at, ',') ||
        !read_integer(at, INT32_MIN, INT32_MAX, &whole))
        return false;
    *scale = (float)real;
    *zero_point = (int32_t)whole;
    return true;
}

static bool read_value(const char **at, const clp_key *key, clpool_problem *problem)
{
    void *field = (char *)problem + key->offset;
    switch (key->form) {
    case CLP_FORM_WORD:
        return read_enumeration(at, key, field);
    case CLP_FORM_FLAG:
        *(bool *)field = take(at, '1');
        return *(bool *)field || take(at, '0');
    case CLP_FORM_COUNT:
        return read_integer(at, 1, INT64_MAX, field);
    case CLP_FORM_REAL:
        /* In the struct, a p of 0 would mean the default. */
        return read_real(at, false, field) && (field != &problem->p || problem->p != 0);
    case CLP_FORM_SPATIAL:
        return read_spatial(at, 1, problem, field);
    case CLP_FORM_TYPE:
        return read_type(at, problem);
    case CLP_FORM_SHAPE:
        return read_word(at, "scalar") ||
               (problem->rank = read_sizes(at, 0, problem->shape, CLPOOL_MAX_RANK)) > 0;
    case CLP_FORM_KERNEL:
        problem->global = read_word(at, "global");
        return problem->global || read_spatial(at, 1, problem, field);
    case CLP_FORM_PAD:
        return read_enumeration(at, key, field) || read_pad(at, problem);
    case CLP_FORM_AXES:
        return read_axes(at, problem);
    case CLP_FORM_CLAMP:
        problem->has_clamp = true;
        return read_bound(at, problem->type, &problem->clamp_min) && take(at, ',') &&
               read_bound(at, problem->type, &problem->clamp_max);
    case CLP_FORM_QUANT:
        return read_quantization(at, &problem->scale, &problem->zero_point);
    case CLP_FORM_OUT_QUANT:
        problem->has_out_quant = true;
        return read_quantization(at, &problem->out_scale, &problem->out_zero_point);
    }
    return false;
}

static void describe_form(const clp_key *key, const clpool_problem *problem, clp_text *text)
{
    static const char *const forms[] = {
        [CLP_FORM_WORD] = "",
        [CLP_FORM_FLAG] = "0 or 1",
        [CLP_FORM_COUNT] = "a positive whole number",
        [CLP_FORM_REAL] = "a number, as in 1 or 2.5",
        [CLP_FORM_SPATIAL] = "one positive size, or one for each spatial axis as in 2x2",
        [CLP_FORM_TYPE] = "f32, f16, bf16, u8, s8, s16, s32, s64 or bool",
        [CLP_FORM_SHAPE] = "sizes as in 1x7x7x64, or scalar",
        [CLP_FORM_KERNEL] = "global, one positive size, or one for each spatial axis as in 3x3",
        [CLP_FORM_PAD] = ", or sizes for each spatial axis as in 1x1 or 0x0,1x1",
        [CLP_FORM_AXES] = "all, none, or a list as in 1,-1 within rank ",
        [CLP_FORM_CLAMP] = "low,high as two numbers that binary64 can hold",
        [CLP_FORM_QUANT] = "a positive scale and a zero point, as in 0.05,128",
        [CLP_FORM_OUT_QUANT] = "a positive scale and a zero point, as in 0.05,128",
    };
    for (int i = 0; clp_key_word(key, i); i++)
        clp_text_add(text, "%s%s", i ? ", " : "", key->words[i]);
    clp_text_add(text, "%s", forms[key->form]);
    if (key->form == CLP_FORM_AXES)
        clp_text_add(text, "%d", problem->rank);
}

clpool_status clp_parse_value(const clp_key *key, const char *value, clpool_problem *problem,
                              clpool_error *error)
{
    const char *at = value;
    if (!read_value(&at, key, problem) || *at) {
        char form[128];
        describe_form(key, problem, &(clp_text){.data = form, .size = sizeof form});
        return CLP_REFUSE(error, "'%s' cannot be '%.200s': it takes %s", key->name, value, form);
    }
    if (problem->rank > CLPOOL_MAX_RANK)
        return CLP_REFUSE(error, "'shape' has rank %d, past the limit of %d", problem->rank,
                          CLPOOL_MAX_RANK);
    return CLPOOL_OK;
}
