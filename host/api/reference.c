#include "reference/reference.h"

#include "base/error.h"
#include "base/sized.h"

static clpool_status take_arguments(const clpool_problem *problem, const clpool_tensors *given,
                                    clp_layer *layer, clpool_tensors *tensors, clpool_error *error)
{
    CLP_TRY(clp_layer_make(problem, layer, error));
    CLP_TRY(clp_sized_read(tensors, sizeof *tensors, given, "clpool_tensors", error));
    return clp_check_tensors(layer, tensors, error);
}

/* Refuses a result that starts where a tensor that is read does, unless it is `allowed` to. */
static clpool_status check_overwriting(const clp_layer *layer, const clpool_tensors *tensors,
                                       bool allowed, clpool_error *error)
{
    if (!clp_layer_is(layer, CLP_KEEPS_SHAPE) || !layer->info.output_elements)
        return CLPOOL_OK;
    for (clp_role written = CLP_OUTPUT; written < CLP_SCRATCH; written++) {
        const clp_tensor *to = &layer->tensors[written];
        for (clp_role other = CLP_INPUT; to->is_written && other < CLP_SCRATCH; other++) {
            const clp_tensor *under = &layer->tensors[other];
            if (other == written || !under->type ||
                clp_origin(tensors, other) != clp_origin(tensors, written))
                continue;
            if (!allowed)
                return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                                "the %s is the %s: verify it against a copy made before the run",
                                to->name, under->name);
            if (!clp_layer_may_write_over(layer, written, other))
                return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                                "the %s and the %s overlap: a result may lie only over an input or "
                                "a residual of the same type and strides",
                                under->name, to->name);
        }
    }
    return CLPOOL_OK;
}

clpool_status clpool_reference_tensors(const clpool_problem *problem, const clpool_tensors *tensors,
                                       clpool_error *error)
{
    clp_layer layer;
    clpool_tensors ours;
    CLP_TRY(take_arguments(problem, tensors, &layer, &ours, error));
    CLP_TRY(check_overwriting(&layer, &ours, true, error));
    return clp_reference_tensors(&layer, &ours, error);
}

clpool_status clpool_reference(const clpool_problem *problem, const void *input, void *output,
                               void *indices, clpool_error *error)
{
    const clpool_tensors tensors = {sizeof tensors, input, output, .indices = indices};
    return clpool_reference_tensors(problem, &tensors, error);
}

clpool_status clpool_verify_tensors(const clpool_problem *problem, const clpool_tensors *tensors,
                                    clpool_verify_report *report, clpool_error *error)
{
    clp_layer layer;
    clpool_tensors ours;
    CLP_TRY(take_arguments(problem, tensors, &layer, &ours, error));
    CLP_TRY(check_overwriting(&layer, &ours, false, error));
    clpool_verify_report found;
    const clpool_status status = clp_verify_tensors(&layer, &ours, &found, error);
    if (report)
        CLP_TRY(clp_sized_write(report, &found, sizeof found, "clpool_verify_report", error));
    return status;
}

clpool_status clpool_verify(const clpool_problem *problem, const void *input, const void *output,
                            const void *indices, clpool_verify_report *report, clpool_error *error)
{
    const clpool_tensors tensors = {sizeof tensors, input, (void *)output,
                                    .indices = (void *)indices};
    return clpool_verify_tensors(problem, &tensors, report, error);
}
