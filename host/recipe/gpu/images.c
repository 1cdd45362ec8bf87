/* kernels_cl/gpu/image.cl. It takes buffers too, but only an image makes it the best choice. */
#include "problem/images.h"
#include "recipe/gpu/family.h"

/* What the form of a problem makes of it. */
typedef struct tasks {
    int64_t count, steps;
    int64_t result_lanes, output_step;
    bool across_lanes;
} tasks;

static void define_images(clp_draft *draft, const clp_tensor *input)
{
    const clp_tensor *output = &draft->layer->tensors[CLP_OUTPUT];
    clp_define(draft, "INPUT_IS_IMAGE", input->is_image);
    clp_define(draft, "OUTPUT_IS_IMAGE", output->is_image);
    if (input->is_image)
        clp_define(draft, "IN_PIXEL_BYTES", clp_pixel_bytes(input));
    if (output->is_image) {
        clp_define(draft, "OUT_PIXEL_BYTES", clp_pixel_bytes(output));
        clp_define_stored(draft, "OUTPUT", output->type);
    }
}

static void add_gathering(clp_draft *draft, int64_t group)
{
    clp_tensor others = draft->layer->tensors[CLP_OUTPUT];
    const int axis = clp_adjacent_axis(&others);
    const int64_t adjacent = others.size[axis], pixels = clp_ceil_div(adjacent, CLP_PIXEL_ELEMENTS);
    const int64_t count = others.elements / adjacent * pixels;
    others.size[axis] = 1;
    clp_define_view(draft, "RESULT", &others);
    clp_define_size(draft, "OUTPUT_START", others.lowest);
    clp_define_size(draft, "ADJACENT", adjacent);
    clp_define_divisor(draft, "ADJACENT_PIXELS", pixels);
    clp_define_size(draft, "PIXELS", count);
    draft->recipe->scratch_bytes = others.span * (int64_t)sizeof(float) + CLP_SCRATCH_ALIGNMENT - 1;
    clp_gpu_launch(draft, "gather_pixels", NULL, clp_ceil_div(count, group), group);
}

/* Member 0 may have to fold all the steps again. */
static int levels_for(const clp_draft *draft, tasks work)
{
    return clp_cascade_levels(draft, clp_ceil_div(work.steps, draft->several));
}

static tasks compose_windows(clp_draft *draft)
{
    const clp_windows *windows = &draft->geometry.windows;
    draft->lanes = windows->channels > 1 && windows->step[CLP_INPUT] == 1 ? CLP_PIXEL_ELEMENTS : 1;
    const int64_t pixels =
        draft->layer->tensors[CLP_OUTPUT].elements / clp_max(windows->channels, 1);
    const tasks work = {.count = pixels * clp_ceil_div(windows->channels, draft->lanes),
                        .steps = draft->geometry.most_elements,
                        .result_lanes = draft->lanes,
                        .output_step = windows->step[CLP_OUTPUT]};
    clp_define(draft, "LEVELS", levels_for(draft, work));
    clp_compose_windows(draft);
    clp_add_source(draft, "common", "cascade");
    clp_add_source(draft, "gpu", "spots");
    return work;
}

static tasks compose_reduction(clp_draft *draft)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const clp_dimension *run = &reduction->reduced.axis[0], *column = &reduction->kept.axis[0];
    const clp_dimension *along = reduction->along_rows ? run : column;
    draft->lanes = along->size > 1 && along->stride[CLP_INPUT] == 1 ? CLP_PIXEL_ELEMENTS : 1;
    const int64_t result_lanes = reduction->along_rows ? 1 : draft->lanes,
                  run_steps = clp_ceil_div(run->size, draft->lanes / result_lanes);
    const tasks work = {.count = clp_slot_count(draft, result_lanes),
                        .steps = clp_axes_size(&reduction->reduced, 1) * run_steps,
                        .result_lanes = result_lanes,
                        .output_step = column->stride[CLP_OUTPUT],
                        .across_lanes = result_lanes < draft->lanes};
    clp_define_divisor(draft, "RUN_STEPS", run_steps);
    clp_compose_reduction(draft, result_lanes, levels_for(draft, work));
    return work;
}

static clpool_status plan_as_read(clp_draft *draft, const clp_tensor *input, clpool_error *error)
{
    const clp_tensor *output = &draft->layer->tensors[CLP_OUTPUT];
    const bool slides = draft->geometry.form == CLP_FORM_WINDOWS;
    draft->several = CLP_GPU_LEAST_LOADS;
    const tasks work = slides ? compose_windows(draft) : compose_reduction(draft);
    const clp_team_request request = {
        .count = work.count, .steps = work.steps, .least_size = 1, .least_block = 1};
    clp_teams teams;
    CLP_TRY(clp_gpu_teams(draft, &request, &teams, error));
    CLP_TRY(clp_use_local(draft, teams.group, error));
    const bool gathers = output->is_image && clp_adjacent_axis(output) >= 0 &&
                         (work.result_lanes == 1 || work.output_step != 1);
    define_images(draft, input);
    clp_define(draft, "ACROSS_LANES", work.across_lanes);
    clp_define(draft, "GATHERS_PIXELS", gathers);
    clp_gpu_compose(draft, clp_gpu_part(draft, 1));
    clp_add_source(draft, "gpu", "teams");
    clp_add_source(draft, "common", "images");
    clp_add_source(draft, "gpu", slides ? "image_windows" : "image_reduction");
    clp_add_source(draft, "gpu", "image");
    clp_gpu_launch(draft, "fold_tasks", NULL, clp_ceil_div(work.count, teams.block), teams.group);
    if (gathers)
        add_gathering(draft, teams.group);
    return CLPOOL_OK;
}

/* A kernel reads an image of halves as floats, which still cannot leave the range. */
static clpool_status plan(clp_draft *draft, clpool_error *error)
{
    const clp_layer *layer = draft->layer;
    const clp_tensor *input = &layer->tensors[CLP_INPUT];
    clp_layer as_read = *layer;
    if (input->is_image) {
        const clp_fold stored = draft->fold;
        as_read.problem.type = as_read.tensors[CLP_INPUT].type = CLPOOL_TYPE_F32;
        draft->layer = &as_read;
        draft->element_bytes = sizeof(float);
        draft->fold = clp_fold_of(draft);
        draft->fold.keeps_range = stored.keeps_range;
        draft->fold.lifts = stored.lifts;
    }
    const clpool_status status = plan_as_read(draft, input, error);
    draft->layer = layer;
    return status;
}

static const clp_knob_range knobs[] = {CLP_GPU_BLOCK, CLP_GPU_TEAM, CLP_FIXED_SIZES};

const clp_variant clp_gpu_image_windows = {.name = "gpu_image_windows",
                                           .family = CLP_FAMILY_GPU,
                                           .takes_images = true,
                                           CLP_KNOBS(knobs),
                                           .plan = plan};

const clp_variant clp_gpu_image_reduction = {.name = "gpu_image_reduction",
                                             .family = CLP_FAMILY_GPU,
                                             .form = CLP_FORM_REDUCTION,
                                             .takes_images = true,
                                             CLP_KNOBS(knobs),
                                             .plan = plan};
