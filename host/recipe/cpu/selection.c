/* top_k and quantile on a CPU. */
#include "recipe/cpu/lines.h"

/* Under these, folding a row's lanes after each pass costs more than gathering many rows. */
#define SHORT_RANKED_ROW 32
#define SHORT_QUANTILE_ROW 128
/* Of a row whose keys stay in a core's cache through every pass. */
#define MOST_CACHED_ELEMENTS (1 << 16)
/* Of all the passes over a row, beyond which a sieve's fixed costs are the lesser. */
#define MOST_PASSED_ELEMENTS (1 << 14)
/* Of a piece that is worth more launches, and of one whose counts fit 32 bits. */
#define LEAST_PIECE (1 << 17)
#define LONGEST_PIECE (INT64_C(1) << 30)

static bool reads_along(const clp_layer *layer, const clp_reduction *reduction)
{
    const int64_t shortest = clp_layer_is(layer, CLP_RANKS) ? SHORT_RANKED_ROW : SHORT_QUANTILE_ROW;
    return clp_cpu_has_few_lines(reduction) ||
           (reduction->along_rows && reduction->reduced.axis[0].size >= shortest);
}

/* As if each run filled whole vectors. */
static int64_t padded_length(const clp_reduction *reduction)
{
    return clp_max(reduction->count, 16 * clp_axes_size(&reduction->reduced, 1));
}

void clp_rank_cpu_selections(const clp_layer *layer, const clp_reduction *reduction,
                             clp_ranking *order)
{
    const bool ranks = clp_layer_is(layer, CLP_RANKS);
    if (!reads_along(layer, reduction))
        clp_prefer(order, &clp_cpu_select, "each lane selects from a line of its own");
    else if (!ranks || clp_product(reduction->count, layer->problem.k) <= MOST_PASSED_ELEMENTS)
        clp_prefer(order, &clp_cpu_select, "a row's keys stay in the cache for every pass");
    if (ranks)
        clp_prefer(order, &clp_cpu_sieve, "few elements get past the best that were seen so far");
    else
        clp_prefer(order, &clp_cpu_radix, "rows are long, so a pass settles a whole byte");
}

static clpool_status settle_keys(clp_draft *draft, bool along_rows, bool may_be_narrow,
                                 int64_t vector_bytes, clpool_error *error)
{
    clp_reduction *reduction = &draft->geometry.reduction;
    reduction->along_rows = along_rows;
    clp_fold_keys(draft, may_be_narrow);
    CLP_TRY(clp_pick_lanes(draft, vector_bytes / draft->fold.work_bytes, error));
    const int64_t ahead = clp_cpu_prefetch(draft, 1) / draft->element_bytes;
    /* Down columns, the next slot's lines follow this one's. */
    clp_cpu_define_ahead(draft, "AHEAD", along_rows ? ahead : draft->lanes);
    return CLPOOL_OK;
}

static void cut_rows(clp_draft *draft, int64_t least_length)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const int64_t wanted = draft->device->compute_units / clp_max(reduction->outputs, 1);
    const int64_t needed =
        clp_layer_is(draft->layer, CLP_RANKS) ? 1 : padded_length(reduction) / LONGEST_PIECE + 1;
    clp_cut_lines(draft, clp_max(clp_min(wanted, reduction->count / least_length), needed), 1);
}

static void launch_stages(clp_draft *draft, int64_t slots, int64_t work_items)
{
    clp_stage stages[CLP_MAX_LAUNCHES];
    const int count = clp_selection_stages(draft, slots, stages);
    for (int i = 0; i < count; i++)
        clp_cpu_launch_tasks(draft, stages[i].kernel, stages[i].tasks, work_items);
}

static clpool_status plan_select(clp_draft *draft, clpool_error *error)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const bool along_rows = reads_along(draft->layer, reduction);
    if (along_rows && padded_length(reduction) > MOST_CACHED_ELEMENTS)
        return CLP_DECLINE(error, "its rows are at most %d long", MOST_CACHED_ELEMENTS);
    /* top_k joins several comparisons, whose truths are slow to pass between two registers. */
    const bool halves = draft->device->has_narrow_vectors && clp_layer_is(draft->layer, CLP_RANKS);
    CLP_TRY(settle_keys(draft, along_rows, true, halves ? 32 : 64, error));
    const int64_t slots = clp_line_slots(draft, draft->lanes),
                  work_items = clp_min(clp_cpu_work_items(draft, 4), slots);
    CLP_TRY(clp_compose_passes(draft, (clp_crew){1, 1, draft->lanes, 0}, 1, error));
    clp_use_scratch(draft, clp_product(work_items * draft->lanes, clp_line_steps(draft)));
    launch_stages(draft, slots, work_items);
    return CLPOOL_OK;
}

static clpool_status plan_sieve(clp_draft *draft, clpool_error *error)
{
    const int64_t rows = draft->geometry.reduction.outputs;
    if (!clp_layer_is(draft->layer, CLP_RANKS))
        return CLP_DECLINE(error, "it is for top_k");
    CLP_TRY(settle_keys(draft, true, false, 64, error));
    cut_rows(draft, clp_max(LEAST_PIECE, 16 * draft->layer->problem.k));
    const int64_t work_items = clp_min(clp_cpu_work_items(draft, 4), rows * draft->pieces);
    CLP_TRY(clp_compose_sieve(draft, draft->pieces > 1 ? rows * draft->pieces : work_items, error));
    launch_stages(draft, rows, work_items);
    return CLPOOL_OK;
}

static clpool_status plan_radix(clp_draft *draft, clpool_error *error)
{
    if (clp_layer_is(draft->layer, CLP_RANKS))
        return CLP_DECLINE(error, "it is for quantiles");
    CLP_TRY(settle_keys(draft, true, false, 64, error));
    cut_rows(draft, LEAST_PIECE);
    CLP_TRY(clp_compose_radix(draft, 1, error));
    launch_stages(draft, draft->geometry.reduction.outputs, clp_cpu_work_items(draft, 4));
    return CLPOOL_OK;
}

static const clp_knob_range knobs[] = {CLP_CPU_LANES, CLP_CPU_COMMON_KNOBS};

const clp_variant clp_cpu_select = CLP_CPU_VARIANT("cpu_select", SELECTION, knobs, plan_select);
const clp_variant clp_cpu_sieve = CLP_CPU_VARIANT("cpu_sieve", SELECTION, knobs, plan_sieve);
const clp_variant clp_cpu_radix = CLP_CPU_VARIANT("cpu_radix", SELECTION, knobs, plan_radix);
