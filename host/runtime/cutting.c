#include "runtime/cutting.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "problem/keys.h"
#include "problem/validate.h"
#include "runtime/footprint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A slab that is read in place fills at least this part of its span. */
#define THINNEST_SLAB 8
/* A copy should still be in the last cache when a kernel reads it. */
#define USUAL_COPY_BYTES (INT64_C(8) << 20)
/* Fresh memory is slow to touch, so states get only a small part of the input's size. */
#define INPUT_FOR_A_BYTE_OF_STATE 32
#define LEAST_ROOM_FOR_STATES (INT64_C(16) << 20)
#define MOST_ROOM_FOR_STATES (INT64_C(128) << 20)

typedef enum axis_kind {
    UNCUT,
    APART,   /* its slabs have nothing in common */
    POOLED,  /* its slabs may overlap */
    REDUCED, /* its slabs' states are merged */
} axis_kind;

static bool pools_whole_planes(const clp_layer *layer)
{
    return !layer->problem.kernel[0] && !layer->problem.depth &&
           layer->axis[0].output * layer->axis[1].output * layer->axis[2].output == 1;
}

static axis_kind kind_of(const clp_layer *layer, int axis)
{
    const clpool_problem *problem = &layer->problem;
    if (!clp_layer_is(layer, CLP_POOLS)) {
        if (!((layer->reduced_axes >> axis) & 1))
            return APART;
        return clp_layer_is(layer, CLP_NORMALIZES | CLP_SELECTS | CLP_SCANS) ? UNCUT : REDUCED;
    }
    if (clp_layer_is(layer, CLP_READS_INDICES) && problem->index_base == CLPOOL_INDEX_TENSOR)
        return UNCUT;
    if (axis == 0 || axis == clp_channel_axis(problem) || problem->depth)
        return APART;
    if (clp_layer_is(layer, CLP_GOES_BACK))
        return UNCUT;
    return !pools_whole_planes(layer) ? POOLED : problem->indices ? UNCUT : REDUCED;
}

static int spatial_index(const clp_layer *layer, int axis)
{
    return axis - clp_first_spatial_axis(&layer->problem);
}

static const clp_axis *windows_along(const clp_layer *layer, int axis)
{
    return &layer->axis[CLPOOL_MAX_SPATIAL + 2 - layer->problem.rank + spatial_index(layer, axis)];
}

static int64_t elements_in_a_unit(const clp_layer *layer, int axis)
{
    return layer->problem.depth && axis == clp_channel_axis(&layer->problem) ? layer->problem.depth
                                                                             : 1;
}

/* The elements behind `count` units from `first` on. Windows may reach into the padding. */
static void reach_of(const clp_layer *layer, int axis, int64_t first, int64_t count, int64_t *start,
                     int64_t *end)
{
    const clp_axis *windows = kind_of(layer, axis) == POOLED ? windows_along(layer, axis) : NULL;
    if (!windows) {
        *start = first * elements_in_a_unit(layer, axis);
        *end = (first + count) * elements_in_a_unit(layer, axis);
    } else if (layer->problem.kernel[0]) {
        *start = first * windows->stride - windows->before;
        *end =
            *start + (count - 1) * windows->stride + (windows->kernel - 1) * windows->dilation + 1;
    } else {
        *start = first * windows->input / windows->output;
        *end = clp_ceil_div((first + count) * windows->input, windows->output);
    }
}

/* Whether a tensor has a value for each of a pool's windows, or else for each of its elements. */
static bool counts_units(const clp_layer *layer, clp_role role)
{
    return role == CLP_INDICES ||
           role == (clp_layer_is(layer, CLP_GOES_BACK) ? CLP_INPUT : CLP_OUTPUT);
}

