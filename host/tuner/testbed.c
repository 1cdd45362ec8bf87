#include "tuner/testbed.h"

#include "database/sizes.h"
#include "reference/reference.h"
#include "runtime/driver_error.h"
#include "runtime/plan.h"
#include "tuner/measure.h"

#include <math.h>
#include <stdlib.h>

#define INPUT_SEED 1
/* Where windows have this many taps in all, a candidate first runs on a small part of the input. */
#define MANY_TAPS 2e9
#define PILOT_SHARE (1.0 / 32)

typedef struct device_bed {
    const clpool_context *callers;
    const clp_layer *layer;
    clpool_context *context; /* keeps candidates out of the caller's caches */
    clp_fixture fixture;
    clp_answers answers;
} device_bed;

static double seconds_now(void *self)
{
    (void)self;
    return clp_seconds();
}

static clpool_status set_up(device_bed *bed, clpool_error *error)
{
    const clp_device_facts *facts = clp_context_facts(bed->callers);
    const clpool_context_options options = {
        .struct_size = sizeof options,
        .opencl_context = clpool_context_opencl_context(bed->callers),
        .opencl_device = clpool_context_opencl_device(bed->callers),
        .max_work_group_size = (uint64_t)facts->max_group,
        .max_local_bytes = (uint64_t)facts->local_bytes,
        .no_disk_cache = true,
        .no_tuning = true,
    };
    CLP_TRY(clpool_context_create(&options, &bed->context, error));
    clp_context_take_verdict(bed->context, facts->distrusted);
    CLP_TRY(clp_fixture_open(&bed->fixture, bed->context, bed->layer, INPUT_SEED, 0, error));
    const clpool_tensors tensors = clp_fixture_tensors(&bed->fixture);
    return clp_answers_begin(bed->layer, &tensors, &bed->answers, error);
}

static clpool_status prepare(void *self, bool *is_complete, clpool_error *error)
{
    device_bed *bed = self;
    if (!bed->context)
        CLP_TRY(set_up(bed, error));
    *is_complete = !clp_answers_extend(&bed->answers);
    return CLPOOL_OK;
}

static clpool_status build(device_bed *bed, const clp_layer *layer, const clp_choice *choice,
                           clpool_plan **plan, clpool_error *error)
{
    if (!choice)
        return clpool_plan_create(bed->context, &layer->problem, NULL, plan, error);
    clp_recipe recipe;
    CLP_TRY(clp_recipe_make(layer, clp_context_facts(bed->context), choice, &recipe, error));
    return clp_plan_from_recipe(bed->context, layer, &recipe, plan, error);
}

static clpool_status time_once(device_bed *bed, clpool_plan *plan, double *us, clpool_error *error)
{
    const double start = clp_seconds();
    CLP_TRY(clp_fixture_run(&bed->fixture, plan, error));
    *us = 1e6 * (clp_seconds() - start);
    return CLPOOL_OK;
}

static double taps_of(const clp_layer *layer)
{
    const clp_role pooled = clp_layer_is(layer, CLP_GOES_BACK) ? CLP_INPUT : CLP_OUTPUT;
    double taps = clp_layer_is(layer, CLP_POOLS) ? (double)layer->tensors[pooled].elements : 0;
    for (int i = 0; i < CLPOOL_MAX_SPATIAL; i++)
        taps *= fmin((double)layer->axis[i].kernel, (double)layer->axis[i].input);
    return taps;
}

/* A corner of the layer, with the same windows. Returns its share of the whole. */
static double shrink(const clp_layer *layer, clp_layer *corner)
{
    *corner = *layer;
    double share = 1;
    for (int axis = 0; axis < layer->problem.rank; axis++) {
        while (share > PILOT_SHARE && clp_size_is_free(layer, axis) &&
               corner->problem.shape[axis] > 1) {
            clpool_problem halved = corner->problem;
            halved.shape[axis] /= 2;
            clp_layer smaller;
            if (!clp_layer_resize(layer, halved.shape, CLP_SAME_STRIDES, &smaller) ||
                taps_of(&smaller) < taps_of(corner) / 3)
                break;
            share *= (double)halved.shape[axis] / (double)corner->problem.shape[axis];
            *corner = smaller;
        }
    }
    return share;
}

