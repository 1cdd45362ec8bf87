/* The steps of clp_layer_make, in order. Each refuses what is wrong with its part of the problem,
 * brings that part to canonical form and fills in the layer. */
#ifndef CLP_VALIDATE_H
#define CLP_VALIDATE_H

#include "base/error.h"
#include "problem/layer.h"

#define CLP_REFUSE(error, ...) CLP_FAIL(error, CLPOOL_INVALID_PROBLEM, __VA_ARGS__)

/* Refuses a type, or a pair of types, that the operator does not take. */
clpool_status clp_resolve_types(clp_layer *layer, clpool_error *error);
/* The canonical values of keys whose default can also be spelled out. */
void clp_drop_defaults(clp_layer *layer);
/* Refuses a key that is away from its default where it has no meaning. */
clpool_status clp_check_keys(const clp_layer *layer, clpool_error *error);
clpool_status clp_resolve_pool(clp_layer *layer, clpool_error *error);
clpool_status clp_resolve_reduction(clp_layer *layer, clpool_error *error);
/* Strides, pitches and operands. `info.output_shape` comes in as the forward operator's. */
clpool_status clp_resolve_tensors(clp_layer *layer, clpool_error *error);
clpool_status clp_resolve_quantization(clp_layer *layer, clpool_error *error);
clpool_status clp_resolve_clamp(clp_layer *layer, clpool_error *error);

/* The type that NumPy adds these integers or bools in. */
clpool_type clp_widest_integer(clpool_type type);

/* The type of the results that are numbers, and so of the clamp. */
static inline clpool_type clp_result_type(const clpool_problem *problem)
{
    return problem->out_type ? problem->out_type : problem->type;
}

/* Even a scale of 1 counts: whoever gives one has thought about the range of the codes. */
static inline bool clp_states_quantization(const clpool_problem *problem)
{
    return problem->scale != 0 || problem->zero_point != 0 || problem->has_out_quant ||
           problem->out_scale != 0 || problem->out_zero_point != 0;
}

#define CLP_DEFAULT_Q 0.5

static inline double clp_default_eps(clpool_op op)
{
    return op == CLPOOL_OP_L2_NORMALIZE ? 1e-12 : 1e-5;
}

/* A softmax's results run from 0 to 1, whatever its input's do. */
static inline clp_quantization clp_default_out_quant(const clp_layer *layer)
{
    const clpool_problem *problem = &layer->problem;
    if (clp_layer_normalizes_codes(layer))
        return (clp_quantization){0x1p-8F, (int32_t)clp_type(problem->type)->lowest};
    return (clp_quantization){problem->scale == 0 ? 1 : problem->scale, problem->zero_point};
}

/* A constant as the kernels hold it. */
static inline double clp_in_working_precision(const clp_layer *layer, double value)
{
    return layer->is_wide ? value : (float)value;
}

static inline bool clp_any_spatial(const int64_t values[CLPOOL_MAX_SPATIAL])
{
    return values[0] || values[1] || values[2];
}

/* The position in `shape` of a pool's channels, and of its first spatial axis. */
static inline int clp_channel_axis(const clpool_problem *problem)
{
    return problem->layout == CLPOOL_LAYOUT_NCHW ? 1 : problem->rank - 1;
}

static inline int clp_first_spatial_axis(const clpool_problem *problem)
{
    return problem->layout == CLPOOL_LAYOUT_NCHW ? 2 : 1;
}

#endif
