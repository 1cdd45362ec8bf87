/* Windows over a few channels, with vectors along the width: kernels_cl/gpu/lines.cl and wide.cl */
#include "recipe/gpu/family.h"

#define MOST_UNROLL 8
/* Of the accumulators that one work-item keeps in its lines. */
#define LINE_BYTES_EACH 128
#define MOST_TAPS_TOGETHER 3

/* Settles lanes that divide a row, lowering any that were asked for, and the aligned knob. */
static clpool_status pick_row_lanes(clp_draft *draft, clpool_error *error)
{
    const clp_windows *windows = &draft->geometry.windows;
    if (windows->step[CLP_INPUT] != 1 || !windows->channels ||
        !clp_rows_are_flat(windows, CLP_INPUT))
        return CLP_DECLINE(error, "the input's rows have gaps");
    clp_run_lanes_along_width(draft);
    const int64_t row = windows->axis[CLP_WIDTH].input * windows->channels,
                  steps = clp_row_alignment(windows);
    CLP_TRY(clp_pick_lanes(draft, clp_dividing_lanes(row | steps, clp_gpu_lanes(draft)), error));
    draft->lanes = clp_dividing_lanes(row, draft->lanes);
    return clp_gpu_alignment(draft, draft->lanes > 1 && steps % draft->lanes == 0, error);
}

/* How a tile lies in its lines. */
typedef struct line_shape {
    int64_t margin;  /* elements before the first tap, which make a line start on a vector */
    int64_t columns; /* of outputs */
    int64_t vectors;
} line_shape;

static int64_t line_vectors(const clp_draft *draft, int64_t margin, int64_t columns)
{
    const clp_windows *windows = &draft->geometry.windows;
    const clp_axis *width = &windows->axis[CLP_WIDTH];
    const int64_t pixels = width->adaptive ? width->input : clp_axis_span(width, columns);
    return clp_ceil_div(margin + clp_product(pixels, windows->channels), draft->lanes);
}

/* Lines of about a quarter of the capacity waste little of it. Wide windows take longer ones, since
 * each tile reads a window more than its share. */
static line_shape shape_lines(const clp_draft *draft, int64_t capacity)
{
    const clp_windows *windows = &draft->geometry.windows;
    const clp_axis *width = &windows->axis[CLP_WIDTH];
    const int64_t unit = clp_cycle_pixels(windows->channels, draft->lanes),
                  units = clp_ceil_div(width->output, unit);
    line_shape shape = {.margin = -(width->before % draft->lanes) * windows->channels &
                                  (draft->lanes - 1),
                        .columns = units * unit};
    if (!width->adaptive) {
        const int64_t least = line_vectors(draft, shape.margin, unit);
        const int64_t target = clp_min(clp_max(capacity / 4, clp_product(4, least)), capacity);
        const int64_t for_each_unit =
            clp_product(unit * width->stride, windows->channels) / draft->lanes;
        shape.columns = clp_even_part(units, 1 + (target - least) / for_each_unit) * unit;
    }
    shape.vectors = line_vectors(draft, shape.margin, shape.columns);
    return shape;
}

/* The output rows that a work-item can fold from one batch of loads, or 1. */
static int64_t band_height(const clp_draft *draft, int64_t most, int64_t group)
{
    const clp_windows *windows = &draft->geometry.windows;
    const clp_axis *height = &windows->axis[CLP_HEIGHT];
    const int64_t most_loads =
        clp_gpu_traits_of(draft->device).register_bytes / 2 / CLP_GPU_VECTOR_BYTES;
    if (!windows->layout[CLP_HEIGHT].exists || height->adaptive ||
        windows->axis[CLP_WIDTH].adaptive ||
        2 * line_vectors(draft, draft->lanes - 1,
                         clp_cycle_pixels(windows->channels, draft->lanes)) >
            group)
        return 1;
    while (most > 1 && clp_lines_read(height, most) > most_loads)
        most /= 2;
    return most;
}

