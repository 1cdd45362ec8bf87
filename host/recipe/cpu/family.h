/* What the variants for CPU devices share. */
#ifndef CLP_CPU_FAMILY_H
#define CLP_CPU_FAMILY_H

#include "recipe/cpu/traits.h"
#include "recipe/steps/ranking.h"

extern const clp_variant clp_cpu_direct, clp_cpu_separable, clp_cpu_scan, clp_cpu_planes,
    clp_cpu_columns, clp_cpu_rows, clp_cpu_short_rows, clp_cpu_pixels, clp_cpu_normalize,
    clp_cpu_gather, clp_cpu_gather_lines, clp_cpu_scatter;

void clp_rank_for_cpu(const clp_layer *layer, const clp_geometry *geometry,
                      const clp_device_facts *device, clp_ranking *order);

#define CLP_CPU_LANES CLP_RANGE(LANES, 4, 8, 16, 32, 64)
#define CLP_CPU_SPLIT CLP_RANGE(SPLIT, 1, 2, 4, 8, 32, 256)
#define CLP_CPU_COMMON_KNOBS                                                                       \
    CLP_CPU_SPLIT, CLP_RANGE(PREFETCH, 1, 256, 512, 1024, 2048, 4096), CLP_FIXED_SIZES
#define CLP_CPU_VARIANT(name, form, knobs, plan)                                                   \
    {                                                                                              \
        name, CLP_FAMILY_CPU, CLP_FORM_##form, knobs, CLP_COUNT_OF(knobs), plan, false             \
    }

/* With a lane for each row, a mask is read byte by byte. That pays only up to this length. */
#define CLP_CPU_SHORT_MASKED_ROW 12

#define CLP_CPU_BAND_ROWS 7

/* Private arrays live on a thread's stack, which some drivers keep small. */
#define CLP_CPU_PRIVATE_BYTES (32 * 1024)

/* As many lanes as fill a cache line of accumulators, and at least 16. */
int64_t clp_cpu_lanes(const clp_draft *draft);

/* Settles the unroll knob, and declines one past `most`. */
clpool_status clp_cpu_unroll(clp_draft *draft, int64_t fallback, int most, int64_t *unroll,
                             clpool_error *error);

/* How many bytes to read ahead when reading `streams` places at once. */
int64_t clp_cpu_prefetch_for(const clp_draft *draft, int64_t streams);
/* Whether the processor reads long runs faster without our prefetch, for this fold. */
bool clp_cpu_prefetches_unaided(const clp_draft *draft);
/* If it does, makes no prefetch the knob's default. */
void clp_cpu_leave_prefetch_to_device(clp_draft *draft);
/* Settles and returns the prefetch knob, before composing, with that as its default. */
int64_t clp_cpu_prefetch(clp_draft *draft, int64_t streams);

/* Defines how many elements ahead to prefetch, if the knob is on. */
void clp_cpu_define_ahead(clp_draft *draft, const char *name, int64_t elements);

/* The accumulators that fit in local memory, or in `most_bytes` of it. */
int64_t clp_cpu_local_slots(const clp_draft *draft, int64_t most_bytes);

/* Bounds the taps that a window's loops unroll, and reads up to `most_rows` of its rows together.
 */
void clp_cpu_bound_taps(clp_draft *draft, int64_t most_rows);

/* How many work-items are worth having, with `split` for each compute unit by default. */
int64_t clp_cpu_work_items(clp_draft *draft, int64_t split);

/* Adds kernels_cl/cpu/<skeleton>.cl and deals `tasks` out to at most `work_items`. */
void clp_cpu_launch(clp_draft *draft, const char *skeleton, int64_t tasks, int64_t work_items);

#endif
