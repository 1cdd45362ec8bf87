/* A recipe while a variant writes it. */
#ifndef CLP_DRAFT_H
#define CLP_DRAFT_H

#include "base/arithmetic.h"
#include "base/error.h"
#include "recipe/recipe.h"
#include "recipe/steps/geometry.h"

#include <inttypes.h>

/* How a fold is carried out: the scalar types and fragments that kernels_cl/common/ expects. */
typedef struct clp_fold {
    const char *term, *work;
    const char *state, *operation, *result;
    int64_t term_bytes, work_bytes;
    int fields;
    bool is_real;            /* values are floats once they are decoded */
    bool reads_real_values;  /* of codes: the zero point and the scale apply to each */
    bool gives_logits;       /* see common/operands.cl */
    bool orders_bits;        /* 16-bit floats are compared as integers */
    bool anchors_whole;      /* see states/moments.cl */
    bool rounds;             /* its error grows with the length of a chain of combines */
    bool folds_several;      /* it takes several terms at once much faster than one by one */
    bool adds_values, ranks; /* its state is a sum of the values themselves; it keeps positions */
    bool estimates;          /* its result is results/requantize.cl, which takes many registers */
    bool counts_present;     /* see common/presence.cl */
    bool keeps_range, lifts; /* see range/units.cl */
    bool divides_in_doubles; /* see results/wide_average.cl */
    bool scales_powers;      /* see states/scaled_powers.cl and wide_powers.cl */
    bool uses_math, uses_doubles;
} clp_fold;

struct clp_draft {
    const clp_layer *layer;
    const clp_device_facts *device;
    clp_geometry geometry;
    clp_fold fold;
    bool needs_long_offsets;
    bool has_phase;           /* see clp_run_lanes_across */
    bool folds_lanes, shifts; /* see kernels_cl/gpu/batch.cl and shifted.cl */
    int64_t element_bytes;
    int64_t lanes;
    int64_t several;              /* the most vectors that a skeleton folds at once */
    int64_t most_unrolled_taps;   /* of a window, with `several` for its rows; 0 on a GPU */
    int64_t pieces, piece_length; /* of a reduction */
    int64_t least_streamed_bytes; /* of an output that is written past the caches; 0 if none is */
    int size_count;               /* of the arguments' sizes, so far */
    clp_recipe *recipe;
    clp_text constants;
};

#define CLP_DECLINE(error, ...) CLP_FAIL(error, CLPOOL_UNSUPPORTED, __VA_ARGS__)

/* A knob's range, and the last one of every variant with kernels. Without that, sizes are
 * arguments. */
