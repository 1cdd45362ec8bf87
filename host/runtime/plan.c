#include "base/arithmetic.h"
#include "problem/images.h"
#include "runtime/driver_error.h"
#include "runtime/first_use.h"
#include "runtime/plan_state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_SLAB_BYTES (INT64_C(256) << 20)

static clpool_status check_room(const clpool_context *context, const clp_layer *layer,
                                uint64_t limit, clpool_error *error)
{
    const clp_tensor *tensors = layer->tensors;
    uint64_t total = 0;
    for (const clp_tensor *tensor = tensors; tensor < tensors + CLP_ROLE_COUNT; tensor++) {
        total += clp_tensor_bytes(tensor);
        if (clp_tensor_bytes(tensor) > limit && !tensor->is_image)
            return CLP_FAIL(error, CLPOOL_UNSUPPORTED,
                            "the %s takes %" PRIu64 " bytes, past the allocation limit of %" PRIu64
                            " bytes",
                            tensor->name, clp_tensor_bytes(tensor), limit);
    }
    if (total > context->device.info.global_bytes)
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED,
                        "the tensors take %" PRIu64 " bytes, and the device has %" PRIu64, total,
                        context->device.info.global_bytes);
    return CLPOOL_OK;
}

/* Also lists the scratch among the tensors. */
static clpool_status check_allocations(clpool_plan *plan, int64_t scratch_bytes,
                                       clpool_error *error)
{
    plan->layer.tensors[CLP_SCRATCH] =
        clp_tensor_make(CLP_SCRATCH, CLPOOL_TYPE_U8, 1, &scratch_bytes, NULL);
    return check_room(plan->context, &plan->layer, plan->context->device.info.max_allocation_bytes,
                      error);
}

static void unprepare(clpool_plan *plan)
{
    if (plan->executor)
        plan->executor->release(plan->prepared.state);
    plan->executor = NULL;
    plan->prepared = (clp_prepared){0};
}

/* Lowers `facts` as an executor does. */
static clpool_status build_recipe(clpool_plan *plan, clp_device_facts *facts, clpool_error *error)
{
    unprepare(plan);
    CLP_TRY(check_allocations(plan, plan->recipe.scratch_bytes, error));
    plan->executor = clp_executor_of(&plan->recipe);
    return plan->executor->prepare(plan->context, &plan->layer, &plan->recipe, facts,
                                   &plan->prepared, error);
}

/* A built kernel's limits can be under the device's. Each round lowers a fact, so this ends. */
static clpool_status choose_and_build(clpool_plan *plan, const clpool_plan_options *options,
                                      clp_device_facts facts, clpool_error *error)
{
    for (;;) {
        const clp_device_facts before = facts;
        CLP_TRY(clp_recipe_choose_sized(&plan->layer, &facts, options->variant,
                                        options->fixed_sizes, &plan->recipe, error));
        clpool_error refusal;
        const clpool_status status = build_recipe(plan, &facts, &refusal);
        if (status == CLPOOL_OK)
            return CLPOOL_OK;
        if (facts.max_group == before.max_group && facts.local_bytes == before.local_bytes)
            return CLP_FAIL(error, status, "%s", refusal.message);
        clp_log(&plan->context->logger, CLPOOL_LOG_INFO, "planning again: %s", refusal.message);
    }
}

/* A compiler may reject what was written for it, or for another that it passes for. If the portable
 * fragments fail too, the first failure is the one to report. */
static clpool_status build_somehow(clpool_plan *plan, const clpool_plan_options *options,
                                   clpool_error *error)
{
    clpool_context *context = plan->context;
    clp_device_facts facts = *clp_context_facts(context);
    clpool_error rejection;
    const clpool_status status = choose_and_build(plan, options, facts, &rejection);
    if (status == CLPOOL_OK)
        return CLPOOL_OK;
    const bool has_other_form = status == CLPOOL_BUILD_FAILED && plan->prepared.options &&
                                !clp_distrusts(&facts, CLP_VENDOR_FRAGMENTS);
    const XXH128_hash_t rejected = plan->prepared.key;
    facts.distrusted |= CLP_VENDOR_FRAGMENTS;
    if (!has_other_form || choose_and_build(plan, options, facts, NULL) != CLPOOL_OK)
        return CLP_FAIL(error, status, "%s", rejection.message);
    if (clp_programs_note_rejection(context->programs, rejected))
        clp_log(&context->logger, CLPOOL_LOG_WARNING,
                "a program was built again without the vendor fragments, because %s",
                rejection.message);
    return CLPOOL_OK;
}

