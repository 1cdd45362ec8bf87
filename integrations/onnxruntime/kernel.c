#include "kernel.h"

#include "claim.h"
#include "plan_cache.h"
#include "problem.h"

#include <clpool/reference.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct kernel {
    OrtNodeComputeInfo interface;
    const clp_provider *provider;
    char label[256]; /* the operator and the node's name */
    clp_attributes attributes;
    int slots[CLP_ROLE_COUNT];
    clp_plan_cache plans;
} kernel;

static OrtStatus *name_the_layer(const kernel *self, OrtStatus *status)
{
    const clp_ort *ort = &self->provider->ort;
    if (!status)
        return NULL;
    OrtStatus *named = clp_ort_fail(ort, "%s: %s", self->label, ort->api->GetErrorMessage(status));
    ort->api->ReleaseStatus(status);
    return named;
}

static void log_plan(const kernel *self, const clp_shared_plan *shared)
{
    static const char *const sources[] = {
        [CLPOOL_CHOICE_HEURISTIC] = "the heuristic",
        [CLPOOL_CHOICE_FORCED] = "the caller",
        [CLPOOL_CHOICE_USER_TUNING] = "the user's tuning file",
        [CLPOOL_CHOICE_SHIPPED_TUNING] = "the shipped database",
    };
    clpool_plan_info info = {.struct_size = sizeof info};
    clpool_context_stats stats = {.struct_size = sizeof stats};
    if (clpool_plan_describe(shared->plan, &info, NULL, NULL) == CLPOOL_OK &&
        clpool_context_get_stats(self->provider->context, &stats, NULL) == CLPOOL_OK)
        clp_ort_log(&self->provider->ort, ORT_LOGGING_LEVEL_INFO,
                    "planned %s as [%s] on %s, from %s; programs so far: %" PRIu64, self->label,
                    shared->problem, info.variant, sources[info.choice_source],
                    stats.programs_built + stats.disk_hits);
}

static clpool_status get_plan(kernel *self, const clpool_problem *problem, clp_shared_plan **shared,
                              clpool_error *error)
{
    bool is_new;
    const clpool_status status =
        clp_plan_cache_get(&self->plans, self->provider->context, problem, shared, &is_new, error);
    if (status == CLPOOL_OK && is_new)
        log_plan(self, *shared);
    return status;
}

static OrtStatus *read_inputs(const kernel *self, const OrtKernelContext *call, clp_posed *posed,
                              clpool_tensors *data)
{
    const clp_ort *ort = &self->provider->ort;
    const OrtValue *operands[CLP_OPERAND_COUNT] = {0};
    const void *memory[CLP_OPERAND_COUNT] = {0};
    for (int role = 0; role < CLP_OPERAND_COUNT; role++) {
        if (self->slots[role] < 0)
            continue;
        CLP_ORT_TRY(
            ort->api->KernelContext_GetInput(call, (size_t)self->slots[role], &operands[role]));
        CLP_ORT_TRY(ort->api->GetTensorData(operands[role], &memory[role]));
    }
    *data = (clpool_tensors){.struct_size = sizeof *data,
                             .input = memory[CLP_ROLE_INPUT],
                             .indices = (void *)memory[CLP_ROLE_GIVEN_INDICES],
                             .weight = memory[CLP_ROLE_WEIGHT],
                             .bias = memory[CLP_ROLE_BIAS],
                             .residual = memory[CLP_ROLE_RESIDUAL],
                             .shift = memory[CLP_ROLE_SHIFT]};
    return clp_problem_pose(ort, &self->attributes, operands, posed);
}

static OrtStatus *describe(const kernel *self, const clp_posed *posed,
                           const clpool_problem *problem, clpool_problem_info *info,
                           clp_any_tensor *shape)
{
    clpool_error error;
    *info = (clpool_problem_info){.struct_size = sizeof *info};
    CLP_ORT_TRY(
        clp_ort_status(&self->provider->ort, clpool_problem_check(problem, info, &error), &error));
    *shape = clp_result_shape(posed, info);
    return NULL;
}

