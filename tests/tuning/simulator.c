#include "simulator.h"

#include "base/error.h"
#include "reference/sample.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>

#ifdef SIGKILL
#define DIE_AT_ONCE raise(SIGKILL)
#else
#define DIE_AT_ONCE abort()
#endif

static double cost_of(const simulator *device, const clp_choice *choice)
{
    return device->cost_us ? device->cost_us(choice, &device->default_choice) : 100;
}

static bool is_lost(const simulator *device)
{
    return device->device_lost_at && device->admissions >= device->device_lost_at;
}

static double seconds_now(void *self)
{
    return ((simulator *)self)->clock;
}

static clpool_status prepare(void *self, bool *is_complete, clpool_error *error)
{
    (void)error;
    simulator *device = self;
    device->clock += 0.5;
    *is_complete = device->clock >= 2 + device->more_reference_seconds;
    return CLPOOL_OK;
}

static double estimate_us(void *self, const clp_choice *choice)
{
    const simulator *device = self;
    return device->estimates ? cost_of(device, choice) / 2 : 0;
}

static clp_outcome admit(void *self, const clp_choice *choice, clp_racer *racer,
                         clpool_error *error)
{
    simulator *device = self;
    *racer = (clp_racer){.choice = choice ? *choice : device->default_choice};
    const size_t turn = (size_t)device->admissions++;
    clp_choice_print(&racer->choice, device->admitted[turn]);
    bool built = false;
    for (size_t i = 0; i < turn; i++)
        built |= strcmp(device->admitted[i], device->admitted[turn]) == 0;
    device->clock += built ? 0 : 1;

    clp_outcome fate = turn < CLP_COUNT_OF(device->fates) ? device->fates[turn] : CLP_TRIAL_TIMED;
    if (is_lost(device))
        fate = CLP_TRIAL_LAUNCH_FAILED;
    if (fate == CLP_TRIAL_INTERRUPTED)
        DIE_AT_ONCE;
    if (fate > CLP_TRIAL_TIMED) {
        clp_set_error(error, CLPOOL_DRIVER_ERROR, "an invented fault, \xFF\n");
        return fate;
    }
    racer->plan = device;
    racer->first_us = cost_of(device, &racer->choice);
    device->clock += device->estimates ? 1e-6 * racer->first_us : 0;
    device->live_plans++;
    return CLP_TRIAL_TIMED;
}

static clpool_status race(void *self, const clp_racer *racers, size_t count, double seconds,
                          double *us, clpool_error *error)
{
    simulator *device = self;
    if (is_lost(device))
        return CLP_FAIL(error, CLPOOL_DRIVER_ERROR, "the device is lost");
    for (size_t i = 0; i < count; i++) {
        ck_assert_msg(racers[i].plan, "a candidate was timed without being verified");
        const double error_share = (double)(clp_random(&device->seed) % 2001) / 1000 - 1;
        us[i] = cost_of(device, &racers[i].choice) * (1 + device->noise * error_share);
        device->slowest_raced_us = fmax(device->slowest_raced_us, us[i]);
        device->clock += seconds;
    }
    return CLPOOL_OK;
}

static void release(void *self, void *plan)
{
    ((simulator *)self)->live_plans -= plan != NULL;
}

clpool_status simulate(simulator *device, clpool_error *error)
{
    device->layer = layer_of(device->problem ? device->problem : SIMULATED_PROBLEM);
    clp_recipe recipe;
    CLP_TRY(clp_recipe_choose(&device->layer, &invented_facts, NULL, &recipe, error));
    device->default_choice = recipe.choice;
    device->admissions = 0;
    device->clock = 0;
    clp_search_job job = {
        .layer = &device->layer,
        .facts = &invented_facts,
        .device = &invented_device,
        .path = device->path ? device->path : "tuning.json",
        .logger = &test_logger,
        .options = device->options,
        .testbed = {device, seconds_now, prepare, estimate_us, admit, race, release},
    };
    if (job.options.budget_seconds == 0)
        job.options.budget_seconds = 30;
    const clpool_status status = clp_search_run(&job, &device->report, error);
    ck_assert_int_eq(device->live_plans, 0);
    return status;
}
