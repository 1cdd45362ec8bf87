#include "runtime/driver_error.h"
#include "runtime/plan_state.h"

#include <inttypes.h>
#include <stdlib.h>

/* Also describes the operands. */
static clpool_status check_allocations(clpool_plan *plan, int64_t scratch_bytes,
                                       clpool_error *error)
{
    const uint64_t limit = plan->context->device.info.max_allocation_bytes;
    clp_operands_of(&plan->layer, (uint64_t)scratch_bytes, plan->operands);
    for (int role = 0; role < CLP_ROLE_COUNT; role++)
        if (plan->operands[role].bytes > limit)
            return CLP_FAIL(error, CLPOOL_UNSUPPORTED,
                            "the %s takes %" PRIu64 " bytes, past the device's allocation limit of "
                            "%" PRIu64 " bytes",
                            plan->operands[role].name, plan->operands[role].bytes, limit);
    return CLPOOL_OK;
}

static clpool_status create_blas(clpool_plan *plan, clpool_error *error)
{
    cl_command_queue queue;
    CLP_TRY(clp_context_borrow_queue(plan->context, &queue, error));
    const clpool_status status =
        clp_blas_create(plan->context->opencl, queue, &plan->recipe.product, &plan->blas, error);
    return clp_context_finish_queue(plan->context, queue, status, error);
}

/* Lowers `facts` as clp_kernels_create does. */
static clpool_status build_recipe(clpool_plan *plan, clp_device_facts *facts, clpool_error *error)
{
    CLP_TRY(check_allocations(plan, plan->recipe.scratch_bytes, error));
    if (plan->recipe.uses_clblast && plan->operands[CLP_OUTPUT].bytes)
        return create_blas(plan, error);
    return clp_kernels_create(plan->context, &plan->recipe, facts, &plan->kernels, error);
}

/* A built kernel's limits can be under the device's. Each round lowers a fact, so this ends. */
static clpool_status choose_and_build(clpool_plan *plan, const char *request, clpool_error *error)
{
    clp_device_facts facts = plan->context->device.facts;
    for (;;) {
        const clp_device_facts before = facts;
        CLP_TRY(clp_recipe_choose(&plan->layer, &facts, request, &plan->recipe, error));
        clpool_error refusal;
        const clpool_status status = build_recipe(plan, &facts, &refusal);
        if (status == CLPOOL_OK)
            return CLPOOL_OK;
        if (facts.max_group == before.max_group && facts.local_bytes == before.local_bytes)
            return CLP_FAIL(error, status, "%s", refusal.message);
        clp_log(&plan->context->logger, CLPOOL_LOG_INFO, "planning again: %s", refusal.message);
    }
}

static clpool_status build_best(clpool_plan *plan, const char *request, clpool_error *error)
{
    CLP_TRY(check_allocations(plan, 0, error));
    if (request && request[0]) {
        plan->choice_source = CLPOOL_CHOICE_FORCED;
        return choose_and_build(plan, request, error);
    }
    clp_device_facts facts = plan->context->device.facts;
    plan->choice_source =
        clp_context_tuned_recipe(plan->context, &plan->layer, &facts, &plan->recipe);
    if (plan->choice_source != CLPOOL_CHOICE_HEURISTIC) {
        clpool_error refusal;
        const clpool_status status = build_recipe(plan, &facts, &refusal);
        if (status == CLPOOL_OK)
            return CLPOOL_OK;
        if (status != CLPOOL_UNSUPPORTED && status != CLPOOL_BUILD_FAILED)
            return CLP_FAIL(error, status, "%s", refusal.message);
        clp_choice_print(&plan->recipe.choice, plan->variant);
        clp_log(&plan->context->logger, CLPOOL_LOG_WARNING, "ignoring the tuned choice %s: %s",
                plan->variant, refusal.message);
        plan->choice_source = CLPOOL_CHOICE_HEURISTIC;
    }
    return choose_and_build(plan, NULL, error);
}