/* A tensor of the whole, with so many units, or elements, along each axis that is cut. */
static clp_tensor view_of(const clp_layer *layer, clp_role role, const int64_t *units,
                          const int64_t *elements)
{
    clp_tensor view = layer->tensors[role];
    if (!view.type)
        return view;
    const int64_t *sizes = counts_units(layer, role) ? units : elements;
    for (int axis = 0; axis < layer->problem.rank; axis++) {
        const int own = clp_own_axis(layer, role, axis);
        if (own >= 0 && view.size[own] > 1 && kind_of(layer, axis) != UNCUT)
            view.size[own] = sizes[axis];
    }
    clp_tensor made = clp_tensor_make(role, view.type, view.rank, view.size, view.stride);
    made.is_written = view.is_written;
    return made;
}

static int64_t packed_bytes(const clp_tensor *view)
{
    const clp_footprint footprint = clp_footprint_of(view);
    return view->type ? (int64_t)clp_footprint_packed_bytes(&footprint) : 0;
}

static clp_tensor largest_view(const clp_layer *layer, const clp_cut *cut, clp_role role)
{
    int64_t elements[CLPOOL_MAX_RANK] = {0};
    for (int axis = 0; axis < layer->problem.rank; axis++) {
        int64_t start, end;
        reach_of(layer, axis, 0, cut->step[axis], &start, &end);
        /* A later adaptive window may be one longer than the first. */
        const bool is_uneven =
            kind_of(layer, axis) == POOLED && windows_along(layer, axis)->adaptive;
        elements[axis] = clp_min(end - start + is_uneven, layer->problem.shape[axis]);
    }
    return view_of(layer, role, cut->step, elements);
}

/* Of any slab's tensors once they are packed, but with the input as it lies if it is `in_place`. */
static int64_t largest_bytes(const clp_layer *layer, const clp_cut *cut, bool in_place)
{
    int64_t largest = 0;
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++) {
        const clp_tensor view = largest_view(layer, cut, role);
        largest = clp_max(largest, in_place && role == CLP_INPUT ? (int64_t)clp_tensor_bytes(&view)
                                                                 : packed_bytes(&view));
    }
    return largest;
}

/* The axes, outermost in memory first. One that the input does not move along is outside all. */
static void order_axes(const clp_layer *layer, int *order)
{
    uint64_t distance[CLPOOL_MAX_RANK];
    for (int axis = 0; axis < layer->problem.rank; axis++) {
        distance[axis] = (uint64_t)llabs(layer->tensors[CLP_INPUT].stride[axis]) - 1;
        int at = axis;
        for (; at > 0 && distance[order[at - 1]] < distance[axis]; at--)
            order[at] = order[at - 1];
        order[at] = axis;
    }
}

/* Adaptive windows keep their places only if a slab ends where a window and an element both do. */
static int64_t even_step(const clp_layer *layer, int axis, int64_t units, int64_t most)
{
    int64_t granule = 1;
    if (kind_of(layer, axis) == POOLED && !layer->problem.kernel[0])
        granule = units / clp_common_divisor(units, layer->problem.shape[axis]);
    if (most < granule)
        return 1;
    return clp_ceil_div(units / granule, clp_ceil_div(units / granule, most / granule)) * granule;
}

static void count_slabs(const clp_layer *layer, clp_cut *cut)
{
    cut->slabs = cut->shares = 1;
    for (int axis = 0; axis < layer->problem.rank; axis++) {
        const int64_t parts = clp_ceil_div(cut->units[axis], cut->step[axis]);
        cut->slabs *= parts;
        cut->shares *= kind_of(layer, axis) == REDUCED ? parts : 1;
    }
}

typedef struct attempt {
    int64_t most_bytes;
    bool in_place, may_merge;
} attempt;

