/* Windows with vectors of channels, read straight from the input: kernels_cl/gpu/team.cl and
 * strip.cl */
#include "recipe/gpu/family.h"

#define MOST_OUTPUTS 8
/* A strip's code grows with its loads: the most by default, and the most that knobs can ask for. */
#define USUAL_STRIP_LOADS 40
#define MOST_STRIP_LOADS 128
#define HEAVY_PART_BYTES 64
#define MOST_LOADS_TOGETHER 16
#define LEAST_GROUPS_PER_UNIT 2

static int64_t output_vectors(const clp_draft *draft)
{
    return (int64_t)draft->layer->info.output_elements / draft->lanes;
}

static clpool_status finish_teams(clp_draft *draft, clp_teams teams, bool works_alone,
                                  clpool_error *error)
{
    clp_fold_for_chain(draft,
                       clp_ceil_div(draft->geometry.most_elements, teams.size * draft->several) +
                           draft->several);
    CLP_TRY(clp_use_local(draft, works_alone ? 1 : teams.group, error));
    clp_define(draft, "WORKS_ALONE", works_alone);
    clp_compose_windows(draft);
    clp_gpu_compose(draft, clp_gpu_part(draft, draft->several));
    clp_add_source(draft, "gpu", "teams");
    clp_add_source(draft, "gpu", "spots");
    clp_add_source(draft, "gpu", "team");
    CLP_GPU_LAUNCH(draft, "pool", clp_ceil_div(output_vectors(draft), teams.block), teams.group);
    return CLPOOL_OK;
}

static clpool_status plan_direct(clp_draft *draft, clpool_error *error)
{
    CLP_TRY(clp_gpu_channel_lanes(draft, error));
    const int64_t group = clp_knob_or(draft, CLP_KNOB_GROUP, clp_gpu_usual_group(draft, 0));
    CLP_TRY(clp_gpu_use_group(draft, group, error));
    draft->several = CLP_GPU_LEAST_LOADS;
    clp_define(draft, "TEAM", 1);
    clp_define_divisor_if(draft, "BLOCK", group, false);
    return finish_teams(draft, (clp_teams){.size = 1, .block = group, .group = group}, true, error);
}

static clpool_status plan_team(clp_draft *draft, clpool_error *error)
{
    CLP_TRY(clp_gpu_channel_lanes(draft, error));
    draft->several = CLP_GPU_LEAST_LOADS;
    const int64_t block =
        clp_limit(draft->geometry.windows.channels / draft->lanes, 1, clp_gpu_line(draft));
    const clp_team_request request = {.count = output_vectors(draft),
                                      .steps = draft->geometry.most_elements,
                                      .least_size = clp_gpu_line(draft) / block,
                                      .least_block = block};
    clp_teams teams;
    CLP_TRY(clp_gpu_teams(draft, &request, &teams, error));
    return finish_teams(draft, teams, false, error);
}

/* As many outputs along `axis` as the registers hold. Windows that share nothing need only enough
 * to keep loads in flight, and a tensor that would not fill the device takes one. */
static int64_t usual_outputs(const clp_draft *draft, const clp_axis *axis, const clp_axis *other,
                             clp_part part)
{
    const clp_gpu_traits traits = clp_gpu_traits_of(draft->device);
    const int64_t most_loads = !clp_shares_taps(axis)                    ? CLP_GPU_LEAST_LOADS
                               : part.register_bytes >= HEAVY_PART_BYTES ? USUAL_STRIP_LOADS / 2
                               : part.is_busy ? clp_gpu_byte_loads(traits)
                                              : USUAL_STRIP_LOADS;
    /* Outputs get a quarter of the registers. A loop over planes also keeps each load's address. */
    const int64_t room =
        traits.register_bytes / 4 / (draft->geometry.windows.layout[CLP_DEPTH].exists + 1);
    int64_t outputs = clp_limit(room / part.register_bytes, 1, MOST_OUTPUTS);
    while (outputs > 1 && clp_product(clp_lines_read(axis, outputs), other->kernel) > most_loads)
        outputs /= 2;
    const int64_t groups = output_vectors(draft) / outputs / traits.group;
    if (groups < LEAST_GROUPS_PER_UNIT * draft->device->compute_units)
        return 1;
    /* One lane means odd sizes, whose classes have used up the programs that a layer may need. */
    return draft->lanes > 1 ? clp_even_part(axis->output, outputs) : outputs;
}

static void define_each(clp_draft *draft, const char *name, int64_t count)
{
    clp_text_add(&draft->constants, "#define EACH_%s(F)", name);
    for (int i = 0; i < count; i++)
        clp_text_add(&draft->constants, " F(%d)", i);
    clp_text_add(&draft->constants, "\n");
}