static void describe_launches(const clp_recipe *recipe, clp_text *text)
{
    if (recipe->uses_clblast)
        clp_text_add(text, "CLBlast: %" PRId64 " x (%" PRId64 " by %" PRId64 ") times a vector",
                     recipe->product.outer, recipe->product.length, recipe->product.inner);
    for (int i = 0; i < recipe->launch_count; i++) {
        const clp_launch *launch = &recipe->launches[i];
        clp_text_add(text, "%s%s: global %" PRId64 ", local %" PRId64, i ? "\n" : "",
                     launch->kernel, launch->global, launch->local);
        if (launch->aligned_kernel)
            clp_text_add(text, " (%s on %" PRId64 "-byte boundaries)", launch->aligned_kernel,
                         launch->alignment);
    }
}

static clpool_status new_plan(clpool_context *context, const clp_layer *layer, clpool_plan **plan,
                              clpool_error *error)
{
    *plan = malloc(sizeof **plan);
    if (!*plan)
        return CLP_NO_MEMORY(error, "a plan");
    **plan = (clpool_plan){
        .context = clp_context_retain(context),
        .layer = *layer,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    return CLPOOL_OK;
}

/* Hands the plan over if `status` and the last steps are good, and destroys it otherwise. */
static clpool_status complete(clpool_plan *plan, clpool_status status, bool own_scratch,
                              clpool_plan **made, clpool_error *error)
{
    if (status == CLPOOL_OK && own_scratch && plan->recipe.scratch_bytes) {
        cl_int code;
        plan->scratch.buffer = clCreateBuffer(plan->context->opencl, CL_MEM_READ_WRITE,
                                              (size_t)plan->recipe.scratch_bytes, NULL, &code);
        status = clp_cl_status(code, "clCreateBuffer for the scratch", error);
    }
    if (status != CLPOOL_OK) {
        clp_plan_destroy(plan);
        return status;
    }
    clp_choice_print(&plan->recipe.choice, plan->variant);
    describe_launches(&plan->recipe, &(clp_text){plan->launches, sizeof plan->launches, 0});
    *made = plan;
    return CLPOOL_OK;
}

clpool_status clp_plan_create(clpool_context *context, const clp_layer *layer,
                              const clpool_plan_options *options, clpool_plan **made,
                              clpool_error *error)
{
    clpool_plan *plan;
    CLP_TRY(new_plan(context, layer, &plan, error));
    const clpool_status status = build_best(plan, options->variant, error);
    return complete(plan, status, !options->caller_scratch, made, error);
}

clpool_status clp_plan_from_recipe(clpool_context *context, const clp_layer *layer,
                                   const clp_recipe *recipe, clpool_plan **made,
                                   clpool_error *error)
{
    *made = NULL;
    clpool_plan *plan;
    CLP_TRY(new_plan(context, layer, &plan, error));
    plan->recipe = *recipe;
    plan->choice_source = CLPOOL_CHOICE_FORCED;
    clp_device_facts facts = context->device.facts;
    return complete(plan, build_recipe(plan, &facts, error), true, made, error);
}

/* OpenCL keeps kernels and buffers alive for the commands that use them. */
void clp_plan_destroy(clpool_plan *plan)
{
    if (!plan)
        return;
    clp_scratch_free(&plan->scratch);
    clp_blas_destroy(plan->blas);
    clp_kernels_release(&plan->kernels);
    pthread_mutex_destroy(&plan->lock);
    clp_context_release(plan->context);
    free(plan);
}

clpool_plan_info clp_plan_info(const clpool_plan *plan)
{
    return (clpool_plan_info){
        .struct_size = sizeof(clpool_plan_info),
        .scratch_bytes = (uint64_t)plan->recipe.scratch_bytes,
        .variant = plan->variant,
        .reason = plan->recipe.reason,
        .launches = plan->launches,
        .choice_source = plan->choice_source,
        .program_source = plan->kernels.source,
    };
}

const clp_layer *clp_plan_layer(const clpool_plan *plan)
{
    return &plan->layer;
}

const clp_recipe *clp_plan_recipe(const clpool_plan *plan)
{
    return &plan->recipe;
}
