/* What the variants for GPUs share. */
#ifndef CLP_GPU_FAMILY_H
#define CLP_GPU_FAMILY_H

#include "recipe/variants.h"

#define CLP_GPU_LANES                                                                              \
    {                                                                                              \
        CLP_KNOB_LANES,                                                                            \
        {                                                                                          \
            1, 2, 4, 8, 16                                                                         \
        }                                                                                          \
    }
#define CLP_GPU_GROUP                                                                              \
    {                                                                                              \
        CLP_KNOB_GROUP,                                                                            \
        {                                                                                          \
            32, 64, 128, 256, 512                                                                  \
        }                                                                                          \
    }
#define CLP_GPU_BLOCK                                                                              \
    {                                                                                              \
        CLP_KNOB_BLOCK,                                                                            \
        {                                                                                          \
            1, 2, 4, 8, 16, 32, 64                                                                 \
        }                                                                                          \
    }
#define CLP_GPU_TEAM                                                                               \
    {                                                                                              \
        CLP_KNOB_TEAM,                                                                             \
        {                                                                                          \
            1, 4, 8, 16, 32, 64, 128, 256                                                          \
        }                                                                                          \
    }
#define CLP_GPU_ALIGNED                                                                            \
    {                                                                                              \
        CLP_KNOB_ALIGNED,                                                                          \
        {                                                                                          \
            1, 2                                                                                   \
        }                                                                                          \
    }

/* Lanes for a 128-bit load, or fewer where the accumulator would crowd the registers. */
int64_t clp_gpu_lanes(const clp_draft *draft);

/* The largest power of two, up to `most`, that divides `size`. */
int64_t clp_dividing_lanes(int64_t size, int64_t most);

/* The usual size of a work-group on this device. */
int64_t clp_gpu_group(const clp_draft *draft);

/* Declines a work-group that the device cannot have. */
clpool_status clp_gpu_check_group(const clp_draft *draft, int64_t group, clpool_error *error);

typedef struct clp_teams {
    int64_t block, size;
} clp_teams;

/* Settles and defines BLOCK teams of TEAM work-items for a work-group. By default a team has up to
 * `size` members, in what is left once there are `least_block` teams. */
clpool_status clp_gpu_teams(clp_draft *draft, int64_t size, int64_t least_block, clp_teams *teams,
                            clpool_error *error);

/* Settles the aligned knob, before composing. `step` divides every whole vector's offset. */
clpool_status clp_gpu_alignment(clp_draft *draft, int64_t step, clpool_error *error);

#define CLP_GPU_LAUNCH(draft, name, groups, group)                                                 \
    clp_gpu_launch(draft, name, name "_aligned", groups, group)
void clp_gpu_launch(clp_draft *draft, const char *kernel, const char *aligned_kernel,
                    int64_t groups, int64_t group);

#endif
