/* A pool's gradient: each position gathers from the windows that hold it. */
#include "reference/folds.h"
#include "reference/reals.h"

typedef struct gathering {
    clp_reals from;
    const void *indices;
    clp_box place; /* the one position */
    int64_t index; /* that names it */
    clp_box window;
    clp_total total;
    double flushable; /* the magnitudes of its subnormal values */
    int64_t visits;
} gathering;

/* A window, as far as its axes are chosen. */
typedef struct window_so_far {
    int64_t position; /* in the pool's dense output */
    int64_t offset;   /* in the input */
    int64_t counted;
} window_so_far;

static void take_window(gathering *found, window_so_far window)
{
    const clp_layer *layer = found->from.layer;
    const clpool_problem *problem = &layer->problem;
    const double x = clp_real_at(&found->from, window.offset);
    if (problem->op == CLPOOL_OP_AVG_POOL_GRAD)
        clp_total_add_pair(
            &found->total,
            clp_pair_over((clp_pair){x, 0},
                          (double)(problem->divisor ? problem->divisor : window.counted)));
    else if (clp_load_integer(layer->index_type, found->indices, window.position) == found->index)
        clp_total_add(&found->total, x);
    else
        return;
    found->flushable += clp_is_subnormal(layer, x) ? fabs(x) : 0;
}

/* Takes, in row order, every window that holds the position on this axis and the later ones. */
static void gather(gathering *found, int axis, window_so_far outer)
{
    const clpool_problem *problem = &found->from.layer->problem;
    const clp_tensor *pooled = &found->from.layer->tensors[CLP_INPUT];
    found->visits++;
    if (axis == problem->rank) {
        take_window(found, outer);
        return;
    }
    const int64_t place = found->place.first[axis];
    int64_t first = 0, last = pooled->size[axis] - 1;
    clp_windows_over(problem, axis, place, &first, &last);
    for (int64_t window = first; window <= last; window++) {
        const int64_t counted = clp_place_window(problem, axis, window, &found->window);
        if ((place - found->window.first[axis]) % found->window.step[axis] == 0)
            gather(found, axis + 1,
                   (window_so_far){outer.position * pooled->size[axis] + window,
                                   outer.offset + window * pooled->stride[axis],
                                   outer.counted * counted});
    }
}

int64_t clp_go_back(const clp_layer *layer, const clpool_tensors *tensors, int64_t position,
                    clp_sink sink)
{
    const clpool_problem *problem = &layer->problem;
    gathering found = {.from = {.layer = layer, .input = tensors->input},
                       .indices = tensors->indices,
                       .place.rank = problem->rank};
    int64_t rest = position;
    for (int axis = problem->rank - 1; axis >= 0; axis--) {
        found.place.first[axis] = rest % problem->shape[axis];
        found.place.count[axis] = 1;
        rest /= problem->shape[axis];
    }
    found.index = clp_box_index(layer, &found.place, 0);
    gather(&found, 0, (window_so_far){.counted = 1});

    clp_expected result = clp_expect_sum(layer, &found.total, 1);
    result.excuse = found.flushable;
    sink.take(sink.state, position, &result, 0);
    return found.visits;
}
