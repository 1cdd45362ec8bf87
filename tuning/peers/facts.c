#include "peers/facts.h"

#include "base/error.h"
#include "problem/keys.h"
#include "tuner/stream.h"

static json_t *integers(const int64_t *values, int count)
{
    json_t *list = json_array();
    for (int at = 0; at < count; at++)
        json_array_append_new(list, json_integer(values[at]));
    return list;
}

static json_t *windows(const clp_layer *layer)
{
    json_t *list = json_array();
    const int spatial = clp_layer_is(layer, CLP_POOLS) ? layer->problem.rank - 2 : 0;
    for (int at = CLPOOL_MAX_SPATIAL - spatial; at < CLPOOL_MAX_SPATIAL; at++) {
        const clp_axis *axis = &layer->axis[at];
        const int64_t values[] = {axis->input,  axis->output, axis->kernel,
                                  axis->stride, axis->before, axis->after};
        json_array_append_new(list, integers(values, CLP_COUNT_OF(values)));
    }
    return list;
}

/* What the layer has besides its operator, shape, and windows or axes. */
static json_t *options(const clp_layer *layer)
{
    const clpool_problem *problem = &layer->problem;
    bool dilates = false, adapts = false;
    for (int at = 0; clp_layer_is(layer, CLP_POOLS) && at < CLPOOL_MAX_SPATIAL; at++) {
        dilates |= layer->axis[at].dilation > 1;
        adapts |= layer->axis[at].adaptive;
    }
    bool has_shapes = false, has_types = false;
    for (clp_role role = CLP_FIRST_OPERAND; role < CLP_SCRATCH; role++) {
        has_shapes |= role != CLP_MASK && clp_given_key(problem, role, CLP_FORM_BROADCAST);
        has_types |= clp_given_key(problem, role, CLP_FORM_TYPE) != NULL;
    }
    const struct {
        const char *name;
        bool is_given;
    } all[] = {
        {"dilation", dilates},
        {"adaptive", adapts},
        {"ceil", problem->ceil},
        {"depth", problem->depth},
        {"divisor", problem->divisor},
        {"count_pad", problem->count_pad},
        {"clamp", layer->clamp.active},
        {"quant",
         clp_layer_requantizes(layer) || problem->zero_point || clp_layer_normalizes_codes(layer)},
        {"indices", problem->indices},
        {"index_base", problem->index_base != CLPOOL_INDEX_PLANE},
        {"tie", problem->tie != CLPOOL_TIE_FIRST},
        {"out_type", problem->out_type && problem->out_type != problem->type},
        {"mask", problem->has_mask},
        {"skip_nan", problem->skip_nan},
        {"smallest", problem->smallest},
        {"exclusive", problem->exclusive},
        {"reverse", problem->reverse},
        {"fused", clp_layer_fuses(layer) || problem->has_beta || problem->keep_sum},
        {"operand_shapes", has_shapes},
        {"operand_types", has_types},
    };
    json_t *list = json_array();
    for (size_t at = 0; at < CLP_COUNT_OF(all); at++)
        if (all[at].is_given)
            json_array_append_new(list, json_string(all[at].name));
    return list;
}

static json_t *inputs(const clp_layer *layer)
{
    json_t *named = json_object();
    for (const clp_tensor *tensor = layer->tensors; tensor < layer->tensors + CLP_SCRATCH; tensor++)
        if (tensor->type && !tensor->is_written)
            json_object_set_new(named, tensor->name,
                                json_pack("{ss so}", "type", clpool_type_name(tensor->type),
                                          "shape", integers(tensor->size, tensor->rank)));
    return named;
}

json_t *clp_layer_facts(const clp_layer *layer)
{
    const clpool_problem *problem = &layer->problem;
    const clpool_problem_info *info = &layer->info;
    /* clang-format off */
    return json_pack("{ss ss ss sb so so so si so so sf sf sf sf sf sb sb sI sI}",
                     "op", clpool_op_name(problem->op),
                     "type", clpool_type_name(problem->type),
                     "output_type", clpool_type_name(info->output_type),
                     "channels_last", problem->layout == CLPOOL_LAYOUT_NHWC,
                     "shape", integers(problem->shape, problem->rank),
                     "output_shape", integers(info->output_shape, info->output_rank),
                     "windows", windows(layer),
                     "axes", (int)layer->reduced_axes,
                     "options", options(layer),
                     "inputs", inputs(layer),
                     "p", layer->p,
                     "correction", problem->correction,
                     "eps", layer->eps,
                     "q", layer->q,
                     "beta", layer->beta,
                     "goes_back", clp_layer_is(layer, CLP_GOES_BACK),
                     "normalizes", clp_layer_is(layer, CLP_NORMALIZES),
                     "input_bytes", (json_int_t)info->input_bytes,
                     "traffic", (json_int_t)clp_layer_traffic(layer));
    /* clang-format on */
}