/* Shortens one axis after another, and returns whether the slabs then fit. */
static bool cut_down(const clp_layer *layer, attempt how, clp_cut *cut)
{
    int order[CLPOOL_MAX_RANK];
    order_axes(layer, order);
    memcpy(cut->step, cut->units, sizeof cut->step);
    for (int i = 0; i < layer->problem.rank; i++) {
        const int axis = order[i];
        const axis_kind kind = kind_of(layer, axis);
        if (kind == UNCUT || (kind == REDUCED && !how.may_merge))
            continue;
        int64_t fits = 1, too_long = cut->units[axis] + 1;
        while (too_long - fits > 1) {
            cut->step[axis] = fits + (too_long - fits) / 2;
            *(largest_bytes(layer, cut, how.in_place) <= how.most_bytes ? &fits : &too_long) =
                cut->step[axis];
        }
        cut->step[axis] = even_step(layer, axis, cut->units[axis], fits);
    }
    count_slabs(layer, cut);
    return largest_bytes(layer, cut, how.in_place) <= how.most_bytes;
}

static int64_t reduced_count(const clp_layer *layer, const int64_t *sizes)
{
    int64_t count = 1;
    for (int axis = 0; axis < layer->problem.rank; axis++)
        count *= kind_of(layer, axis) == REDUCED ? sizes[axis] : 1;
    return count;
}

int64_t clp_waiting_states(int64_t shares)
{
    int64_t states = 1;
    for (int64_t merged = 1; merged < shares; merged *= CLP_MERGED_AT_ONCE)
        states += CLP_MERGED_AT_ONCE - 1;
    return clp_min(states, shares);
}

static int64_t state_bytes(const clp_layer *layer, const clp_device_facts *device,
                           const clp_cut *cut, int64_t results)
{
    clp_layer share = *layer;
    share.share.count = reduced_count(layer, cut->units);
    return clp_state_bytes(&share, device, results);
}

/* Takes fewer results in a slab, until the states that wait are within the limit too. */
static void make_room_for_states(const clp_layer *layer, const clp_device_facts *device,
                                 clp_cut *cut)
{
    int order[CLPOOL_MAX_RANK];
    order_axes(layer, order);
    const int64_t wanted = packed_bytes(&layer->tensors[CLP_INPUT]) / INPUT_FOR_A_BYTE_OF_STATE;
    const int64_t room =
        clp_min(cut->most_bytes, clp_limit(wanted, LEAST_ROOM_FOR_STATES, MOST_ROOM_FOR_STATES));
    for (int i = 0; i < layer->problem.rank && cut->shares > 1;) {
        const int64_t results = largest_view(layer, cut, CLP_OUTPUT).elements;
        if (state_bytes(layer, device, cut, results) <= room / clp_waiting_states(cut->shares))
            break;
        if (kind_of(layer, order[i]) == APART && cut->step[order[i]] > 1)
            cut->step[order[i]] = clp_ceil_div(cut->step[order[i]], 2);
        else
            i++;
    }
    count_slabs(layer, cut);
}

/* With less input behind each state, states would be slower to move than copies of the input. */
static bool has_few_states(const clp_layer *layer, const clp_device_facts *device,
                           const clp_cut *cut)
{
    if (cut->shares == 1)
        return true;
    const int64_t input = reduced_count(layer, cut->step) * clp_type(layer->problem.type)->size;
    const int64_t state = state_bytes(layer, device, cut, CLP_STATE_LANES) / CLP_STATE_LANES;
    return input >= state + clp_ceil_div(state, 2);
}

clpool_status clp_cut_layer(const clp_layer *layer, const clp_device_facts *device,
                            int64_t most_bytes, clp_cut *cut, clpool_error *error)
{
    *cut = (clp_cut){.most_bytes = most_bytes};
    for (int axis = 0; axis < layer->problem.rank; axis++)
        cut->units[axis] =
            kind_of(layer, axis) == POOLED
                ? windows_along(layer, axis)->output
                : clp_max(layer->problem.shape[axis] / elements_in_a_unit(layer, axis), 1);
    const int64_t copy_bytes = clp_min(most_bytes, USUAL_COPY_BYTES);
    const bool fits = (cut_down(layer, (attempt){most_bytes, true, true}, cut) &&
                       largest_bytes(layer, cut, false) >= most_bytes / THINNEST_SLAB &&
                       has_few_states(layer, device, cut)) ||
                      (cut_down(layer, (attempt){copy_bytes, false, true}, cut) &&
                       has_few_states(layer, device, cut)) ||
                      cut_down(layer, (attempt){copy_bytes, false, false}, cut) ||
                      cut_down(layer, (attempt){most_bytes, false, false}, cut) ||
                      cut_down(layer, (attempt){most_bytes, false, true}, cut);
    if (!fits)
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED,
                        "this %s cannot be cut into slabs of under %" PRId64
                        " bytes, and the limit for one is %" PRId64 " bytes",
                        layer->op->name, largest_bytes(layer, cut, false), most_bytes);
    make_room_for_states(layer, device, cut);
    return CLPOOL_OK;
}

