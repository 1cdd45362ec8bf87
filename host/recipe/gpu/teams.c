/* Teams: the work-items that share one output. Their size is an argument, so it can follow the
 * problem's sizes at no cost in programs. */
#include "recipe/gpu/family.h"

/* A member with more batches of loads than this to do gets help, even on a full device. */
#define MOST_BATCHES 16
#define FEW_BATCHES 4
#define HEAVY_ACC_BYTES 64
#define LEAST_BATCHES_IN_A_PIECE 2
/* What one tier of a cascade can add up. More tiers would take registers. */
#define MOST_ROUNDED_BATCHES 64

/* Grows a team while that fills the device or shortens a long fold. A member is `width` work-items.
 */
static int64_t usual_size(const clp_draft *draft, const clp_team_request *request, int64_t width,
                          int64_t most)
{
    /* Fewer work-items with large accumulators fit, and their teams take longer to fold. */
    const int64_t wanted = draft->device->compute_units *
                           clp_gpu_traits_of(draft->device).items_per_unit /
                           (clp_acc_bytes(draft) >= HEAVY_ACC_BYTES ? 2 : 1);
    int64_t size = 1;
    for (; 2 * size <= most; size *= 2) {
        const int64_t batches = clp_ceil_div(request->steps, size * draft->several);
        const bool fills = clp_product(request->count, size * width) >= wanted;
        /* Where a combine is dear, a short fold does not repay one for each member of a line. */
        const bool is_enough = size >= request->least_size ||
                               (draft->fold.folds_several && size > 1 && batches <= FEW_BATCHES);
        if (batches <= 1 || (is_enough && fills && batches <= MOST_BATCHES))
            break;
    }
    return size;
}

static clpool_status define_teams(clp_draft *draft, const clp_teams *teams, clpool_error *error)
{
    if (teams->size != clp_floor_pow2(teams->size))
        return CLP_DECLINE(error, "a team of %" PRId64 " is not a power of two", teams->size);
    clp_define_divisor(draft, "TEAM", teams->size);
    clp_define_divisor(draft, "BLOCK", teams->block);
    return clp_gpu_use_group(draft, teams->group, error);
}

clpool_status clp_gpu_teams(clp_draft *draft, const clp_team_request *request, clp_teams *teams,
                            clpool_error *error)
{
    const int64_t group = clp_gpu_usual_group(draft, clp_acc_bytes(draft));
    const int64_t least_block = clp_knob_is_set(draft, CLP_KNOB_BLOCK)
                                    ? clp_knob_or(draft, CLP_KNOB_BLOCK, 1)
                                    : request->least_block;
    teams->size =
        clp_knob_or(draft, CLP_KNOB_TEAM, usual_size(draft, request, 1, group / least_block));
    teams->block = clp_knob_or(draft, CLP_KNOB_BLOCK, group / teams->size);
    teams->group = teams->block * teams->size;
    return define_teams(draft, teams, error);
}

int64_t clp_gpu_compose_teams(clp_draft *draft, clp_teams teams, int64_t count, int64_t steps,
                              int64_t most_whole)
{
    const clp_gpu_traits traits = clp_gpu_traits_of(draft->device);
    const int64_t slot_lanes = draft->geometry.reduction.along_rows ? 1 : draft->lanes;
    const int64_t groups = clp_ceil_div(count, teams.block), granule = teams.size * draft->several;
    int64_t batches = clp_ceil_div(steps, granule);
    const int64_t to_fill =
        draft->device->compute_units *
        clp_knob_or(draft, CLP_KNOB_SPLIT, traits.items_per_unit / traits.group);
    const int64_t to_round =
        draft->fold.rounds ? clp_product(groups, clp_ceil_div(batches, MOST_ROUNDED_BATCHES)) : 0;
    const clp_split_request request = {.slots = clp_slot_count(draft, slot_lanes),
                                       .tasks = groups,
                                       .wanted_tasks =
                                           batches > most_whole ? clp_max(to_fill, to_round) : 0,
                                       .length = steps,
                                       .granule = granule,
                                       .least_granules = LEAST_BATCHES_IN_A_PIECE};
    if (clp_split(draft, &request) > 1)
        batches = draft->piece_length / granule;
    /* A normalization's team adds up the pieces too. */
    if (draft->geometry.form == CLP_FORM_NORMALIZATION)
        batches = clp_max(batches, clp_ceil_div(draft->pieces, teams.size));
    clp_compose_reduction(draft, slot_lanes, clp_cascade_levels(draft, batches));
    clp_gpu_compose(draft, clp_gpu_part(draft, draft->several));
    clp_add_source(draft, "gpu", "batch");
    clp_add_source(draft, "gpu", "teams");
    return groups * draft->pieces;
}

int64_t clp_cycle_pixels(int64_t channels, int64_t lanes)
{
    return lanes / clp_dividing_lanes(channels, lanes);
}

clpool_status clp_gpu_cycle_teams(clp_draft *draft, int64_t channels, int64_t count, int64_t steps,
                                  clp_teams *teams, clpool_error *error)
{
    const int64_t pixels = clp_cycle_pixels(channels, draft->lanes),
                  cycle = pixels * channels / draft->lanes;
    const clp_team_request request = {
        .count = count, .steps = steps, .least_size = clp_gpu_line(draft) / clp_max(cycle, 1)};
    teams->group =
        clp_knob_or(draft, CLP_KNOB_GROUP, clp_gpu_usual_group(draft, clp_acc_bytes(draft)));
    if (cycle < 1 || cycle > teams->group)
        return CLP_DECLINE(error, "a work-group cannot hold a cycle of %" PRId64 " vectors", cycle);
    const int64_t most = clp_floor_pow2(teams->group / cycle);
    teams->size =
        clp_min(clp_knob_or(draft, CLP_KNOB_TEAM, usual_size(draft, &request, cycle, most)), most);
    teams->block = teams->group / cycle / teams->size;
    /* A pool's channels are part of its program, and a reduction's are a size. */
    const bool varies = draft->geometry.form == CLP_FORM_REDUCTION;
    clp_define_divisor_if(draft, "PIXEL", channels, varies);
    clp_define_divisor_if(draft, "CYCLE", cycle, varies);
    clp_define_divisor_if(draft, "CYCLE_PIXELS", pixels, varies);
    return define_teams(draft, teams, error);
}
