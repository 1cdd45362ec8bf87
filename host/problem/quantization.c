/* Scales, zero points, and the one clamp that the device and the reference share. */
#include "base/text.h"
#include "problem/validate.h"

#include <inttypes.h>
#include <math.h>

static clpool_status check_quantization(const char *key, clp_quantization quantization,
                                        const clp_type_facts *type, clpool_error *error)
{
    if (!(quantization.scale > 0 && isfinite(quantization.scale)))
        return CLP_REFUSE(error, "'%s' has the scale %s: it must be finite and positive", key,
                          clp_real_digits(quantization.scale, true).text);
    if (quantization.zero_point < type->lowest || quantization.zero_point > type->highest)
        return CLP_REFUSE(error, "'%s' has the zero point %d, outside %s's %" PRId64 " to %" PRId64,
                          key, quantization.zero_point, type->name, type->lowest, type->highest);
    return CLPOOL_OK;
}

static clpool_status check_row_of_codes(const clp_layer *layer, clpool_error *error)
{
    int64_t length = 1;
    for (int axis = 0; axis < layer->problem.rank; axis++)
        length *= (layer->reduced_axes >> axis) & 1 ? layer->problem.shape[axis] : 1;
    if (length > CLP_MAX_ROW_OF_CODES)
        return CLP_REFUSE(
            error, "'axes' makes rows of %" PRId64 " codes: a softmax takes at most 2^26", length);
    return CLPOOL_OK;
}

clpool_status clp_resolve_quantization(clp_layer *layer, clpool_error *error)
{
    const clpool_problem *problem = &layer->problem;
    layer->in_quant =
        (clp_quantization){problem->scale == 0 ? 1 : problem->scale, problem->zero_point};
    layer->out_quant = problem->out_type ? (clp_quantization){1, 0} : clp_default_out_quant(layer);
    if (problem->has_out_quant)
        layer->out_quant = (clp_quantization){problem->out_scale, problem->out_zero_point};
    if (!clp_type_in(problem->type, CLP_CODES))
        return CLPOOL_OK;
    if (clp_layer_normalizes_codes(layer))
        CLP_TRY(check_row_of_codes(layer, error));
    CLP_TRY(check_quantization("quant", layer->in_quant, clp_type(problem->type), error));
    return check_quantization("out_quant", layer->out_quant, clp_type(problem->type), error);
}

static double highest_of(const clp_type_facts *type)
{
    return (double)(uint64_t)type->highest;
}

static int64_t limit_to_type(double value, const clp_type_facts *type)
{
    if (value <= (double)type->lowest)
        return type->lowest;
    if (value >= highest_of(type))
        return type->highest;
    return value < 0 ? (int64_t)value : (int64_t)(uint64_t)value;
}

static double activation_code(float bound, clp_quantization quantization)
{
    const float steps = bound / quantization.scale;
    return quantization.zero_point + round((double)steps);
}

static clpool_status refuse_clamp(const clpool_problem *problem, const char *fault,
                                  clpool_error *error)
{
    return CLP_REFUSE(error, "'clamp' of %s,%s %s", clp_real_digits(problem->clamp_min, false).text,
                      clp_real_digits(problem->clamp_max, false).text, fault);
}

clpool_status clp_resolve_clamp(clp_layer *layer, clpool_error *error)
{
    static const float activation[][2] = {
        [CLPOOL_ACT_NONE] = {-INFINITY, INFINITY},
        [CLPOOL_ACT_RELU] = {0, INFINITY},
        [CLPOOL_ACT_RELU1] = {-1, 1},
        [CLPOOL_ACT_RELU6] = {0, 6},
    };
    const clpool_problem *problem = &layer->problem;
    const clp_type_facts *type = clp_type(clp_result_type(problem));
    const float *bounds = activation[problem->act];
    double low = problem->has_clamp ? problem->clamp_min : -INFINITY;
    double high = problem->has_clamp ? problem->clamp_max : INFINITY;
    if (!(low <= high))
        return refuse_clamp(problem, "is not a range from low to high", error);

    clp_clamp *clamp = &layer->clamp;
    if (clp_type_in(clp_result_type(problem), CLP_FLOATS)) {
        clamp->low = low = fmax(bounds[0], clp_in_working_precision(layer, low));
        clamp->high = high = fmin(bounds[1], clp_in_working_precision(layer, high));
        clamp->active = low > -INFINITY || high < INFINITY;
    } else {
        if (low != trunc(low) || high != trunc(high))
            return refuse_clamp(problem, "must be whole numbers for an integer type", error);
        if (low > highest_of(type) || high < (double)type->lowest)
            return refuse_clamp(problem, "is outside the type's range", error);
        low = fmax(low, activation_code(bounds[0], layer->out_quant));
        high = fmin(high, activation_code(bounds[1], layer->out_quant));
        clamp->low_code = limit_to_type(low, type);
        clamp->high_code = limit_to_type(high, type);
        clamp->active = clamp->low_code != type->lowest || clamp->high_code != type->highest;
    }
    if (low > high)
        return refuse_clamp(problem, "shares no value with the fused function's range", error);
    return CLPOOL_OK;
}