static OrtStatus *make_output(const kernel *self, OrtKernelContext *call, clp_role role,
                              const clp_any_tensor *shape, void **data)
{
    const OrtApi *api = self->provider->ort.api;
    OrtValue *value;
    if (self->slots[role] < 0)
        return NULL;
    CLP_ORT_TRY(api->KernelContext_GetOutput(call, (size_t)self->slots[role], shape->shape,
                                             (size_t)shape->rank, &value));
    return api->GetTensorMutableData(value, data);
}

static clpool_status verify(const kernel *self, const clpool_problem *problem,
                            const clpool_tensors *data, clpool_error *error)
{
    clpool_verify_report report = {.struct_size = sizeof report};
    const clpool_status status = clpool_verify_tensors(problem, data, &report, error);
    if (status == CLPOOL_OK && report.excused)
        clp_ort_log(&self->provider->ort, ORT_LOGGING_LEVEL_WARNING,
                    "%s: %" PRIu64 " results differ from the reference, because the device flushes "
                    "subnormal inputs to 0",
                    self->label, report.excused);
    else if (status == CLPOOL_OK)
        clp_ort_log(&self->provider->ort, ORT_LOGGING_LEVEL_INFO,
                    "verified %s: %" PRIu64 " results match the reference", self->label,
                    report.compared);
    return status;
}

/* A running layer cannot be handed back, so one that is past the device's limits has to be worked
 * out here. */
static clpool_status compute_somewhere(kernel *self, const clpool_problem *problem,
                                       const clpool_tensors *data, clpool_error *error)
{
    clp_shared_plan *shared;
    clpool_status status = get_plan(self, problem, &shared, error);
    if (status == CLPOOL_UNSUPPORTED) {
        clp_ort_log(&self->provider->ort, ORT_LOGGING_LEVEL_WARNING,
                    "%s runs on the slow CPU reference: %s", self->label, error->message);
        return clpool_reference_tensors(problem, data, error);
    }
    if (status != CLPOOL_OK)
        return status;
    status = clpool_plan_run_tensors(shared->plan, data, error);
    clp_shared_plan_release(shared);
    return status == CLPOOL_OK && self->provider->verify ? verify(self, problem, data, error)
                                                         : status;
}

static OrtStatus *run_problem(kernel *self, const clpool_problem *problem,
                              const clpool_tensors *data)
{
    clpool_error error;
    clpool_status status = compute_somewhere(self, problem, data, &error);
    const int64_t order = self->attributes.node.storage_order;
    if (status == CLPOOL_OK && problem->indices && order != 0)
        status = clpool_onnx_order_indices(problem, order, data->indices, &error);
    return clp_ort_status(&self->provider->ort, status, &error);
}

/* LayerNormalization's optional outputs, each of which is a reduction of its own. */
static OrtStatus *fill_statistic(kernel *self, OrtKernelContext *call, clp_role role,
                                 const clp_posed *posed, const void *input)
{
    if (self->slots[role] < 0)
        return NULL;
    const clpool_problem *whole = &posed->problem;
    clpool_problem problem = {.struct_size = sizeof problem,
                              .op = role == CLP_ROLE_MEAN ? CLPOOL_OP_MEAN : CLPOOL_OP_VAR,
                              .type = whole->type,
                              .out_type = CLPOOL_TYPE_F32,
                              .rank = whole->rank,
                              .axis_count = whole->axis_count,
                              .keep_dims = true};
    memcpy(problem.shape, whole->shape, sizeof problem.shape);
    memcpy(problem.axes, whole->axes, sizeof problem.axes);
    clpool_problem_info info;
    clp_any_tensor shape;
    clpool_tensors data = {.struct_size = sizeof data, .input = input};
    CLP_ORT_TRY(describe(self, posed, &problem, &info, &shape));
    CLP_ORT_TRY(make_output(self, call, role, &shape, &data.output));
    CLP_ORT_TRY(run_problem(self, &problem, &data));
    float *values = data.output;
    for (uint64_t at = 0; role == CLP_ROLE_INVERSE_DEVIATION && at < info.output_elements; at++)
        values[at] = (float)(1 / sqrt(values[at] + self->attributes.node.epsilon));
    return NULL;
}