/* Keeps the reason, which names the tuning entry. */
static bool fix_sizes(const clp_layer *layer, const clp_device_facts *facts, clp_recipe *recipe)
{
    char reason[sizeof recipe->reason];
    memcpy(reason, recipe->reason, sizeof reason);
    recipe->choice.knobs[CLP_KNOB_FIXED_SIZES] = 1;
    if (clp_recipe_make(layer, facts, &recipe->choice, recipe, NULL) != CLPOOL_OK)
        return false;
    memcpy(recipe->reason, reason, sizeof reason);
    return true;
}

static bool is_tuned(clpool_choice_source source)
{
    return source == CLPOOL_CHOICE_USER_TUNING || source == CLPOOL_CHOICE_SHIPPED_TUNING;
}

/* Makes the recipe only if it is a tuned one. */
static clpool_choice_source look_up(clpool_context *context, const clp_layer *layer,
                                    const clpool_plan_options *options, clp_recipe *recipe)
{
    if (options->variant && options->variant[0])
        return CLPOOL_CHOICE_FORCED;
    if (clp_layer_has_images(layer) || layer->share.count)
        return CLPOOL_CHOICE_HEURISTIC;
    const clp_device_facts *facts = clp_context_facts(context);
    const clpool_choice_source source = clp_context_tuned_recipe(context, layer, facts, recipe);
    if (is_tuned(source) && options->fixed_sizes && recipe->launch_count &&
        !fix_sizes(layer, facts, recipe))
        return CLPOOL_CHOICE_HEURISTIC;
    return source;
}

static clpool_status build_best(clpool_plan *plan, const clpool_plan_options *options,
                                clpool_error *error)
{
    CLP_TRY(check_allocations(plan, 0, error));
    CLP_TRY(clp_context_check_driver(plan->context, error));
    plan->choice_source = look_up(plan->context, &plan->layer, options, &plan->recipe);
    if (is_tuned(plan->choice_source)) {
        clp_device_facts facts = *clp_context_facts(plan->context);
        clpool_error refusal;
        const clpool_status status = build_recipe(plan, &facts, &refusal);
        if (status == CLPOOL_OK)
            return CLPOOL_OK;
        if (status != CLPOOL_UNSUPPORTED && status != CLPOOL_BUILD_FAILED &&
            status != CLPOOL_NOT_COMPILED)
            return CLP_FAIL(error, status, "%s", refusal.message);
        clp_choice_print(&plan->recipe.choice, plan->variant);
        clp_log(&plan->context->logger, CLPOOL_LOG_WARNING, "ignoring the tuned choice %s: %s",
                plan->variant, refusal.message);
        plan->choice_source = CLPOOL_CHOICE_HEURISTIC;
    }
    return build_somehow(plan, options, error);
}

clpool_status clp_plan_draft(clpool_context *context, const clp_layer *layer,
                             const clpool_plan_options *options, clp_recipe *recipe,
                             clpool_error *error)
{
    CLP_TRY(clp_context_check_driver(context, error));
    if (is_tuned(look_up(context, layer, options, recipe)))
        return CLPOOL_OK;
    return clp_recipe_choose_sized(layer, clp_context_facts(context), options->variant,
                                   options->fixed_sizes, recipe, error);
}

double clp_recipe_build_seconds(const clp_recipe *recipe, const clp_device_facts *facts)
{
    const clp_executor *executor = clp_executor_of(recipe);
    return executor->build_seconds ? executor->build_seconds(recipe, facts) : 0;
}

static clpool_status new_plan(clpool_context *context, const clp_layer *layer, clpool_plan **plan,
                              clpool_error *error)
{
    CLP_TRY(clp_context_check_process(context, error));
    *plan = malloc(sizeof **plan);
    if (!*plan)
        return CLP_NO_MEMORY(error, "a plan");
    **plan = (clpool_plan){
        .context = clp_context_retain(context),
        .layer = *layer,
        .packing_lock = CLP_UNLOCKED_MUTEX,
        .lock = CLP_UNLOCKED_MUTEX,
    };
    return CLPOOL_OK;
}

/* OpenCL keeps kernels and buffers alive for the commands that use them. */
static void free_plan(clpool_plan *plan)
{
    if (plan->packed != plan)
        clp_plan_destroy(plan->packed);
    clp_scratch_free(&plan->scratch);
    unprepare(plan);
    clp_mutex_destroy(&plan->packing_lock);
    clp_mutex_destroy(&plan->lock);
    clp_context_release(plan->context);
    free(plan);
}

static void name_portable_forms(clp_recipe *recipe)
{
    if (!recipe->distrusted)
        return;
    clp_text reason = {recipe->reason, sizeof recipe->reason, strlen(recipe->reason)};
    clp_text_add(&reason, "; portable forms replace what this driver rejects or miscompiles: ");
    clp_primitives_print(recipe->distrusted, &reason);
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
        free_plan(plan);
        return status;
    }
    name_portable_forms(&plan->recipe);
    clp_choice_print(&plan->recipe.choice, plan->variant);
    plan->executor->describe(&plan->recipe, &(clp_text){plan->launches, sizeof plan->launches, 0});
    *made = plan;
    return CLPOOL_OK;
}

