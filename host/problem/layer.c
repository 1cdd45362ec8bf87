#include "base/arithmetic.h"
#include "base/sized.h"
#include "base/text.h"
#include "problem/keys.h"
#include "problem/validate.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static clpool_status check_zeros(const char *name, const uint8_t *bytes, size_t count,
                                 clpool_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (bytes[i])
            return CLP_REFUSE(error, "%s[%zu] is %d, not 0", name, i, bytes[i]);
    return CLPOOL_OK;
}

static clpool_status check_enumerations(const clpool_problem *problem, clpool_error *error)
{
    if (!clp_operator_of(problem->op))
        return CLP_REFUSE(error, "unknown operator %d", (int)problem->op);
    if (!clp_type(problem->type))
        return CLP_REFUSE(error, "unknown type %d", (int)problem->type);
    if ((unsigned)problem->pad > CLPOOL_PAD_SAME_LOWER)
        return CLP_REFUSE(error, "unknown pad mode %d", (int)problem->pad);
    for (const clp_key *key = clp_keys; key->name; key++) {
        if (key->form != CLP_FORM_WORD && key->form != CLP_FORM_TYPE)
            continue;
        const int value = *(const int *)clp_key_field(key, problem);
        if (key->form == CLP_FORM_WORD ? !clp_key_word(key, value)
                                       : value && !clp_type((clpool_type)value))
            return CLP_REFUSE(error, "unknown value %d for '%s'", value, key->name);
    }
    if (problem->reserved)
        return CLP_REFUSE(error, "the reserved field is %d, not 0", problem->reserved);
    CLP_TRY(
        check_zeros("reserved_tail", problem->reserved_tail, sizeof problem->reserved_tail, error));
    return check_zeros("reserved2", problem->reserved2, sizeof problem->reserved2, error);
}

static clpool_status check_shape(clpool_problem *problem, clpool_error *error)
{
    if (problem->rank < 0 || problem->rank > CLPOOL_MAX_RANK)
        return CLP_REFUSE(error, "rank %d is outside 0 to %d", problem->rank, CLPOOL_MAX_RANK);
    int64_t elements = 1;
    for (int i = 0; i < CLPOOL_MAX_RANK; i++) {
        if (i >= problem->rank && problem->shape[i])
            return CLP_REFUSE(error, "shape has a size on axis %d, past its rank of %d", i,
                              problem->rank);
        if (problem->shape[i] < 0)
            return CLP_REFUSE(error, "shape has the negative size %" PRId64, problem->shape[i]);
        elements = clp_product(elements, clp_max(problem->shape[i], 1));
    }
    if (elements > CLP_MAX_ELEMENTS)
        return CLP_REFUSE(error, "shape has more than 2^56 elements");
    return CLPOOL_OK;
}

static clpool_status check_size(const char *key, double value, bool is_binary32,
                                clpool_error *error)
{
    if (!isfinite(value))
        return CLP_REFUSE(error, "'%s' is %s: it must be finite", key,
                          clp_real_digits(value, false).text);
    if (is_binary32 && isinf((float)value))
        return CLP_REFUSE(error, "'%s' is %s, too large for binary32, which ends at 3.4e38", key,
                          clp_real_digits(value, false).text);
    return CLPOOL_OK;
}

static clpool_status check_number(const char *key, double value, int least, bool is_binary32,
                                  clpool_error *error)
{
    if (!(value >= least && isfinite(value)))
        return CLP_REFUSE(error, "'%s' is %s: it must be finite and %d or more", key,
                          clp_real_digits(value, false).text, least);
    return check_size(key, value, is_binary32, error);
}

static clpool_status resolve_numbers(clp_layer *layer, clpool_error *error)
{
    const clpool_problem *problem = &layer->problem;
    layer->p = problem->p == 0 ? 2 : problem->p;
    CLP_TRY(check_number("p", layer->p, 1, !layer->is_wide, error));
    CLP_TRY(check_number("correction", problem->correction, 0, false, error));
    CLP_TRY(check_number("eps", problem->eps, 0, !layer->is_wide, error));
    layer->eps = clp_in_working_precision(layer, problem->has_eps ? problem->eps
                                                                  : clp_default_eps(problem->op));
    layer->beta = problem->has_beta ? problem->beta : 1;
    CLP_TRY(check_size("beta", layer->beta, !layer->is_wide, error));
    layer->q = problem->has_q ? problem->q : CLP_DEFAULT_Q;
    if (!(layer->q >= 0 && layer->q <= 1))
        return CLP_REFUSE(error, "'q' is %s: it must be from 0 to 1",
                          clp_real_digits(layer->q, false).text);
    if (problem->divisor < 0)
        return CLP_REFUSE(error, "'divisor' is %" PRId64 ": it must be positive", problem->divisor);
    return CLPOOL_OK;
}

static clpool_status check_index_range(const clp_layer *layer, clpool_error *error)
{
    const clpool_problem *problem = &layer->problem;
    if (layer->index_type != CLPOOL_TYPE_S32)
        return CLPOOL_OK;
    int64_t positions =
        layer->tensors[clp_layer_is(layer, CLP_GOES_BACK) ? CLP_OUTPUT : CLP_INPUT].elements;
    if (clp_layer_is(layer, CLP_TAKES_ONE_AXIS))
        positions = problem->shape[clp_lowest_bit(layer->reduced_axes)];
    else if (problem->index_base == CLPOOL_INDEX_PLANE)
        positions = layer->axis[0].input * layer->axis[1].input * layer->axis[2].input;
    if (positions - 1 > INT32_MAX)
        return CLP_REFUSE(error, "'index_type' s32 cannot number %" PRId64 " positions", positions);
    return CLPOOL_OK;
}

clpool_status clp_layer_make(const clpool_problem *given, clp_layer *layer, clpool_error *error)
{
    clpool_problem *problem = &layer->problem;
    clpool_problem copy; /* `given` may be the layer's own */
    CLP_TRY(clp_sized_read(&copy, sizeof copy, given, "clpool_problem", error));
    memset(layer, 0, sizeof *layer);
    *problem = copy;

    CLP_TRY(check_enumerations(problem, error));
    layer->op = clp_operator_of(problem->op);
    CLP_TRY(clp_resolve_types(layer, error));
    CLP_TRY(check_shape(problem, error));
    const bool pools = clp_layer_is(layer, CLP_POOLS);
    if (pools && (problem->rank < 3 || problem->rank > 5))
        return CLP_REFUSE(error, "shape has rank %d: a pool takes rank 3, 4 or 5", problem->rank);

    clp_drop_defaults(layer);
    CLP_TRY(clp_check_keys(layer, error));
    CLP_TRY(resolve_numbers(layer, error));
    CLP_TRY(pools ? clp_resolve_pool(layer, error) : clp_resolve_reduction(layer, error));
    CLP_TRY(clp_resolve_tensors(layer, error));
    CLP_TRY(check_index_range(layer, error));
    CLP_TRY(clp_resolve_quantization(layer, error));
    return clp_resolve_clamp(layer, error);
}

clpool_status clp_layer_make_dense(clpool_problem problem, clp_layer *layer, clpool_error *error)
{
    problem.has_in_strides = problem.has_out_strides = false;
    memset(problem.in_strides, 0, sizeof problem.in_strides);
    memset(problem.out_strides, 0, sizeof problem.out_strides);
    return clp_layer_make(&problem, layer, error);
}