static clpool_status plan_strip(clp_draft *draft, clpool_error *error)
{
    const clp_windows *windows = &draft->geometry.windows;
    const clp_axis *depth = &windows->axis[CLP_DEPTH], *height = &windows->axis[CLP_HEIGHT],
                   *width = &windows->axis[CLP_WIDTH];
    CLP_TRY(clp_gpu_require_even_spacing(draft, error));
    clp_fold_for_chain(draft, clp_product(depth->kernel, height->kernel) + width->kernel);
    CLP_TRY(clp_gpu_channel_lanes(draft, error));
    const clp_part part = clp_gpu_part(draft, draft->geometry.most_elements);
    const bool goes_down = windows->layout[CLP_HEIGHT].exists;
    const int64_t rows = clp_knob_or(draft, CLP_KNOB_TILE_H,
                                     goes_down ? usual_outputs(draft, height, width, part) : 1);
    const int64_t columns = clp_knob_or(draft, CLP_KNOB_TILE_W,
                                        goes_down ? 1 : usual_outputs(draft, width, height, part));
    const int64_t loads = clp_product(clp_lines_read(height, rows), clp_lines_read(width, columns));
    if (loads > MOST_STRIP_LOADS || rows * columns > 2 * MOST_OUTPUTS)
        return CLP_DECLINE(
            error, "%" PRId64 " outputs from %" PRId64 " loads are too many for a work-item",
            rows * columns, loads);
    const int64_t together =
        part.is_busy ? CLP_GPU_LEAST_LOADS : clp_gpu_traits_of(draft->device).loads;
    CLP_TRY(clp_gpu_unroll(draft, clp_min(loads, together), MOST_LOADS_TOGETHER, error));
    const int64_t group = clp_knob_or(draft, CLP_KNOB_GROUP, clp_gpu_usual_group(draft, 0));
    CLP_TRY(clp_gpu_use_group(draft, group, error));

    const int64_t vectors = windows->channels / draft->lanes, line = clp_gpu_line(draft);
    const int64_t down = clp_ceil_div(height->output, rows),
                  across = clp_ceil_div(width->output, columns);
    clp_define(draft, "BLOCK",
               clp_shares_taps(width) && vectors % line == 0 ? line : clp_max(vectors, 1));
    define_each(draft, "LOAD", loads);
    define_each(draft, "OUTPUT", rows * columns);
    clp_define(draft, "TILE_H", rows);
    clp_define(draft, "TILE_W", columns);
    clp_define_divisor_if(draft, "TILES_DOWN", down, goes_down);
    clp_define_divisor(draft, "TILES_ACROSS", across);
    clp_compose_windows(draft);
    clp_gpu_compose(draft, part);
    clp_add_source(draft, "gpu", "neighbours");
    clp_add_source(draft, "gpu", "strip");
    CLP_GPU_LAUNCH(draft, "pool",
                   clp_ceil_div(windows->images * depth->output * down * across * vectors, group),
                   group);
    return CLPOOL_OK;
}

static const clp_knob_range direct_knobs[] = {
    CLP_GPU_LANES,
    CLP_GPU_GROUP,
    CLP_GPU_ALIGNED,
    CLP_FIXED_SIZES,
};

static const clp_knob_range team_knobs[] = {
    CLP_GPU_LANES, CLP_GPU_BLOCK, CLP_GPU_TEAM, CLP_GPU_ALIGNED, CLP_FIXED_SIZES,
};

static const clp_knob_range strip_knobs[] = {
    CLP_GPU_LANES,   {CLP_KNOB_TILE_H, {1, 2, 3, 4, 7, 8}}, {CLP_KNOB_TILE_W, {1, 2, 4}},
    CLP_GPU_GROUP,   {CLP_KNOB_UNROLL, {4, 6, 8, 12, 16}},  CLP_GPU_ALIGNED,
    CLP_FIXED_SIZES,
};

const clp_variant clp_gpu_direct = {
    .name = "gpu_direct", .family = CLP_FAMILY_GPU, CLP_KNOBS(direct_knobs), .plan = plan_direct};

const clp_variant clp_gpu_team = {
    .name = "gpu_team", .family = CLP_FAMILY_GPU, CLP_KNOBS(team_knobs), .plan = plan_team};

const clp_variant clp_gpu_strip = {
    .name = "gpu_strip", .family = CLP_FAMILY_GPU, CLP_KNOBS(strip_knobs), .plan = plan_strip};
