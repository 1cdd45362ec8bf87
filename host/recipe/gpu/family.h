/* What the variants for GPUs share. */
#ifndef CLP_GPU_FAMILY_H
#define CLP_GPU_FAMILY_H

#include "recipe/gpu/traits.h"
#include "recipe/steps/ranking.h"

extern const clp_variant clp_gpu_direct, clp_gpu_team, clp_gpu_strip, clp_gpu_tile,
    clp_gpu_two_pass, clp_gpu_lines, clp_gpu_wide, clp_gpu_planes, clp_gpu_columns, clp_gpu_rows,
    clp_gpu_pixels, clp_gpu_short_rows, clp_gpu_normalize, clp_gpu_gather, clp_gpu_gather_lines,
    clp_gpu_image_windows, clp_gpu_image_reduction;

void clp_rank_for_gpu(const clp_layer *layer, const clp_geometry *geometry,
                      const clp_device_facts *device, clp_ranking *order);

#define CLP_GPU_LANES CLP_RANGE(LANES, 1, 2, 4, 8, 16)
#define CLP_GPU_GROUP CLP_RANGE(GROUP, 32, 64, 128, 256, 512)
#define CLP_GPU_BLOCK CLP_RANGE(BLOCK, 1, 2, 4, 8, 16, 32, 64)
#define CLP_GPU_TEAM CLP_RANGE(TEAM, 1, 4, 8, 16, 32, 64, 128, 256)
#define CLP_GPU_ALIGNED CLP_RANGE(ALIGNED, 1, 2)
#define CLP_GPU_SPLIT CLP_RANGE(SPLIT, 1, 2, 4, 8, 16, 32)
#define CLP_GPU_UNROLL CLP_RANGE(UNROLL, 1, 2, 4, 8)

/* The widest load. */
#define CLP_GPU_VECTOR_BYTES 16
/* With fewer in flight for each work-item, a GPU waits on its memory. */
#define CLP_GPU_LEAST_LOADS 4

/* family.c */
/* The largest power of two, up to `most`, that divides `size`. */
int64_t clp_dividing_lanes(int64_t size, int64_t most);

/* The input's strides along the axes from `first` out, as one number that has their common powers
 * of two. */
int64_t clp_outer_steps(const clp_axes *axes, int first);

/* The same for the strides from one row of pixels to another. */
int64_t clp_row_alignment(const clp_windows *windows);

/* Whether each row of outputs is the channels of one run of pixels, with no gaps. */
bool clp_reduces_pixels(const clp_reduction *reduction);

/* Lanes for a 128-bit load, or fewer where the accumulator would crowd the registers. */
int64_t clp_gpu_lanes(const clp_draft *draft);

/* The most vectors of bytes that one stretch of code may load. Their folds are so long that a
 * compiler keeps every load in registers. */
static inline int64_t clp_gpu_byte_loads(clp_gpu_traits traits)
{
    return clp_max(traits.register_bytes / CLP_GPU_VECTOR_BYTES, 16);
}

/* Whether the state can take FOLDS_LANES, where all lanes go to one result: see common/job.cl. */
static inline bool clp_gpu_may_fold_lanes(const clp_draft *draft)
{
    return draft->fold.folds_several && !draft->fold.ranks && !clp_layer_leaves_out(draft->layer);
}

/* OVERLAPS and LINES in kernels_cl/gpu/neighbours.cl. */
static inline bool clp_shares_taps(const clp_axis *axis)
{
    return axis->dilation == 1 && axis->stride < axis->kernel;
}

static inline int64_t clp_lines_read(const clp_axis *axis, int64_t outputs)
{
    return (outputs - 1) * (clp_shares_taps(axis) ? axis->stride : axis->kernel) + axis->kernel;
}

/* The vectors in a line of memory, which neighbouring work-items should read together. */
int64_t clp_gpu_line(const clp_draft *draft);

/* Settles lanes that divide a pixel's channels, and the aligned knob. */
clpool_status clp_gpu_channel_lanes(clp_draft *draft, clpool_error *error);

/* Settles the aligned knob. `possible` says whether every vector lies on a multiple of its size. */
clpool_status clp_gpu_alignment(clp_draft *draft, bool possible, clpool_error *error);

/* The usual size of a work-group whose work-items need so much local memory each. */
int64_t clp_gpu_usual_group(const clp_draft *draft, int64_t bytes_each);

/* Defines GROUP, or declines a work-group that the device cannot have. */
clpool_status clp_gpu_use_group(clp_draft *draft, int64_t group, clpool_error *error);

/* Settles draft->several from the unroll knob or `fallback`. */
clpool_status clp_gpu_unroll(clp_draft *draft, int64_t fallback, int64_t most, clpool_error *error);

/* How a skeleton folds a few vectors: a fragment of kernels_cl/parts. */
typedef struct clp_part {
    const char *fragment;
    int64_t bytes;          /* in memory */
    int64_t register_bytes; /* where a register holds one lane */
    bool is_packed;
    bool is_busy; /* it waits for instructions rather than loads, and needs the registers */
} clp_part;

/* The quickest part that can hold the fold of so many vectors. Settle the lanes and the fold first.
 */
clp_part clp_gpu_part(const clp_draft *draft, int64_t vectors);

/* Adds what every skeleton builds on, after clp_compose_windows or clp_compose_reduction. */
void clp_gpu_compose(clp_draft *draft, clp_part part);

/* Declines adaptive windows, unless only their depth is. */
clpool_status clp_gpu_require_even_spacing(const clp_draft *draft, clpool_error *error);

/* The size of an index that the kernel reads, or 0. */
int64_t clp_gpu_index_bytes(const clp_draft *draft);

#define CLP_GPU_LAUNCH(draft, name, groups, group)                                                 \
    clp_gpu_launch(draft, name, name "_aligned", groups, group)
void clp_gpu_launch(clp_draft *draft, const char *kernel, const char *aligned_kernel,
                    int64_t groups, int64_t group);

/* teams.c. Settle the lanes and draft->several first. */
typedef struct clp_team_request {
    int64_t count;       /* of teams */
    int64_t steps;       /* the loads that a team shares */
    int64_t least_size;  /* of a team, for its loads to cover whole lines */
    int64_t least_block; /* teams in a work-group, to the same end */
} clp_team_request;

/* `block` teams of `size` members in a work-group of `group` work-items. */
typedef struct clp_teams {
    int64_t size, block, group;
} clp_teams;

/* Settles the team and block knobs, and defines TEAM, BLOCK and GROUP. */
clpool_status clp_gpu_teams(clp_draft *draft, const clp_team_request *request, clp_teams *teams,
                            clpool_error *error);

/* Cuts each of `count` teams' `steps` into pieces, unless a member has at most `most_whole`
 * batches, and adds all that comes before a skeleton of teams. Returns the work-groups. */
int64_t clp_gpu_compose_teams(clp_draft *draft, clp_teams teams, int64_t count, int64_t steps,
                              int64_t most_whole);

/* The pixels in a cycle of kernels_cl/gpu/cycles.cl. */
int64_t clp_cycle_pixels(int64_t channels, int64_t lanes);

/* Settles the team and group knobs, and defines what cycles.cl needs. A step is a cycle. */
clpool_status clp_gpu_cycle_teams(clp_draft *draft, int64_t channels, int64_t count, int64_t steps,
                                  clp_teams *teams, clpool_error *error);

#endif
