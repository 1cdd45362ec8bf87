/* Plan once, enqueue many times.
 * Any number of threads may enqueue or run one plan at once. Enqueues that use the plan's own
 * scratch run one after another on the device; those that bring their own may overlap, and the
 * caller keeps two of them from sharing it. No other call may be using a plan being destroyed. */
#ifndef CLPOOL_PLAN_H
#define CLPOOL_PLAN_H

#include <clpool/context.h>
#include <clpool/problem.h>

typedef struct clpool_plan clpool_plan;

/* Set struct_size; zero means the default. */
typedef struct clpool_plan_options {
    size_t struct_size;
    /* "gpu" or "cpu" plans as for that kind of device. A variant's name forces it, with knobs if
     * given: "gpu_tile:tile_h=8,lanes=4". Default: tuning, then the heuristic. */
    const char *variant;
    /* Allocate no scratch: every enqueue brings it. */
    bool caller_scratch;
    bool reserved[7]; /* zero */
    /* Compile the sizes in: the kernel may be faster, but each new size needs a new program. */
    bool fixed_sizes;
    bool reserved2[7]; /* zero */
    /* That tensor is a CL_RGBA image2d of floats or halves, for a forward pool or a reduction. Its
     * strides and offset count through the pixels, row by row, as through a buffer. */
    bool input_is_image, output_is_image;
    bool reserved3[6]; /* zero */
    /* A problem with a larger tensor is cut into slabs, and then runs only on host memory. Default
     * and most: the device's max_allocation_bytes. */
    uint64_t max_slab_bytes;
} clpool_plan_options;

typedef enum clpool_choice_source {
    CLPOOL_CHOICE_HEURISTIC = 0,
    CLPOOL_CHOICE_FORCED = 1,
    CLPOOL_CHOICE_USER_TUNING = 2,
    CLPOOL_CHOICE_SHIPPED_TUNING = 3,
} clpool_choice_source;

typedef enum clpool_program_source {
    CLPOOL_PROGRAM_NONE = 0, /* the plan has no program of its own */
    CLPOOL_PROGRAM_BUILT = 1,
    CLPOOL_PROGRAM_DISK_CACHE = 2,
    CLPOOL_PROGRAM_MEMORY_CACHE = 3,
} clpool_program_source;

/* The caller sets struct_size. Strings live as long as the plan. */
typedef struct clpool_plan_info {
    size_t struct_size;
    uint64_t scratch_bytes;
    const char *variant;  /* with its knobs, as clpool_plan_options.variant takes it */
    const char *reason;   /* why this variant, for people */
    const char *launches; /* one line a launch, for people */
    clpool_choice_source choice_source;
    clpool_program_source program_source;
    const char *build_options; /* those that clpool_plan_source is compiled with */
    uint64_t slabs;            /* 1 unless the problem is cut; the rest then describes the first */
} clpool_plan_info;

/* Set struct_size. Offsets are in bytes and need only be multiples of the element's size; scratch
 * may start anywhere. An offset names the element whose indices are all 0, so a negative stride
 * reaches before it. A buffer may be NULL where its size is 0. */
typedef struct clpool_enqueue_args {
    size_t struct_size;
    cl_command_queue queue; /* in order or out of order */
    cl_mem input;
    uint64_t input_offset;
    cl_mem output;
    uint64_t output_offset;
    cl_mem indices; /* written by max_pool and top_k; read by max_pool_grad and max_unpool */
    uint64_t indices_offset;
    cl_mem scratch; /* default: the plan's own */
    uint64_t scratch_offset;
    const cl_event *wait_list;
    size_t wait_count;
    /* If not NULL, receives the last launch's event, which the caller releases. It completes when
     * the whole plan has, but its profiling times cover that launch alone: a plan lasts from
     * first_event's CL_PROFILING_COMMAND_START to this one's CL_PROFILING_COMMAND_END. */
    cl_event *event;
    /* If not NULL, receives the first launch's event, which the caller also releases, even where
     * the two are the same. */
    cl_event *first_event;
    /* The named operands, where the problem has them. */
    cl_mem mask;
    uint64_t mask_offset;
    cl_mem weight;
    uint64_t weight_offset;
    cl_mem bias;
    uint64_t bias_offset;
    cl_mem residual;
    uint64_t residual_offset;
    cl_mem shift;
    uint64_t shift_offset;
    cl_mem sum; /* written */
    uint64_t sum_offset;
} clpool_enqueue_args;

/* Validates, picks a kernel and compiles it. The problem is copied; options may be NULL. */
CLPOOL_API clpool_status clpool_plan_create(clpool_context *context, const clpool_problem *problem,
                                            const clpool_plan_options *options, clpool_plan **plan,
                                            clpool_error *error);

/* Work already enqueued still completes. NULL is ignored. */
CLPOOL_API void clpool_plan_destroy(clpool_plan *plan);

/* Either of info and tensors may be NULL. */
CLPOOL_API clpool_status clpool_plan_describe(const clpool_plan *plan, clpool_plan_info *info,
                                              clpool_problem_info *tensors, clpool_error *error);

/* The plan's OpenCL C program, with a #line mark that names each fragment. Like snprintf, it writes
 * at most `size` bytes and returns the length of the whole: 0 if the plan has no program. */
CLPOOL_API size_t clpool_plan_source(const clpool_plan *plan, char *text, size_t size);

/* Never compiles, allocates device memory or waits. Buffers that are too small, overlapping,
 * misaligned or from another context are refused before anything is launched. Operands that are
 * only read may overlap, and a normalization or cumsum may write exactly over its input. */
CLPOOL_API clpool_status clpool_plan_enqueue(clpool_plan *plan, const clpool_enqueue_args *args,
                                             clpool_error *error);

/* Runs on host memory and waits, without copies where the device can use that memory as it is. A
 * view that has to be copied is packed, which may compile on the first run. The gaps that out_pitch
 * or out_strides leave are never written. */
CLPOOL_API clpool_status clpool_plan_run(clpool_plan *plan, const void *input, void *output,
                                         void *indices, clpool_error *error);

/* The same, for any problem: those with a mask, a weight or a bias need this form. */
CLPOOL_API clpool_status clpool_plan_run_tensors(clpool_plan *plan, const clpool_tensors *tensors,
                                                 clpool_error *error);

/* Told the fraction of a run that is done, on the caller's thread. False stops the run. */
typedef bool (*clpool_progress_fn)(void *user, double fraction);

/* The same, and calls `progress` before each slab of a problem that is cut. A run that it stops
 * gives CLPOOL_CANCELLED, and leaves only part of the output written. */
CLPOOL_API clpool_status clpool_plan_run_with_progress(clpool_plan *plan,
                                                       const clpool_tensors *tensors,
                                                       clpool_progress_fn progress, void *user,
                                                       clpool_error *error);

/* Plans and runs in one call. A NULL context stands for a temporary one on the best device. */
CLPOOL_API clpool_status clpool_run(clpool_context *context, const clpool_problem *problem,
                                    const void *input, void *output, void *indices,
                                    clpool_error *error);

/* The kernel variants in this build, from index 0; NULL past the last. */
CLPOOL_API const char *clpool_variant_name(size_t index);

#endif