static clpool_status create_whole(clpool_context *context, const clp_layer *layer,
                                  const clpool_plan_options *options, clpool_plan **made,
                                  clpool_error *error)
{
    clpool_plan *plan;
    CLP_TRY(new_plan(context, layer, &plan, error));
    const clpool_status status = build_best(plan, options, error);
    return complete(plan, status, !options->caller_scratch, made, error);
}

clpool_status clp_plan_like(const clpool_plan *plan, const clp_layer *layer, bool fixed_sizes,
                            clpool_plan **made, clpool_error *error)
{
    clpool_plan_options options = {
        .variant = plan->choice_source == CLPOOL_CHOICE_FORCED ? plan->variant : NULL,
        .fixed_sizes = fixed_sizes,
        .caller_scratch = !plan->scratch.buffer,
    };
    clpool_error refusal;
    const clpool_status status = create_whole(plan->context, layer, &options, made, &refusal);
    if (status != CLPOOL_UNSUPPORTED || !options.variant)
        return status == CLPOOL_OK ? status : CLP_FAIL(error, status, "%s", refusal.message);
    clp_log(&plan->context->logger, CLPOOL_LOG_WARNING,
            "a slab or a packed copy gets another variant than %s: %s", plan->variant,
            refusal.message);
    options.variant = NULL;
    return create_whole(plan->context, layer, &options, made, error);
}

/* A slab leaves half of the device's memory to scratch and to others. */
static int64_t slab_bytes(const clpool_context *context, const clp_layer *layer, uint64_t limit)
{
    uint64_t tensors = 0;
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        tensors += layer->tensors[role].type != 0;
    const uint64_t share = context->device.info.global_bytes / 2 / tensors;
    return (int64_t)(limit < share ? limit : share);
}

/* Plans the first slab and the last merge, so that most failures come before any work. */
static clpool_status create_cut(clpool_context *context, const clp_layer *layer,
                                const clpool_plan_options *options, uint64_t limit,
                                clpool_plan **made, clpool_error *error)
{
    const clp_device_facts *facts = &context->device.facts;
    const clpool_plan_options for_slabs = {.variant = options->variant, .caller_scratch = true};
    clp_cut cut;
    clp_slab first;
    const int64_t most = slab_bytes(context, layer, limit);
    /* Short slabs let a run be stopped soon, but one row may need all the room that there is. */
    if (clp_cut_layer(layer, facts, clp_min(most, USUAL_SLAB_BYTES), &cut, NULL) != CLPOOL_OK)
        CLP_TRY(clp_cut_layer(layer, facts, most, &cut, error));
    CLP_TRY(clp_slab_at(layer, facts, &cut, 0, &first, error));
    if (cut.shares > 1) {
        clp_layer merging;
        clpool_plan *last;
        CLP_TRY(clp_merging_layer(&first, 2, false, &merging, error));
        CLP_TRY(create_whole(context, &merging, &for_slabs, &last, error));
        free_plan(last);
    }
    CLP_TRY(create_whole(context, &first.layer, &for_slabs, made, error));
    (*made)->layer = *layer;
    (*made)->cut = cut;
    return CLPOOL_OK;
}

clpool_status clp_plan_create(clpool_context *context, const clp_layer *layer,
                              const clpool_plan_options *options, clpool_plan **made,
                              clpool_error *error)
{
    const uint64_t most = context->device.info.max_allocation_bytes,
                   limit = options->max_slab_bytes && options->max_slab_bytes < most
                               ? options->max_slab_bytes
                               : most;
    clpool_error excess, refusal;
    if (clp_layer_has_images(layer) || check_room(context, layer, limit, &excess) == CLPOOL_OK)
        return create_whole(context, layer, options, made, error);
    const clpool_status status = create_cut(context, layer, options, limit, made, &refusal);
    if (status != CLPOOL_OK)
        return CLP_FAIL(error, status, "%s; %s", excess.message, refusal.message);
    clp_text reason = {(*made)->recipe.reason, sizeof(*made)->recipe.reason, 0};
    clp_text_add(&reason, "%s", excess.message);
    return CLPOOL_OK;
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
    clp_device_facts facts = *clp_context_facts(context);
    return complete(plan, build_recipe(plan, &facts, error), true, made, error);
}

void clp_plan_destroy(clpool_plan *plan)
{
    if (plan && clp_context_check_process(plan->context, NULL) == CLPOOL_OK)
        free_plan(plan);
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
        .program_source = plan->prepared.source,
        .build_options = plan->prepared.options ? plan->prepared.options : "",
        .slabs = (uint64_t)clp_max(plan->cut.slabs, 1),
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
