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

static bool works_in_place(const clp_layer *layer, const clpool_tensors *tensors)
{
    return clp_layer_is(layer, CLP_KEEPS_SHAPE) && layer->info.output_elements &&
           tensors->input == tensors->output;
}

clpool_status clpool_reference_tensors(const clpool_problem *problem, const clpool_tensors *tensors,
                                       clpool_error *error)
{
    clp_layer layer;
    clpool_tensors ours;
    CLP_TRY(take_arguments(problem, tensors, &layer, &ours, error));
    if (works_in_place(&layer, &ours) && !clp_layer_may_work_in_place(&layer))
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                        "the input and the output overlap, and differ in type or strides");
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
    if (works_in_place(&layer, &ours))
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                        "the output is the input: verify it against a copy made before the run");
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
