/* Which types an operator reads, and which it can turn each of them into. */
#include "problem/keys.h"
#include "problem/validate.h"

#include <inttypes.h>

static unsigned result_types(const clp_layer *layer)
{
    const clpool_problem *problem = &layer->problem;
    const unsigned own = layer->op->types & 1U << problem->type;
    if (clp_type_in(problem->type, CLP_FLOATS))
        return own ? CLP_FLOATS : 0;
    if (clp_layer_is(layer, CLP_NORMALIZES | CLP_GOES_BACK))
        return own;
    if (clp_layer_is(layer, CLP_RANKS) && !own)
        return 0;
    const bool is_plain = (problem->scale == 0 || problem->scale == 1) && problem->zero_point == 0;
    const bool keeps = !clp_layer_is(layer, CLP_TAKES_PLAIN) ||
                       !clp_type_in(problem->type, CLP_CODES) || !clp_states_quantization(problem);
    return (keeps ? own : 0) | CLP_FLOATS |
           (clp_layer_is(layer, CLP_WIDENS) && is_plain ? CLP_WIDE_INTEGERS : 0);
}

static clpool_status refuse_pair(const clp_layer *layer, unsigned results, clpool_error *error)
{
    const clpool_problem *problem = &layer->problem;
    const char *op = layer->op->name, *from = clp_type(problem->type)->name;
    char list[128];
    clp_print_types(results ? results : layer->op->types,
                    &(clp_text){.data = list, .size = sizeof list});
    if (!results)
        return CLP_REFUSE(error, "%s does not take type %s: it takes %s", op, from, list);
    if (!problem->out_type)
        return CLP_REFUSE(error, "%s does not take type %s, unless 'out_type' is %s", op, from,
                          list);
    const bool is_quantized = clp_type_in(problem->type, CLP_CODES) &&
                              clp_layer_is(layer, CLP_WIDENS) && !(results & CLP_WIDE_INTEGERS);
    return CLP_REFUSE(error, "'out_type' cannot be %s: %s turns %s%s into %s",
                      clp_type(problem->out_type)->name, op, is_quantized ? "quantized " : "", from,
                      list);
}

clpool_type clp_widest_integer(clpool_type type)
{
    return type == CLPOOL_TYPE_BOOL || clp_type(type)->lowest ? CLPOOL_TYPE_S64 : CLPOOL_TYPE_U64;
}

bool clp_layer_saturates(const clp_layer *layer)
{
    const clpool_problem *problem = &layer->problem;
    return clp_layer_is(layer, CLP_WIDENS) && clp_result_type(problem) == problem->type &&
           clp_type_in(problem->type, layer->op->types & CLP_CODES);
}

static clpool_status refuse_unasked_saturation(const clp_layer *layer, clpool_error *error)
{
    const clp_type_facts *type = clp_type(layer->problem.type);
    return CLP_REFUSE(error,
                      "a %s of plain %s needs 'out_type': %s for the whole sum, or %s to saturate "
                      "at %" PRId64,
                      layer->op->name, type->name,
                      clp_type(clp_widest_integer(layer->problem.type))->name, type->name,
                      type->highest);
}

static clpool_status resolve_operand_type(clp_layer *layer, clp_role role, clpool_error *error)
{
    const clp_key *key = clp_given_key(&layer->problem, role, CLP_FORM_TYPE);
    if (!key)
        return CLPOOL_OK;
    clpool_type *type = clp_key_field(key, &layer->problem);
    layer->is_wide |= *type == CLPOOL_TYPE_F64;
    if (*type == layer->problem.type)
        *type = 0;
    else if (!clp_type_in(*type, CLP_FLOATS))
        return CLP_REFUSE(error, "'%s' is %s, but the %s must be f32, f16, bf16 or f64", key->name,
                          clp_type(*type)->name, clp_role_name(role));
    return CLPOOL_OK;
}

clpool_status clp_resolve_types(clp_layer *layer, clpool_error *error)
{
    clpool_problem *problem = &layer->problem;
    if (clp_layer_is(layer, CLP_SCANS) &&
        ((problem->scale != 0 && problem->scale != 1) || problem->zero_point))
        return CLP_REFUSE(error, "'quant' does not apply to cumsum, which takes plain integers");
    const bool needs_out_type = clp_layer_saturates(layer) && !clp_states_quantization(problem);
    if (needs_out_type && !problem->out_type)
        return refuse_unasked_saturation(layer, error);
    if (problem->out_type == problem->type && !needs_out_type)
        problem->out_type = 0;
    const bool gives_index = clp_layer_is(layer, CLP_GIVES_INDEX);
    const bool gives_number = !gives_index && layer->op->types != CLP_TYPE_BIT(BOOL);
    if (!gives_number && problem->out_type)
        return CLP_REFUSE(error, "'out_type' does not apply to %s, whose result is not a number",
                          layer->op->name);
    const clpool_type result = clp_result_type(problem);
    const unsigned results = gives_number ? result_types(layer) : layer->op->types & 1U << result;
    if (!clp_type_in(result, results))
        return refuse_pair(layer, results, error);

    layer->index_type = problem->index_type == CLPOOL_INDEX_S32 ? CLPOOL_TYPE_S32 : CLPOOL_TYPE_S64;
    layer->info.output_type = gives_index ? layer->index_type : result;
    layer->is_wide = problem->type == CLPOOL_TYPE_F64 || result == CLPOOL_TYPE_F64;
    for (clp_role role = CLP_FIRST_OPERAND; role < CLP_SCRATCH; role++)
        CLP_TRY(resolve_operand_type(layer, role, error));
    return CLPOOL_OK;
}