static OrtStatus *run(kernel *self, OrtKernelContext *call)
{
    clp_posed posed;
    clpool_problem_info info;
    clp_any_tensor shape;
    clpool_tensors data;
    CLP_ORT_TRY(read_inputs(self, call, &posed, &data));
    CLP_ORT_TRY(describe(self, &posed, &posed.problem, &info, &shape));
    CLP_ORT_TRY(make_output(self, call, CLP_ROLE_OUTPUT, &shape, &data.output));
    CLP_ORT_TRY(make_output(self, call, CLP_ROLE_INDICES, &shape, &data.indices));
    CLP_ORT_TRY(make_output(self, call, CLP_ROLE_SUM, &shape, &data.sum));
    if (posed.empty_axes)
        return NULL;
    CLP_ORT_TRY(fill_statistic(self, call, CLP_ROLE_MEAN, &posed, data.input));
    CLP_ORT_TRY(fill_statistic(self, call, CLP_ROLE_INVERSE_DEVIATION, &posed, data.input));

    /* A model may use a layer's other outputs alone. */
    void *unwanted = NULL;
    if (self->slots[CLP_ROLE_OUTPUT] < 0 && info.output_bytes) {
        data.output = unwanted = malloc(info.output_bytes);
        if (!unwanted)
            return clp_ort_fail(&self->provider->ort, "out of memory");
    }
    OrtStatus *status = run_problem(self, &posed.problem, &data);
    free(unwanted);
    return status;
}

static OrtStatus *compute(OrtNodeComputeInfo *interface, void *state, OrtKernelContext *call)
{
    (void)state;
    kernel *self = CLP_ORT_OWNER(kernel, interface);
    return name_the_layer(self, run(self, call));
}

static OrtStatus *create_state(OrtNodeComputeInfo *interface, OrtNodeComputeContext *context,
                               void **state)
{
    (void)context;
    *state = interface;
    return NULL;
}

static void release_state(OrtNodeComputeInfo *interface, void *state)
{
    (void)interface;
    (void)state;
}

static OrtStatus *prepare(kernel *self, const clp_group *group, const OrtNode *fused)
{
    const clp_ort *ort = &self->provider->ort;
    clpool_problem problem;
    bool exact;
    CLP_ORT_TRY(clp_group_find_slots(ort, group, fused, self->slots));
    CLP_ORT_TRY(clp_attributes_read(ort, group, &self->attributes));
    CLP_ORT_TRY(clp_problem_foresee(ort, &self->attributes, group, &problem, &exact));
    clp_shared_plan *shared = NULL;
    clpool_error error;
    if (exact)
        CLP_ORT_TRY(clp_ort_status(ort, get_plan(self, &problem, &shared, &error), &error));
    clp_shared_plan_release(shared);
    return NULL;
}

OrtStatus *clp_kernel_create(const clp_provider *provider, const OrtGraph *graph,
                             const OrtNode *fused, OrtNodeComputeInfo **interface)
{
    clp_group group;
    CLP_ORT_TRY(clp_claimed_group(&provider->ort, graph, &group));
    kernel *self = malloc(sizeof *self);
    if (!self)
        return clp_ort_fail(&provider->ort, "out of memory");
    *self = (kernel){
        .interface = {.ort_version_supported = CLP_ORT_API_VERSION,
                      .CreateState = create_state,
                      .Compute = compute,
                      .ReleaseState = release_state},
        .provider = provider,
        .plans = CLP_EMPTY_PLAN_CACHE,
    };
    snprintf(self->label, sizeof self->label, "%.40s '%.200s'", group.op_type, group.name);
    OrtStatus *status = name_the_layer(self, prepare(self, &group, fused));
    if (status)
        clp_kernel_destroy(&self->interface);
    else
        *interface = &self->interface;
    return status;
}

void clp_kernel_destroy(OrtNodeComputeInfo *interface)
{
    kernel *self = CLP_ORT_OWNER(kernel, interface);
    if (self)
        clp_plan_cache_destroy(&self->plans);
    free(self);
}