/* The first unit along each axis. The reduced axes count fastest. */
static void find_corner(const clp_layer *layer, const clp_cut *cut, int64_t number, int64_t *first)
{
    for (int reduced = 1; reduced >= 0; reduced--) {
        for (int axis = layer->problem.rank - 1; axis >= 0; axis--) {
            if ((kind_of(layer, axis) == REDUCED) != reduced)
                continue;
            const int64_t parts = clp_ceil_div(cut->units[axis], cut->step[axis]);
            first[axis] = number % parts * cut->step[axis];
            number /= parts;
        }
    }
}

/* Gives the slab's windows the padding that they reach. */
static void place_windows(const clp_layer *whole, int axis, int64_t count, int64_t start,
                          int64_t end, clpool_problem *problem)
{
    const clp_axis *windows = windows_along(whole, axis);
    const int i = spatial_index(whole, axis);
    if (!problem->kernel[0]) {
        problem->adaptive[i] = count;
        return;
    }
    problem->pad = CLPOOL_PAD_EXPLICIT;
    problem->pad_before[i] = clp_max(-start, 0);
    problem->pad_after[i] = clp_limit(end - windows->input, 0, windows->after);
}

static void place_tensor(const clp_cut *cut, clp_role role, clp_slab *slab, clpool_problem *problem)
{
    const clp_tensor *view = &slab->view[role];
    if (role >= CLP_FIRST_OPERAND) {
        const clp_key *key = clp_given_key(problem, role, CLP_FORM_BROADCAST);
        if (key)
            memcpy(clp_key_field(key, problem), view->size, sizeof view->size);
        slab->is_packed[role] = !clp_tensor_is_dense(view);
        return;
    }
    slab->is_packed[role] = (int64_t)clp_tensor_bytes(view) > cut->most_bytes ||
                            (role == CLP_OUTPUT && cut->shares > 1 && view->span > view->elements);
    int64_t *strides = role == CLP_INPUT ? problem->in_strides : problem->out_strides;
    memcpy(strides, view->stride, sizeof view->stride);
    if (slab->is_packed[role])
        clp_packed_strides(view, strides);
    *(role == CLP_INPUT ? &problem->has_in_strides : &problem->has_out_strides) = true;
}

/* A tensor of states keeps the strides that number its results, and spans whatever they take. */
static void span_states(clp_tensor *tensor, int64_t bytes)
{
    tensor->span = bytes / clp_type(tensor->type)->size;
}

