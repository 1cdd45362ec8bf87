/* A launch's buffers and arguments, and the kernel entry points around a skeleton. */

typedef VECTOR(ELEM) elem_t;
typedef VECTOR(VALUE) value_t;
typedef VECTOR(TERM) term_t;
typedef VECTOR(WORK) work_t;
typedef VECTOR(POSITION) position_t;

typedef struct {
    work_t field[FIELDS];
} acc_t;

/* How many elements a result covers, and what an average divides by. */
typedef struct {
    VECTOR(COUNT) elements, divisor;
} tally_t;

INLINE tally_t tally_of(COUNT elements, COUNT divisor)
{
    const tally_t tally = {SPLAT(COUNT, elements), SPLAT(COUNT, divisor)};
    return tally;
}

#define SINGLE tally_of(1, 1)

typedef struct {
    const global ELEM *input;
    global ELEM *output;
    global INDEX *indices;
    global WORK *scratch;
    local acc_t *shared;
    local WORK *shared_lanes; /* the same memory */
    bool aligned; /* every whole vector of the input and output lies on a multiple of its size */
    clp_arguments arguments;
} job_t;

/* The host may fold a long grid into rows, and the last row may have groups to spare. */
INLINE IDX group_index(void)
{
    return (IDX)get_group_id(1) * (IDX)get_num_groups(0) + (IDX)get_group_id(0);
}

INLINE IDX item_index(void)
{
    return group_index() * (IDX)get_local_size(0) + (IDX)get_local_id(0);
}

#ifdef HIDES_GROUP_SIZE
#define GROUP_SIZE_IS(group)
#else
#define GROUP_SIZE_IS(group) __attribute__((reqd_work_group_size(group, 1, 1)))
#endif

#define ENTRY(name, skeleton, group, shared_count, is_aligned)                                     \
    kernel GROUP_SIZE_IS(group) void name(const global uchar *input, global uchar *output,         \
                                          global uchar *indices, global uchar *scratch,            \
                                          const clp_arguments arguments)                           \
    {                                                                                              \
        local work_t shared[FIELDS * (shared_count)];                                              \
        const job_t job = {(const global ELEM *)(input + arguments.input_offset),                  \
                           (global ELEM *)(output + arguments.output_offset),                      \
                           (global INDEX *)(WRITES_VALUES ? indices + arguments.indices_offset     \
                                                          : output + arguments.output_offset),     \
                           (global WORK *)(scratch + arguments.scratch_offset),                    \
                           (local acc_t *)shared,                                                  \
                           (local WORK *)shared,                                                   \
                           is_aligned,                                                             \
                           arguments};                                                             \
        skeleton(&job);                                                                            \
    }

/* Makes the kernel `name` from the function `name_skeleton`. */
#if ALIGNED_ENTRY
#define KERNEL(name, group, shared_count)                                                          \
    ENTRY(name, name##_skeleton, group, shared_count, false)                                       \
    ENTRY(name##_aligned, name##_skeleton, group, shared_count, true)
#else
#define KERNEL(name, group, shared_count) ENTRY(name, name##_skeleton, group, shared_count, false)
#endif
