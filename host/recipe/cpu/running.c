/* cumsum on a CPU. */
#include "recipe/cpu/lines.h"

#include <stdlib.h>

#define SHORT_ROW 8
/* A shorter row would leave much of a usual round idle. */
#define LEAST_UNROLLED_ROW 32
/* Narrower stretches of a row are too short for the processor to read ahead in. */
#define LEAST_SWEPT_VECTORS 16
/* Of a piece that is worth a second launch. */
#define LEAST_PIECE_BYTES (256 * 1024)

/* As wide as the carries allow, but narrow enough to give every core its share. */
static int64_t swept_lines(clp_draft *draft)
{
    const clp_axes *kept = &draft->geometry.reduction.kept;
    const int64_t most = CLP_CPU_PRIVATE_BYTES / clp_carry_bytes(draft),
                  vectors = clp_max(clp_ceil_div(kept->axis[0].size, draft->lanes), 1),
                  sharers = clp_ceil_div(clp_max(draft->device->compute_units, 1),
                                         clp_max(clp_axes_size(kept, 1), 1)),
                  fewest = clp_ceil_div(vectors, most);
    const int64_t sweeps = clp_limit(clp_ceil_div(fewest, sharers) * sharers, fewest,
                                     clp_max(vectors / LEAST_SWEPT_VECTORS, fewest));
    clp_define(draft, "SWEEP", most);
    return clp_ceil_div(vectors, clp_max(sweeps, 1)) * draft->lanes;
}

/* Each launch has a piece for each core. The first piece is written while the others are only
 * read, so it is half as long. Returns what it lacks. */
static int64_t cut_lines(clp_draft *draft, int64_t slots)
{
    const int64_t bytes = (int64_t)draft->layer->info.input_elements * draft->element_bytes,
                  granules = clp_line_steps(draft) / draft->several;
    const int64_t cores = clp_min(clp_min(draft->device->compute_units, bytes / LEAST_PIECE_BYTES) /
                                      clp_max(slots, 1),
                                  granules / 4);
    if (cores < 2)
        return 0;
    const int64_t half = granules / (2 * cores + 1) * draft->several;
    draft->pieces = cores + 1;
    draft->piece_length = 2 * half;
    return half;
}

static void define_ahead(clp_draft *draft)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const int64_t stride = reduction->reduced.axis[0].stride[CLP_INPUT],
                  elements = clp_cpu_prefetch(draft, 1) / draft->element_bytes;
    const int64_t positions = clp_max(elements / clp_max(llabs(stride), 1), draft->several);
    clp_cpu_define_ahead(draft, "AHEAD",
                         (draft->layer->problem.reverse ? -positions : positions) * stride);
}

static int64_t lanes_in_round(const clp_draft *draft)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    if (reduction->along_rows && reduction->count < LEAST_UNROLLED_ROW)
        return 16;
    /* A compensated carry of floats is slow beside its vectors, so it takes more at once. */
    return draft->fold.rounds && draft->fold.work_bytes == 4 ? 64 : 32;
}

static clpool_status plan_cumsum(clp_draft *draft, clpool_error *error)
{
    clp_reduction *reduction = &draft->geometry.reduction;
    reduction->along_rows &= clp_cpu_has_few_lines(reduction) || reduction->count >= SHORT_ROW;
    clp_fold_running(draft);
    /* Scanning moves lanes, which is slow across many registers. */
    const bool halves =
        draft->device->has_narrow_vectors && reduction->along_rows && draft->fold.work_bytes == 8;
    const int64_t lanes = halves ? 8 : 16;
    CLP_TRY(clp_pick_lanes(draft, lanes, error));
    CLP_TRY(clp_cpu_unroll(draft, lanes_in_round(draft) / lanes, 8, &draft->several, error));
    define_ahead(draft);
    const clp_crew crew = {1, 1, reduction->along_rows ? 1 : swept_lines(draft), 0};
    const int64_t slots = clp_line_slots(draft, crew.slot_lines),
                  work_items = clp_cpu_work_items(draft, 4);
    CLP_TRY(clp_compose_running(draft, crew, cut_lines(draft, slots), error));
    const int64_t tasks = slots * clp_max(draft->pieces - 1, 1);
    if (draft->pieces > 1)
        clp_cpu_launch_tasks(draft, "add_up", tasks, work_items);
    clp_cpu_launch_tasks(draft, "scan", tasks, work_items);
    return CLPOOL_OK;
}

static const clp_knob_range knobs[] = {CLP_RANGE(LANES, 4, 8, 16), CLP_RANGE(UNROLL, 1, 2, 4, 8),
                                       CLP_CPU_COMMON_KNOBS};

const clp_variant clp_cpu_cumsum = CLP_CPU_VARIANT("cpu_cumsum", SCAN, knobs, plan_cumsum);
