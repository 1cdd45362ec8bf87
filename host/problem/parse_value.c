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

static bool read_type(const char **at, clpool_type *type)
{
    for (*type = 1; clp_type(*type); ++*type)
        if (read_word(at, clp_type(*type)->name))
            return true;
    return false;
}

/* Validation finds the output's rank, so the caller checks their count afterwards. */
static bool read_strides(const char **at, int64_t *strides)
{
    int count = 0;
    do {
        if (count == CLPOOL_MAX_RANK || !read_integer(at, INT64_MIN, INT64_MAX, &strides[count++]))
            return false;
    } while (take(at, ','));
    return true;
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

/* A binary64 holds the bound, so a 64-bit integer that it would move is refused. The type's own
 * limits are safe, as the bound is brought back to them. */
static bool read_bound(const char **at, clpool_type type, double *bound)
{
    const bool is_negative = **at == '-';
    char *whole_end;
    const uint64_t magnitude = strtoull(*at + is_negative, &whole_end, 10);
    if (!read_real(at, false, bound))
        return false;
    if ((type != CLPOOL_TYPE_S64 && type != CLPOOL_TYPE_U64) || whole_end != *at)
        return true;
    const clp_type_facts *facts = clp_type(type);
    const uint64_t limit = is_negative ? -(uint64_t)facts->lowest : (uint64_t)facts->highest;
    return magnitude >= limit || (fabs(*bound) < 0x1p64 && (uint64_t)fabs(*bound) == magnitude);
}

static bool read_quantization(const char **at, void *fields)
{
    double real;
    int64_t whole;
    if (!read_real(at, true, &real) || real <= 0 || isinf(real) || !take(at, ',') ||
        !read_integer(at, INT32_MIN, INT32_MAX, &whole))
        return false;
    memcpy(fields, &(clp_quantization){(float)real, (int32_t)whole}, sizeof(clp_quantization));
    return true;
}

static bool read_value(const char **at, const clp_key *key, clpool_problem *problem)
{
    void *field = clp_key_field(key, problem);
    if (key->has)
        *clp_key_flag(key, problem) = true;
    switch (key->form) {
    case CLP_FORM_WORD:
        return read_enumeration(at, key, field);
    case CLP_FORM_FLAG:
        *(bool *)field = take(at, '1');
        return *(bool *)field || take(at, '0');
    case CLP_FORM_COUNT:
        return read_integer(at, key->has ? 0 : 1, INT64_MAX, field);
    case CLP_FORM_REAL:
        /* In the struct, a p of 0 would mean the default. */
        return read_real(at, false, field) && (field != &problem->p || problem->p != 0);
    case CLP_FORM_SPATIAL:
        return read_spatial(at, 1, problem, field);
    case CLP_FORM_TYPE:
        return read_type(at, field);
    case CLP_FORM_STRIDES:
        return read_strides(at, field);
    case CLP_FORM_BROADCAST:
        return problem->rank ? read_sizes(at, 0, field, CLPOOL_MAX_RANK) == problem->rank
                             : read_word(at, "scalar");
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
        return read_bound(at, clp_result_type(problem), &problem->clamp_min) && take(at, ',') &&
               read_bound(at, clp_result_type(problem), &problem->clamp_max);
    case CLP_FORM_QUANT:
        return read_quantization(at, field);
    }
    return false;
}

static void describe_form(const clp_key *key, const clpool_problem *problem, clp_text *text)
{
    static const char *const forms[] = {
        [CLP_FORM_WORD] = "",
        [CLP_FORM_FLAG] = "0 or 1",
        [CLP_FORM_COUNT] = "a positive whole number",
        [CLP_FORM_REAL] = "a number, as in 2.5 or 1e-5",
        [CLP_FORM_SPATIAL] = "one positive size, or one for each spatial axis as in 2x2",
        [CLP_FORM_TYPE] = "",
        [CLP_FORM_STRIDES] = "one whole number for each axis, as in 640,1",
        [CLP_FORM_BROADCAST] = "sizes as in 8x128x1, of the input's rank, which is ",
        [CLP_FORM_SHAPE] = "sizes as in 1x7x7x64, or scalar",
        [CLP_FORM_KERNEL] = "global, one positive size, or one for each spatial axis as in 3x3",
        [CLP_FORM_PAD] = ", or sizes for each spatial axis as in 1x1 or 0x0,1x1",
        [CLP_FORM_AXES] = "all, none, or a list as in 1,-1 within rank ",
        [CLP_FORM_CLAMP] = "low,high as two numbers that binary64 can hold",
        [CLP_FORM_QUANT] =
            "a scale that is positive and finite in binary32, and a zero point, as in 0.05,128",
    };
    for (int i = 0; clp_key_word(key, i); i++)
        clp_text_add(text, "%s%s", i ? ", " : "", key->words[i]);
    const bool takes_zero = key->form == CLP_FORM_COUNT && key->has;
    clp_text_add(text, "%s", takes_zero ? "a whole number, 0 or more" : forms[key->form]);
    if (key->form == CLP_FORM_TYPE)
        clp_print_types(CLP_NUMBERS | CLP_TYPE_BIT(BOOL), text);
    if (key->form == CLP_FORM_AXES || key->form == CLP_FORM_BROADCAST)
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
