#include "recipe/steps/geometry.h"

#include "base/arithmetic.h"
#include "problem/validate.h"

/* Indices count through a dense input, or a dense plane of it, or along the one reduced axis. */
static void weigh_positions(const clp_layer *layer, int64_t position[CLPOOL_MAX_RANK])
{
    const clpool_problem *problem = &layer->problem;
    int64_t weight = 1;
    for (int axis = problem->rank - 1; axis >= 0; axis--) {
        const bool is_spatial = axis != 0 && axis != clp_channel_axis(problem);
        const bool counts = clp_layer_is(layer, CLP_TAKES_ONE_AXIS)
                                ? (layer->reduced_axes >> axis) & 1
                                : layer->tensors[CLP_INDICES].type &&
                                      (is_spatial || problem->index_base == CLPOOL_INDEX_TENSOR);
        position[axis] = counts ? weight : 0;
        weight *= counts ? problem->shape[axis] : 1;
    }
}

static bool one_window_covers_the_input(const clp_layer *layer)
{
    for (int i = 0; i < CLPOOL_MAX_SPATIAL; i++) {
        const clp_axis *axis = &layer->axis[i];
        const bool has_every_tap =
            axis->before % axis->dilation == 0 && (axis->dilation == 1 || axis->input == 1);
        if (axis->output != 1 || !has_every_tap ||
            clp_axis_span(axis, 1) < axis->before + axis->input)
            return false;
    }
    return true;
}

static int64_t counted_taps(const clp_layer *layer)
{
    int64_t taps = 1;
    for (int i = 0; i < CLPOOL_MAX_SPATIAL; i++) {
        const clp_axis *axis = &layer->axis[i];
        taps *= clp_min(axis->kernel,
                        clp_ceil_div(axis->before + axis->input + axis->after, axis->dilation));
    }
    return taps;
}

static void bound_reduction(const clp_layer *layer, clp_geometry *geometry)
{
    const int64_t count = geometry->reduction.count, batch = layer->problem.shape[0];
    geometry->most_elements = count;
    if (layer->reduced_axes & 1 && batch)
        geometry->most_elements = count / batch * clp_max(64, batch);
    if (layer->share.count)
        geometry->most_elements = layer->share.count;
    geometry->counted = geometry->counts_padding ? counted_taps(layer) : count;
    geometry->most_counted = clp_max(geometry->most_elements, geometry->counted);
}

static void bound_windows(clp_geometry *geometry, bool is_fitted)
{
    const clp_windows *windows = &geometry->windows;
    geometry->most_elements = geometry->most_counted = 1;
    for (int i = 0; i < CLPOOL_MAX_SPATIAL; i++) {
        const clp_axis *axis = &windows->axis[i];
        const int64_t taps = is_fitted || windows->layout[i].is_cut
                                 ? clp_min(axis->kernel, axis->input)
                                 : axis->kernel;
        geometry->most_elements =
            clp_product(geometry->most_elements,
                        geometry->form == CLP_FORM_GOING_BACK ? clp_most_holders(axis) : taps);
        geometry->most_counted =
            clp_product(geometry->most_counted,
                        geometry->counts_padding ? windows->layout[i].declared_kernel : taps);
    }
}

static clp_form form_of(const clp_layer *layer)
{
    if (clp_layer_is(layer, CLP_NORMALIZES))
        return CLP_FORM_NORMALIZATION;
    if (clp_layer_is(layer, CLP_GOES_BACK))
        return CLP_FORM_GOING_BACK;
    if (clp_layer_is(layer, CLP_SELECTS))
        return CLP_FORM_SELECTION;
    if (clp_layer_is(layer, CLP_SCANS))
        return CLP_FORM_SCAN;
    const bool slides = clp_layer_is(layer, CLP_POOLS) && !layer->problem.depth &&
                        !one_window_covers_the_input(layer);
    return slides ? CLP_FORM_WINDOWS : CLP_FORM_REDUCTION;
}

static clp_geometry geometry_of(const clp_layer *layer, bool is_fitted)
{
    const clpool_problem *problem = &layer->problem;
    int64_t position[CLPOOL_MAX_RANK];
    weigh_positions(layer, position);
    clp_geometry geometry = {
        .form = form_of(layer),
        .counts_padding = problem->count_pad && problem->kernel[0],
    };
    if (clp_has_windows(&geometry)) {
        geometry.windows = clp_windows_of(layer, position, is_fitted);
        bound_windows(&geometry, is_fitted);
    } else {
        geometry.reduction = clp_reduction_of(layer, position);
        bound_reduction(layer, &geometry);
    }
    return geometry;
}

clp_geometry clp_geometry_of(const clp_layer *layer)
{
    return geometry_of(layer, false);
}

clp_geometry clp_fitted_geometry_of(const clp_layer *layer)
{
    return geometry_of(layer, true);
}
