/* A launch's buffers and arguments, and the kernel entry points around a skeleton.
 * Needs FIELDS, SEVERAL, WRITES_VALUES, FOR_CPU and ALIGNED_ENTRY.
 *
 * OPERANDS(F) is F(name, NAME) for each operand that is read beside the input, and HAS_NAME says
 * whether it is among them. Each has NAME_ELEM, NAME_DECODE and NAME_ROLE. WRITTEN_OPERANDS(F)
 * lists those that are written beside the output. */

typedef VECTOR(ELEM) elem_t;
typedef VECTOR(OUT_ELEM) out_t;
typedef VECTOR(VALUE) value_t;
typedef VECTOR(RESULT) result_t;
typedef VECTOR(TERM) term_t;
typedef VECTOR(WORK) work_t;
typedef VECTOR(REAL) real_t;
typedef VECTOR(POSITION) position_t;

typedef VECTOR(uchar) mask_t;

/* An element's offsets in the input and in each operand, as one vector, so that they move together.
 * IN_INPUT and each IN_NAME take one out. */
typedef PLACE_TYPE place_t WITHOUT_PADDING;

/* A state may fold up to SEVERAL terms at once, where that is cheaper than one by one. */
#define FOR_EACH_TERM(i, count)                                                                    \
    UNROLLED                                                                                       \
    for (ARRAY_INDEX i = 0; i < SEVERAL; i++)                                                      \
        if ((int)i >= (int)(count)) {                                                              \
        } else

/* With FOLDS_LANES such a fold takes in all its lanes too, none of them absent, and leaves them
 * alike. These then give the sum or the greatest of a vector's lanes, and otherwise the vector. */
#if FOLDS_LANES
#define DEFINE_LANE_FOLD(name, folded)                                                             \
    INLINE work_t name(work_t vector)                                                              \
    {                                                                                              \
        WORK lanes[LANES];                                                                         \
        STORE(private, WORK, lanes, vector);                                                       \
        WORK total = lanes[0];                                                                     \
        SHORT_LOOP (i, LANES - 1, LANES - 1)                                                       \
            total = folded;                                                                        \
        return (work_t)total;                                                                      \
    }

DEFINE_LANE_FOLD(lanes_added, total + lanes[i + 1])
DEFINE_LANE_FOLD(greatest_lane, MAX(total, lanes[i + 1]))
#else
#define lanes_added(vector) (vector)
#define greatest_lane(vector) (vector)
#endif

/* In such a fold, a value for term i, or another where that is absent: see presence.cl. */
#define IF_PRESENT(i, value, otherwise)                                                            \
    (HAS_ABSENT ? (present[i] != (WORK)0 ? (value) : (otherwise)) : (value))

typedef struct {
    work_t field[FIELDS];
} acc_t;

/* An accumulator from its first fields. Any others are 0. */
INLINE acc_t acc_with(work_t a, work_t b, work_t c, work_t d)
{
    acc_t acc;
    UNROLLED
    for (int i = 0; i < FIELDS; i++)
        acc.field[i] = i == 0 ? a : i == 1 ? b : i == 2 ? c : i == 3 ? d : SPLAT(WORK, 0);
    return acc;
}

#define ACC_WITH_2(a, b) acc_with(a, b, SPLAT(WORK, 0), SPLAT(WORK, 0))
#define ACC_WITH_1(a) ACC_WITH_2(a, SPLAT(WORK, 0))

/* How many elements a result covers, and what an average divides by. */
typedef struct {
    VECTOR(COUNT) elements, divisor;
    bool is_uniform; /* the same in every lane */
    bool is_single;  /* a compiler may divide even by a known 1 */
} tally_t;

INLINE tally_t tally_of(COUNT elements, COUNT divisor)
{
    const tally_t tally = {SPLAT(COUNT, elements), SPLAT(COUNT, divisor), true};
    return tally;
}

INLINE tally_t single_tally(void)
{
    tally_t tally = tally_of(1, 1);
    tally.is_single = true;
    return tally;
}

#define SINGLE single_tally()

/* The scalar x over each lane's divisor, in type T. */
#define PER_DIVISOR(T, x, tally)                                                                   \
    ((tally).is_uniform ? SPLAT(T, (x) / (T)FIRST_LANE((tally).divisor))                           \
                        : (x) / CONVERT(T, (tally).divisor))

