/* Running a problem that is cut, on host memory. Each slab has a plan for as long as it runs. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "runtime/plan_state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Memory that serves one slab after another. */
typedef struct room {
    char *data;
    size_t size;
} room;

typedef struct slab_run {
    const clpool_plan *plan;
    const clpool_tensors *tensors;
    clp_slab slab;
    room copies[CLP_SCRATCH];
    room states; /* those that wait, and then room for one that they are merged into */
    int64_t waiting;
} slab_run;

static clpool_status make_room(room *it, size_t size, clpool_error *error)
{
    if (size <= it->size)
        return CLPOOL_OK;
    free(it->data);
    *it = (room){calloc(size, 1), size};
    return it->data ? CLPOOL_OK : CLP_NO_MEMORY(error, "a slab");
}

static clpool_status run_layer(const slab_run *run, const clp_layer *layer, void **origins,
                               clpool_error *error)
{
    const clpool_tensors tensors = clp_tensors_at(origins);
    clpool_plan *plan;
    CLP_TRY(clp_plan_like(run->plan, layer, false, &plan, error));
    const clpool_status status = clp_plan_run_whole(plan, &tensors, error);
    clp_plan_destroy(plan);
    return status;
}

static char *origin_in_whole(const slab_run *run, clp_role role)
{
    return (char *)clp_origin(run->tensors, role) +
           run->slab.offset[role] * clp_type(run->slab.view[role].type)->size;
}

/* Copies a view into its packed copy, or out of it if it is written. */
static void copy_view(const slab_run *run, clp_role role)
{
    const clp_tensor *view = &run->slab.view[role];
    const clp_footprint spread = clp_footprint_of(view), packed = clp_footprint_packed(&spread);
    char *start = origin_in_whole(run, role) - clp_tensor_bytes_before(view);
    if (view->is_written)
        clp_footprint_copy(&spread, start, &packed, run->copies[role].data);
    else
        clp_footprint_copy(&packed, run->copies[role].data, &spread, start);
}

static clpool_status find_origins(slab_run *run, void **origins, clpool_error *error)
{
    const clp_slab *slab = &run->slab;
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++) {
        if (!slab->view[role].span)
            continue;
        origins[role] = origin_in_whole(run, role);
        if (!slab->is_packed[role])
            continue;
        const clp_footprint footprint = clp_footprint_of(&slab->view[role]);
        CLP_TRY(
            make_room(&run->copies[role], (size_t)clp_footprint_packed_bytes(&footprint), error));
        origins[role] =
            run->copies[role].data + clp_tensor_bytes_before(&slab->layer.tensors[role]);
        if (!slab->view[role].is_written)
            copy_view(run, role);
    }
    return CLPOOL_OK;
}

static size_t state_bytes(const slab_run *run)
{
    return (size_t)clp_tensor_bytes(&run->slab.layer.tensors[CLP_OUTPUT]);
}

static char *state_at(const slab_run *run, int64_t place)
{
    return run->states.data + (size_t)place * state_bytes(run);
}

/* Merges the last states that wait: into one, or into the results if `output` is not NULL. */
static clpool_status merge(slab_run *run, int64_t pieces, void *output, clpool_error *error)
{
    char unread_mask = 0;
    clp_layer merging;
    CLP_TRY(clp_merging_layer(&run->slab, pieces, !output, &merging, error));
    char *first = state_at(run, run->waiting - pieces), *spare = state_at(run, run->waiting);
    void *origins[CLP_SCRATCH] = {[CLP_INPUT] = first,
                                  [CLP_OUTPUT] = output ? output : spare,
                                  [CLP_MASK] = merging.problem.has_mask ? &unread_mask : NULL};
    CLP_TRY(run_layer(run, &merging, origins, error));
    run->waiting -= pieces - !output;
    if (!output)
        memcpy(first, spare, state_bytes(run));
    return CLPOOL_OK;
}

/* States are merged as a tree, so that rounding grows with the logarithm of their number. `done`
 * counts this share too. */
static clpool_status run_share(slab_run *run, int64_t done, void **origins, clpool_error *error)
{
    const int64_t shares = run->plan->cut.shares;
    void *output = origins[CLP_OUTPUT];
    CLP_TRY(make_room(&run->states, (size_t)(clp_waiting_states(shares) + 1) * state_bytes(run),
                      error));
    origins[CLP_OUTPUT] = state_at(run, run->waiting++);
    CLP_TRY(run_layer(run, &run->slab.layer, origins, error));
    if (done == shares)
        return merge(run, run->waiting, output, error);
    for (; done % CLP_MERGED_AT_ONCE == 0; done /= CLP_MERGED_AT_ONCE)
        CLP_TRY(merge(run, CLP_MERGED_AT_ONCE, NULL, error));
    return CLPOOL_OK;
}

static clpool_status run_slab(slab_run *run, int64_t number, clpool_error *error)
{
    const clpool_plan *plan = run->plan;
    const clp_cut *cut = &plan->cut;
    void *origins[CLP_SCRATCH] = {0};
    CLP_TRY(
        clp_slab_at(&plan->layer, &plan->context->device.facts, cut, number, &run->slab, error));
    CLP_TRY(find_origins(run, origins, error));
    const int64_t done = number % cut->shares + 1;
    CLP_TRY(cut->shares > 1 ? run_share(run, done, origins, error)
                            : run_layer(run, &run->slab.layer, origins, error));
    clp_slab_place_indices(&plan->layer, &run->slab, origins[CLP_INDICES]);
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH && done == cut->shares; role++)
        if (run->slab.is_packed[role] && run->slab.view[role].is_written)
            copy_view(run, role);
    return CLPOOL_OK;
}

clpool_status clp_plan_run_slabs(const clpool_plan *plan, const clpool_tensors *tensors,
                                 clp_watcher watcher, clpool_error *error)
{
    slab_run run = {.plan = plan, .tensors = tensors};
    clpool_status status = CLPOOL_OK;
    for (int64_t number = 0; number < plan->cut.slabs && status == CLPOOL_OK; number++) {
        if (watcher.progress &&
            !watcher.progress(watcher.user, (double)number / (double)plan->cut.slabs))
            status =
                CLP_FAIL(error, CLPOOL_CANCELLED, "stopped after %" PRId64 " of %" PRId64 " slabs",
                         number, plan->cut.slabs);
        else
            status = run_slab(&run, number, error);
    }
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        free(run.copies[role].data);
    free(run.states.data);
    return status;
}