#define CLP_RANGE(knob, ...)                                                                       \
    {                                                                                              \
        CLP_KNOB_##knob,                                                                           \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define CLP_FIXED_SIZES CLP_RANGE(FIXED_SIZES, 1)
#define CLP_KNOBS(ranges) .knobs = (ranges), .knob_count = CLP_COUNT_OF(ranges)

/* The most rounded additions in a row that stay within the error bound: 1e-5 is 167 * 2^-24. */
#define CLP_SAFE_CHAIN 160

/* Kernels step a little past the end before they stop, so 32-bit offsets need some room. */
#define CLP_LARGEST_SHORT_OFFSET (INT64_C(1) << 30)

/* The knob's value, or else `fallback`, which is then recorded. */
int64_t clp_knob_or(clp_draft *draft, clp_knob knob, int64_t fallback);
bool clp_knob_is_set(const clp_draft *draft, clp_knob knob);

void clp_define(clp_draft *draft, const char *name, int64_t value);
void clp_define_text(clp_draft *draft, const char *name, const char *text);

/* sizes.c. A size is an argument, and so leaves the program as it is, unless the fixed_sizes knob
 * compiles it in. Whether and in which order these are called must not depend on any size. */
bool clp_fixes_sizes(const clp_draft *draft);
void clp_define_size(clp_draft *draft, const char *name, int64_t value);
/* A size of the kernel's type COUNT. */
void clp_define_count(clp_draft *draft, const char *name, int64_t value);
/* A size if `varies`, and else a constant. */
void clp_define_size_if(clp_draft *draft, const char *name, int64_t value, bool varies);
/* The same, for one that DIV and MOD can take. Settle needs_long_offsets first. */
void clp_define_divisor_if(clp_draft *draft, const char *name, int64_t value, bool varies);
/* Writes an expression for a size. */
void clp_add_size(clp_draft *draft, int64_t value, bool varies);
/* NAME_STEP and NAME_IS_PACKED. A step of 1 is a constant. */
void clp_define_step(clp_draft *draft, const char *name, int64_t step);
/* What common/sites.cl needs, for the axes from `first` out. */
void clp_define_sites(clp_draft *draft, const clp_axes *axes, int first);
/* NAME_AXES, which leads from a position in the dense tensor to its offset in this view. */
void clp_define_view(clp_draft *draft, const char *name, const clp_tensor *view);
/* RUN_AXES and the rest, for the reduced axes outside a run. */
void clp_define_runs(clp_draft *draft, const clp_axes *reduced);

static inline void clp_define_divisor(clp_draft *draft, const char *name, int64_t value)
{
    clp_define_divisor_if(draft, name, value, true);
}

/* operands.c. A place_t of these strides, by role. Those that equal `fixed` are constants. */
#define CLP_NONE_FIXED INT64_MIN
void clp_define_place(clp_draft *draft, const char *name, const int64_t *strides, int64_t fixed);
/* Says that lanes run through `period` elements and on into the next such. The strides are the
 * geometry's, which this changes if the mask cannot follow. Call it before composing. */
void clp_run_lanes_across(clp_draft *draft, int64_t *within, int64_t period, int64_t *past);
/* The same for a pool's channels and width. */
void clp_run_lanes_along_width(clp_draft *draft);
/* All that common/job.cl and memory.cl need of them. `steps` lead from lane to lane. */
void clp_define_operands(clp_draft *draft, const int64_t steps[CLP_STRIDE_KINDS]);

/* Appends kernels_cl/<folder>/<name>.cl. */
void clp_add_source(clp_draft *draft, const char *folder, const char *name);
void clp_add_launch(clp_draft *draft, clp_launch launch);

static inline bool clp_is_cpu_family(const clp_draft *draft)
{
    return draft->recipe->choice.variant->family == CLP_FAMILY_CPU;
}

/* The type of the results, or of the values that argmax and argmin compare. */
static inline clpool_type clp_result_type(const clp_layer *layer)
{
    return clp_layer_is(layer, CLP_GIVES_INDEX) ? layer->problem.type : layer->info.output_type;
}

/* Bytes in a kernel's acc_t. */
static inline int64_t clp_acc_bytes(const clp_draft *draft)
{
    return draft->lanes * draft->fold.fields * draft->fold.work_bytes;
}

/* Records the work-group's local memory, or declines if the device lacks it. */
clpool_status clp_use_local(clp_draft *draft, int64_t accumulators, clpool_error *error);

/* The size that cuts `total` into the fewest equal parts of at most `most`. */
static inline int64_t clp_even_part(int64_t total, int64_t most)
{
    return clp_ceil_div(total, clp_ceil_div(total, clp_max(most, 1)));
}

/* fold.c */
clp_fold clp_fold_of(const clp_draft *draft);
bool clp_needs_doubles(const clp_layer *layer);
/* Whether it is an lp_pool that cannot add up plain magnitudes, squares or, in windows, cubes. */
bool clp_scales_powers(const clp_layer *layer, const clp_geometry *geometry);
/* The kernel's EXACT: an integer type that holds a sum of codes less their zero points. */
const char *clp_exact_type(const clp_draft *draft);
/* A window's float sum whose longest chain of additions is this long may need a careful state. */
void clp_fold_for_chain(clp_draft *draft, int64_t chain);

/* arguments.c */
/* A number as the bits of a REAL. */
int64_t clp_real_bits(const clp_layer *layer, double value);
/* That of LOGIT_UNIT, a power of two. */
int clp_logit_exponent(const clp_draft *draft);
void clp_set_fold_arguments(clp_draft *draft);

/* compose.c */
/* The widest vector that the variant's dialect has for this fold. */
int64_t clp_most_lanes(const clp_draft *draft);
/* Sets draft->lanes from the knob or `fallback`. */
clpool_status clp_pick_lanes(clp_draft *draft, int64_t fallback, clpool_error *error);
/* NAME_ELEM and NAME_DECODE. */
void clp_define_stored(clp_draft *draft, const char *name, clpool_type type);
/* Adds the constants, the job and the types, once the lanes, the fold and `several` are settled.
 * `steps` are each tensor's strides from lane to lane. */
void clp_compose_types(clp_draft *draft, const int64_t steps[CLP_STRIDE_KINDS]);
/* The same, and then the state and the loads and stores. */
void clp_compose_fold(clp_draft *draft, const int64_t steps[CLP_STRIDE_KINDS]);

/* compose_geometry.c. Each adds all that comes before a skeleton, the fold included. */
void clp_compose_windows(clp_draft *draft);
void clp_compose_going_back(clp_draft *draft);
/* A slot has `slot_lanes` outputs; a cascade has `levels` tiers. */
void clp_compose_reduction(clp_draft *draft, int64_t slot_lanes, int levels);

/* scatter.c. Unpooling's values come in blocks, each of which stays within its own results. */
int64_t clp_scatter_blocks(const clp_layer *layer);
/* Adds common/scatter.cl, after the fold. */
void clp_compose_scatter(clp_draft *draft);

/* split.c */
typedef struct clp_split_request {
    int64_t slots;
    int64_t tasks, wanted_tasks; /* without splitting, and enough to fill the device */
    int64_t length, granule;     /* steps in a reduction; pieces are whole granules */
    int64_t least_granules;      /* in a piece that is worth a second launch */
} clp_split_request;

/* The tiers that keep so many additions within the bound. */
int clp_cascade_levels(const clp_draft *draft, int64_t additions);
/* How many slots of `slot_lanes` cover the outputs. */
int64_t clp_slot_count(const clp_draft *draft, int64_t slot_lanes);
/* Returns the number of pieces. Call before clp_compose_reduction. */
int64_t clp_split(clp_draft *draft, const clp_split_request *request);

#endif