#define WRITTEN_FIELD(name, NAME) global NAME##_ELEM *name;
#define OPERAND_FIELD(name, NAME) const WRITTEN_FIELD(name, NAME)

typedef struct {
    const global ELEM *input;
    global OUT_ELEM *output;
    global INDEX *indices;
    global WORK *scratch;
    OPERANDS(OPERAND_FIELD)
    WRITTEN_OPERANDS(WRITTEN_FIELD)
    local acc_t *shared;
    local WORK *shared_lanes; /* the same memory */
    int *has_doubts;          /* see range/results.cl */
    bool aligned;             /* every whole vector of the input lies on a multiple of its size */
    clp_arguments arguments;
} job_t;

/* For a view's list of axes, which then adds to `offset` that of the element with a `number`. */
#define INNER_VIEW_AXIS(view, n)                                                                   \
    offset += MOD(number, view##_SIZE_##n) * view##_STRIDE_##n;                                    \
    number = DIV(number, view##_SIZE_##n);
#define LAST_VIEW_AXIS(view, n) offset += number * view##_STRIDE_##n;

/* The host may fold a long grid into rows, and the last row may have groups to spare. */
INLINE IDX group_index(void)
{
    return (IDX)get_group_id(1) * (IDX)get_num_groups(0) + (IDX)get_group_id(0);
}

INLINE IDX item_index(void)
{
    return group_index() * (IDX)get_local_size(0) + (IDX)get_local_id(0);
}

#ifndef FINISH_STORES
#define FINISH_STORES
#endif

#define OPERAND_PARAMETER(name, NAME) , const global uchar *name
#define WRITTEN_PARAMETER(name, NAME) , global uchar *name
#define WRITTEN_ORIGIN(name, NAME) (global NAME##_ELEM *)(name + arguments.offsets[NAME##_ROLE]),
#define OPERAND_ORIGIN(name, NAME)                                                                 \
    (const global NAME##_ELEM *)(name + arguments.offsets[NAME##_ROLE]),

/* A kernel's head, given the types of its input and output. */
#define ENTRY_HEAD(name, group, INPUT, OUTPUT)                                                     \
    kernel KERNEL_HINTS GROUP_SIZE_IS(group) void name(                                            \
        INPUT input, OUTPUT output, global uchar *indices, global uchar *scratch,                  \
        const clp_arguments arguments OPERANDS(OPERAND_PARAMETER)                                  \
            WRITTEN_OPERANDS(WRITTEN_PARAMETER))

/* Its first statements, which make `job`. */
#define START_JOB(input, output, shared_count, is_aligned)                                         \
    local work_t shared[FIELDS * (shared_count)] __attribute__((aligned(FOR_CPU ? 128 : 16)));     \
    int has_doubts = false;                                                                        \
    const job_t job = {(const global ELEM *)(input + arguments.offsets[0]),                        \
                       (global OUT_ELEM *)(output + arguments.offsets[1]),                         \
                       (global INDEX *)(WRITES_VALUES ? indices + arguments.offsets[2]             \
                                                      : output + arguments.offsets[1]),            \
                       (global WORK *)(scratch + arguments.offsets[CLP_OFFSETS - 1]),              \
                       OPERANDS(OPERAND_ORIGIN) WRITTEN_OPERANDS(WRITTEN_ORIGIN)(local acc_t *)    \
                           shared,                                                                 \
                       (local WORK *)shared,                                                       \
                       &has_doubts,                                                                \
                       is_aligned,                                                                 \
                       arguments}

#define ENTRY(name, skeleton, group, shared_count, is_aligned)                                     \
    ENTRY_HEAD(name, group, const global uchar *, global uchar *)                                  \
    {                                                                                              \
        START_JOB(input, output, shared_count, is_aligned);                                        \
        skeleton(&job);                                                                            \
        FINISH_STORES;                                                                             \
    }

/* Makes the kernel `name` from the function `name_skeleton`. */
#if ALIGNED_ENTRY
#define KERNEL(name, group, shared_count)                                                          \
    ENTRY(name, name##_skeleton, group, shared_count, false)                                       \
    ENTRY(name##_aligned, name##_skeleton, group, shared_count, true)
#else
#define KERNEL(name, group, shared_count) ENTRY(name, name##_skeleton, group, shared_count, false)
#endif