static double estimate_us(void *self, const clp_choice *choice)
{
    device_bed *bed = self;
    clp_layer corner;
    const double share = taps_of(bed->layer) > MANY_TAPS ? shrink(bed->layer, &corner) : 1;
    clpool_plan *plan;
    if (share > 0.25 || build(bed, &corner, choice, &plan, NULL) != CLPOOL_OK)
        return 0;
    double us = 0;
    const clpool_status status = time_once(bed, plan, &us, NULL);
    clpool_plan_destroy(plan);
    /* A corner may keep fewer compute units busy than the whole would. */
    return status == CLPOOL_OK ? us / share / 2 : 0;
}

static clpool_status verify(device_bed *bed, clpool_plan *plan, double *us, clpool_error *error)
{
    clp_fixture *fixture = &bed->fixture;
    CLP_TRY(clp_fixture_poison(fixture, error));
    CLP_TRY(time_once(bed, plan, us, error));
    CLP_TRY(clp_fixture_read(fixture, error));
    return clp_answers_compare(&bed->answers, error);
}

static clp_outcome admit(void *self, const clp_choice *choice, clp_racer *racer,
                         clpool_error *error)
{
    device_bed *bed = self;
    clpool_plan *plan = NULL;
    racer->plan = NULL;
    clpool_status status = build(bed, bed->layer, choice, &plan, error);
    /* Planning launches each kernel once, to warm it. */
    if (status != CLPOOL_OK)
        return status == CLPOOL_BUILD_FAILED ? CLP_TRIAL_BUILD_FAILED : CLP_TRIAL_LAUNCH_FAILED;
    racer->choice = clp_plan_recipe(plan)->choice;
    status = verify(bed, plan, &racer->first_us, error);
    if (status == CLPOOL_OK) {
        racer->plan = plan;
        return CLP_TRIAL_TIMED;
    }
    clpool_plan_destroy(plan);
    if (status != CLPOOL_MISMATCH)
        return CLP_TRIAL_LAUNCH_FAILED;
    /* A wrong kernel may have written anywhere. If the device is lost, the next run says so. */
    clp_fixture_upload(&bed->fixture, NULL);
    return CLP_TRIAL_WRONG;
}

static clpool_status race(void *self, const clp_racer *racers, size_t count, double seconds,
                          double *us, clpool_error *error)
{
    device_bed *bed = self;
    bool all_are_long = true;
    for (size_t i = 0; i < count; i++)
        all_are_long &= racers[i].first_us > CLP_LONG_RUN_US;
    if (all_are_long) {
        for (size_t i = 0; i < count; i++)
            CLP_TRY(time_once(bed, racers[i].plan, &us[i], error));
        return CLPOOL_OK;
    }
    clp_job jobs[CLP_MAX_RACERS] = {0};
    clp_timing timings[CLP_MAX_RACERS];
    for (size_t i = 0; i < count; i++)
        jobs[i] = clp_plan_job(&bed->fixture, racers[i].plan);
    CLP_TRY(clp_time_jobs(jobs, count, seconds, timings, error));
    for (size_t i = 0; i < count; i++)
        us[i] = timings[i].median_us;
    return CLPOOL_OK;
}

static void release(void *self, void *plan)
{
    (void)self;
    clpool_plan_destroy(plan);
}

clpool_status clp_testbed_open(const clpool_context *context, const clp_layer *layer,
                               clp_testbed *testbed, clpool_error *error)
{
    device_bed *bed = calloc(1, sizeof *bed);
    if (!bed)
        return CLP_NO_MEMORY(error, "the tuner");
    bed->callers = context;
    bed->layer = layer;
    *testbed = (clp_testbed){bed, seconds_now, prepare, estimate_us, admit, race, release};
    return CLPOOL_OK;
}

void clp_testbed_close(clp_testbed *testbed)
{
    device_bed *bed = testbed->self;
    clp_answers_free(&bed->answers);
    clp_fixture_close(&bed->fixture);
    clpool_context_destroy(bed->context);
    free(bed);
}