clpool_status clp_slab_at(const clp_layer *whole, const clp_device_facts *device,
                          const clp_cut *cut, int64_t number, clp_slab *slab, clpool_error *error)
{
    clpool_problem problem = whole->problem;
    int64_t first[CLPOOL_MAX_RANK] = {0}, units[CLPOOL_MAX_RANK] = {0};
    find_corner(whole, cut, number, first);
    clp_share share = {.count = reduced_count(whole, cut->units), .gives_state = true};
    for (int axis = 0; axis < problem.rank; axis++) {
        int64_t start, end;
        units[axis] = clp_min(cut->step[axis], cut->units[axis] - first[axis]);
        reach_of(whole, axis, first[axis], units[axis], &start, &end);
        slab->start[axis] = clp_max(start, 0);
        problem.shape[axis] = clp_min(end, whole->problem.shape[axis]) - slab->start[axis];
        if (kind_of(whole, axis) == POOLED)
            place_windows(whole, axis, units[axis], start, end, &problem);
        if (kind_of(whole, axis) == REDUCED)
            share.first_position = start;
    }
    problem.in_pitch = problem.out_pitch = 0;
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++) {
        slab->view[role] = view_of(whole, role, units, problem.shape);
        slab->offset[role] = slab->is_packed[role] = 0;
        if (!slab->view[role].span)
            continue;
        for (int axis = 0; axis < problem.rank; axis++)
            slab->offset[role] += (counts_units(whole, role) ? first : slab->start)[axis] *
                                  clp_stride_along(whole, role, axis);
        place_tensor(cut, role, slab, &problem);
    }
    CLP_TRY(clp_layer_make(&problem, &slab->layer, error));
    if (cut->shares > 1) {
        slab->layer.share = share;
        span_states(&slab->layer.tensors[CLP_OUTPUT],
                    clp_state_bytes(&slab->layer, device, slab->view[CLP_OUTPUT].elements));
    }
    return CLPOOL_OK;
}

clpool_status clp_merging_layer(const clp_slab *slab, int64_t pieces, bool gives_state,
                                clp_layer *merging, clpool_error *error)
{
    const clp_layer *share = &slab->layer;
    const int64_t state_bytes = (int64_t)clp_tensor_bytes(&share->tensors[CLP_OUTPUT]);
    /* The same operator, down the columns of one matrix that takes no memory. */
    clpool_problem problem = share->problem;
    const bool pools = clp_layer_is(share, CLP_POOLS);
    const int64_t shape[CLPOOL_MAX_RANK] = {1, share->share.count, slab->view[CLP_OUTPUT].elements};
    const int64_t strides[CLPOOL_MAX_RANK] = {0, 0, 1}, ones[CLPOOL_MAX_RANK] = {1, 1, 1};
    problem.rank = 3;
    problem.layout = CLPOOL_LAYOUT_NHWC;
    problem.global = pools;
    problem.axis_count = !pools;
    problem.has_in_strides = true;
    problem.has_out_strides = false;
    memset(problem.adaptive, 0, sizeof problem.adaptive);
    memset(problem.axes, 0, sizeof problem.axes);
    memset(problem.out_strides, 0, sizeof problem.out_strides);
    problem.axes[0] = !pools;
    memcpy(problem.shape, shape, sizeof shape);
    memcpy(problem.in_strides, strides, sizeof strides);
    if (problem.has_mask)
        memcpy(problem.mask_shape, ones, sizeof ones);
    CLP_TRY(clp_layer_make(&problem, merging, error));
    merging->share =
        (clp_share){.count = share->share.count, .pieces = pieces, .gives_state = gives_state};
    span_states(&merging->tensors[CLP_INPUT], pieces * state_bytes);
    if (gives_state)
        span_states(&merging->tensors[CLP_OUTPUT], state_bytes);
    return CLPOOL_OK;
}

void clp_slab_place_indices(const clp_layer *whole, const clp_slab *slab, void *indices)
{
    const clpool_problem *problem = &whole->problem;
    if (!problem->indices || !clp_layer_is(whole, CLP_POOLS))
        return;
    for (int64_t at = 0; at < slab->view[CLP_INDICES].elements; at++) {
        int64_t index = clp_load_integer(whole->index_type, indices, at), placed = 0, weight = 1;
        if (index < 0)
            continue;
        for (int axis = problem->rank - 1; axis >= 0; axis--) {
            if (problem->index_base == CLPOOL_INDEX_PLANE &&
                (axis == 0 || axis == clp_channel_axis(problem)))
                continue;
            placed += (slab->start[axis] + index % slab->layer.problem.shape[axis]) * weight;
            index /= slab->layer.problem.shape[axis];
            weight *= problem->shape[axis];
        }
        clp_store_integer(whole->index_type, indices, at, placed);
    }
}