static clpool_status plan_lines(clp_draft *draft, clpool_error *error)
{
    const clp_windows *windows = &draft->geometry.windows;
    const clp_axis *depth = &windows->axis[CLP_DEPTH], *height = &windows->axis[CLP_HEIGHT],
                   *width = &windows->axis[CLP_WIDTH];
    if (!clp_rows_are_flat(windows, CLP_OUTPUT) ||
        (draft->layer->problem.indices && !clp_rows_are_flat(windows, CLP_INDICES)))
        return CLP_DECLINE(error, "the output's rows have gaps");
    const int64_t taps_down = clp_product(depth->kernel, height->kernel);
    clp_fold_for_chain(draft, taps_down + width->kernel);
    CLP_TRY(pick_row_lanes(draft, error));
    const clp_part part = clp_gpu_part(draft, taps_down);
    const int64_t usual = clp_limit(LINE_BYTES_EACH / part.register_bytes, 1, CLP_GPU_LEAST_LOADS);
    const int64_t group = clp_knob_or(draft, CLP_KNOB_GROUP,
                                      clp_gpu_usual_group(draft, usual * clp_acc_bytes(draft)));
    /* Without bands, a loop over planes also keeps each vector's taps in depth. Nor may parts with
     * positions take half of the registers. */
    const bool is_crowded =
        (windows->layout[CLP_DEPTH].exists && band_height(draft, usual, group) == 1) ||
        (draft->fold.ranks &&
         2 * usual * part.register_bytes >= clp_gpu_traits_of(draft->device).register_bytes);
    CLP_TRY(clp_gpu_unroll(draft, clp_max(usual / (is_crowded + 1), 1), MOST_UNROLL, error));
    const int64_t band = band_height(draft, draft->several, group);
    const int64_t capacity = band > 1 ? group : draft->several * group;
    CLP_TRY(clp_gpu_use_group(draft, group, error));
    CLP_TRY(clp_use_local(draft, band * capacity, error));
    const line_shape shape = shape_lines(draft, capacity);
    if (shape.vectors > capacity)
        return CLP_DECLINE(error,
                           "a line of %" PRId64 " vectors is more than a work-group's %" PRId64,
                           shape.vectors, capacity);

    const int64_t bands = capacity / shape.vectors, down = clp_ceil_div(height->output, band),
                  across = clp_ceil_div(width->output, shape.columns);
    const int64_t fewest_taps = clp_max(2, CLP_GPU_LEAST_LOADS / draft->several);
    clp_define(draft, "TAPS_TOGETHER",
               !height->adaptive && height->kernel <= MOST_TAPS_TOGETHER ? height->kernel
                                                                         : fewest_taps);
    /* As a constant it lets the compiler read a line by vectors. Past stride 2, it would take too
     * many values. */
    clp_define_size_if(draft, "MARGIN", shape.margin,
                       windows->layout[CLP_WIDTH].before_varies && width->stride > 2);
    clp_define(draft, "TILE_H", band);
    clp_define_size(draft, "TILE_BANDS", bands);
    clp_define_divisor_if(draft, "BANDS_DOWN", down, windows->layout[CLP_HEIGHT].exists);
    clp_define_size(draft, "TILE_COLUMNS", shape.columns);
    clp_define_divisor(draft, "TILES_ACROSS", across);
    clp_define_divisor(draft, "LINE_VECTORS", shape.vectors);
    clp_define_divisor(draft, "OUT_VECTORS", shape.columns * windows->channels / draft->lanes);
    clp_compose_windows(draft);
    clp_gpu_compose(draft, part);
    clp_add_source(draft, "gpu", "neighbours");
    clp_add_source(draft, "gpu", "lines");
    clp_add_source(draft, "gpu", band > 1 ? "down_bands" : "down_rows");
    CLP_GPU_LAUNCH(draft, "pool",
                   clp_ceil_div(windows->images * depth->output * down, bands) * across, group);
    return CLPOOL_OK;
}

static clpool_status plan_wide(clp_draft *draft, clpool_error *error)
{
    const clp_windows *windows = &draft->geometry.windows;
    const clp_axis *axis = windows->axis;
    if (axis[CLP_WIDTH].dilation > 1)
        return CLP_DECLINE(error, "its windows must have no gaps along the width");
    CLP_TRY(pick_row_lanes(draft, error));
    const int64_t pixels = clp_cycle_pixels(windows->channels, draft->lanes);
    const int64_t outputs = (int64_t)draft->layer->info.output_elements / windows->channels;
    /* A window may begin inside a cycle. */
    const int64_t cycles = clp_ceil_div(axis[CLP_WIDTH].kernel - 1, pixels) + 1;
    const int64_t steps =
        clp_product(clp_product(axis[CLP_DEPTH].kernel, axis[CLP_HEIGHT].kernel), cycles);
    clp_teams teams;
    draft->several = CLP_GPU_LEAST_LOADS;
    CLP_TRY(clp_gpu_cycle_teams(draft, windows->channels, outputs, steps, &teams, error));
    clp_fold_for_chain(draft, clp_ceil_div(steps, teams.size) + pixels);
    CLP_TRY(clp_use_local(draft, teams.group, error));
    clp_compose_windows(draft);
    clp_gpu_compose(draft, clp_gpu_part(draft, 1));
    clp_add_source(draft, "gpu", "teams");
    clp_add_source(draft, "gpu", "cycles");
    clp_add_source(draft, "gpu", "spots");
    clp_add_source(draft, "gpu", "wide");
    CLP_GPU_LAUNCH(draft, "pool", clp_ceil_div(outputs, teams.block), teams.group);
    return CLPOOL_OK;
}

static const clp_knob_range lines_knobs[] = {
    CLP_GPU_LANES, CLP_GPU_GROUP, CLP_GPU_UNROLL, CLP_GPU_ALIGNED, CLP_FIXED_SIZES,
};

static const clp_knob_range wide_knobs[] = {
    CLP_GPU_LANES, CLP_GPU_GROUP, CLP_GPU_TEAM, CLP_GPU_ALIGNED, CLP_FIXED_SIZES,
};

const clp_variant clp_gpu_lines = {
    .name = "gpu_lines", .family = CLP_FAMILY_GPU, CLP_KNOBS(lines_knobs), .plan = plan_lines};

const clp_variant clp_gpu_wide = {
    .name = "gpu_wide", .family = CLP_FAMILY_GPU, CLP_KNOBS(wide_knobs), .plan = plan_wide};
