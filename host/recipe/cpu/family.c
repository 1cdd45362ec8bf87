#include "recipe/cpu/family.h"

/* Less work than this takes less time than handing it to another thread. */
#define LEAST_BYTES_FOR_A_WORK_ITEM (16 * 1024)
/* Few enough that the runtime never folds the grid into rows. */
#define MOST_WORK_ITEMS 16384
/* Of the lightest fold. Each is a branch at an edge, and PoCL's time grows with their square. */
#define MOST_UNROLLED_TAPS 27

int64_t clp_cpu_lanes(const clp_draft *draft)
{
    const int64_t bytes = draft->fold.uses_doubles ? 8 : draft->fold.work_bytes;
    return clp_min(clp_max(16, 64 / bytes), clp_most_lanes(draft));
}

clpool_status clp_cpu_unroll(clp_draft *draft, int64_t fallback, int most, int64_t *unroll,
                             clpool_error *error)
{
    *unroll = clp_knob_or(draft, CLP_KNOB_UNROLL, fallback);
    if (*unroll > most)
        return CLP_DECLINE(error, "unroll is %" PRId64 ", more than %d", *unroll, most);
    return CLPOOL_OK;
}

int64_t clp_cpu_prefetch_for(const clp_draft *draft, int64_t streams)
{
    /* Together the streams should ask for only a small part of the first-level cache. */
    const int64_t usual = clp_limit(clp_floor_pow2(5120 / streams), 256, 2048);
    const bool goes_far = clp_cpu_traits_of(draft->device).reads_far_ahead && streams < 8;
    return goes_far ? 2 * usual : usual;
}

bool clp_cpu_prefetches_unaided(const clp_draft *draft)
{
    /* A heavier fold falls behind the processor's prefetcher, and needs ours. */
    const bool compares = draft->layer->op->state == CLP_STATE_EXTREME && !draft->fold.orders_bits;
    const bool pools_powers = draft->geometry.form == CLP_FORM_WINDOWS && !draft->fold.adds_values;
    const bool is_light =
        draft->fold.fields == 1 && (compares || (draft->element_bytes >= 4 && !pools_powers));
    return clp_cpu_traits_of(draft->device).prefetches_unaided && is_light;
}

void clp_cpu_leave_prefetch_to_device(clp_draft *draft)
{
    if (clp_cpu_prefetches_unaided(draft))
        clp_knob_or(draft, CLP_KNOB_PREFETCH, 1);
}

int64_t clp_cpu_prefetch(clp_draft *draft, int64_t streams)
{
    return clp_knob_or(draft, CLP_KNOB_PREFETCH, clp_cpu_prefetch_for(draft, streams));
}

void clp_cpu_define_ahead(clp_draft *draft, const char *name, int64_t elements)
{
    const bool prefetches = draft->recipe->choice.knobs[CLP_KNOB_PREFETCH] > 1;
    clp_define_size_if(draft, name, prefetches ? elements : 0, prefetches);
}

int64_t clp_cpu_local_slots(const clp_draft *draft, int64_t most_bytes)
{
    return clp_min(most_bytes, draft->device->local_bytes) / clp_acc_bytes(draft);
}

void clp_cpu_bound_taps(clp_draft *draft, int64_t most_rows)
{
    const clp_fold *fold = &draft->fold;
    const clp_axis *height = &draft->geometry.windows.axis[CLP_HEIGHT];
    /* For each tap, a scaled power takes a logarithm, and few channels' mask a load for each lane.
     */
    const bool is_heavy = (fold->scales_powers && fold->fields > 1) ||
                          (draft->layer->problem.has_mask && draft->geometry.windows.channels < 16);
    const int64_t weight = is_heavy ? 8 : fold->fields + clp_layer_leaves_out(draft->layer);
    draft->most_unrolled_taps = MOST_UNROLLED_TAPS / weight;
    most_rows = clp_min(most_rows, draft->most_unrolled_taps);
    draft->several =
        height->adaptive ? clp_min(4, most_rows) : clp_even_part(height->kernel, most_rows);
}

int64_t clp_cpu_work_items(clp_draft *draft, int64_t split)
{
    const clpool_problem_info *info = &draft->layer->info;
    const int64_t bytes =
        (int64_t)(info->input_elements + info->output_elements) * draft->element_bytes;
    const int64_t units = clp_max(draft->device->compute_units, 1);
    const int64_t wanted =
        clp_min(units * clp_knob_or(draft, CLP_KNOB_SPLIT, split), MOST_WORK_ITEMS);
    const int64_t worthwhile = clp_limit(bytes / LEAST_BYTES_FOR_A_WORK_ITEM, 1, wanted);
    return worthwhile > units ? worthwhile / units * units : worthwhile;
}

void clp_cpu_launch(clp_draft *draft, const char *skeleton, int64_t tasks, int64_t work_items)
{
    draft->recipe->local_bytes = clp_max(draft->recipe->local_bytes, clp_acc_bytes(draft));
    clp_add_source(draft, "cpu", "share");
    clp_add_source(draft, "cpu", skeleton);
    static const char *const kernels[] = {[CLP_FORM_WINDOWS] = "pool",
                                          [CLP_FORM_REDUCTION] = "reduce",
                                          [CLP_FORM_NORMALIZATION] = "reduce",
                                          [CLP_FORM_GOING_BACK] = "gather"};
    clp_add_launch(draft, (clp_launch){.kernel = kernels[draft->geometry.form],
                                       .global = clp_min(tasks, work_items),
                                       .local = 1});
}
