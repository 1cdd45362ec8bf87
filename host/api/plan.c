#include "api/checks.h"
#include "base/sized.h"
#include "problem/images.h"
#include "reference/reference.h"
#include "runtime/plan_state.h"

clpool_status clpool_plan_create(clpool_context *context, const clpool_problem *problem,
                                 const clpool_plan_options *given, clpool_plan **plan,
                                 clpool_error *error)
{
    CLP_TRY(clp_require(plan, "the pointer for the plan", error));
    *plan = NULL;
    CLP_TRY(clp_require(context, "the context", error));
    const char *name = "clpool_plan_options";
    clpool_plan_options options = {0};
    if (given)
        CLP_TRY(clp_sized_read(&options, sizeof options, given, name, error));
    CLP_TRY(clp_require_unused(options.reserved, sizeof options.reserved, name, error));
    CLP_TRY(clp_require_unused(options.reserved2, sizeof options.reserved2, name, error));
    CLP_TRY(clp_require_unused(options.reserved3, sizeof options.reserved3, name, error));
    clp_layer layer;
    CLP_TRY(clp_layer_make(problem, &layer, error));
    if (options.input_is_image)
        CLP_TRY(clp_layer_use_image(&layer, CLP_INPUT, error));
    if (options.output_is_image)
        CLP_TRY(clp_layer_use_image(&layer, CLP_OUTPUT, error));
    return clp_plan_create(context, &layer, &options, plan, error);
}

void clpool_plan_destroy(clpool_plan *plan)
{
    clp_plan_destroy(plan);
}

clpool_status clpool_plan_describe(const clpool_plan *plan, clpool_plan_info *info,
                                   clpool_problem_info *tensors, clpool_error *error)
{
    CLP_TRY(clp_require(plan, "the plan", error));
    const clpool_plan_info ours = clp_plan_info(plan);
    if (info)
        CLP_TRY(clp_sized_write(info, &ours, sizeof ours, "clpool_plan_info", error));
    if (!tensors)
        return CLPOOL_OK;
    return clp_sized_write(tensors, &plan->layer.info, sizeof *tensors, "clpool_problem_info",
                           error);
}

size_t clpool_plan_source(const clpool_plan *plan, char *text, size_t size)
{
    clp_text source = {.data = text, .size = text ? size : 0};
    if (source.size)
        text[0] = '\0';
    if (plan && plan->recipe.launch_count)
        clp_recipe_print_source(&plan->recipe, &source);
    return source.length;
}

clpool_status clpool_plan_enqueue(clpool_plan *plan, const clpool_enqueue_args *given,
                                  clpool_error *error)
{
    CLP_TRY(clp_require(plan, "the plan", error));
    clpool_enqueue_args args;
    CLP_TRY(clp_sized_read(&args, sizeof args, given, "clpool_enqueue_args", error));
    return clp_plan_enqueue(plan, &args, error);
}

clpool_status clpool_plan_run(clpool_plan *plan, const void *input, void *output, void *indices,
                              clpool_error *error)
{
    const clpool_tensors tensors = {sizeof tensors, input, output, .indices = indices};
    return clpool_plan_run_tensors(plan, &tensors, error);
}

clpool_status clpool_plan_run_tensors(clpool_plan *plan, const clpool_tensors *tensors,
                                      clpool_error *error)
{
    return clpool_plan_run_with_progress(plan, tensors, NULL, NULL, error);
}

clpool_status clpool_plan_run_with_progress(clpool_plan *plan, const clpool_tensors *given,
                                            clpool_progress_fn progress, void *user,
                                            clpool_error *error)
{
    CLP_TRY(clp_require(plan, "the plan", error));
    if (clp_layer_has_images(&plan->layer))
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                        "a plan for images cannot run on host memory: enqueue it");
    clpool_tensors tensors;
    CLP_TRY(clp_sized_read(&tensors, sizeof tensors, given, "clpool_tensors", error));
    return clp_plan_run(plan, &tensors, (clp_watcher){progress, user}, error);
}

clpool_status clpool_run(clpool_context *context, const clpool_problem *problem, const void *input,
                         void *output, void *indices, clpool_error *error)
{
    /* The caller's mistakes are reported before a driver is started or a kernel compiled. */
    clp_layer layer;
    CLP_TRY(clp_layer_make(problem, &layer, error));
    const clpool_tensors tensors = {.input = input, .output = output, .indices = indices};
    CLP_TRY(clp_check_tensors(&layer, &tensors, error));
    clpool_context *temporary = NULL;
    if (!context)
        CLP_TRY(clpool_context_create(NULL, &temporary, error));
    clpool_plan *plan = NULL;
    clpool_status status = clp_plan_create(context ? context : temporary, &layer,
                                           &(clpool_plan_options){0}, &plan, error);
    if (status == CLPOOL_OK)
        status = clp_plan_run(plan, &tensors, (clp_watcher){0}, error);
    clp_plan_destroy(plan);
    clp_context_release(temporary);
    return status;
}

const char *clpool_variant_name(size_t index)
{
    const clp_variant *variant = clp_variant_at(index);
    return variant ? variant->name : NULL;
}
