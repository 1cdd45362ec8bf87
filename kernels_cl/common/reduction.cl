/* Reductions over merged axes. The host defines KEPT_RANK and REDUCED_RANK, the innermost sizes
 * INNER and RUN (constants unless they hold the batch), and SLOT_ROW.
 *
 * Outputs are made a vector, or slot, at a time: each SLOT_ROW neighbouring outputs are covered by
 * whole slots, the last of them moved back to overlap the one before. With SPLITS, each reduction
 * is cut into pieces whose slots meet in scratch. */

#define OUTPUTS ((IDX)job->arguments.outer)
#define LENGTH (REDUCED_RANK == 1 ? RUN : (IDX)job->arguments.count)
#define PIECES (SPLITS ? (IDX)job->arguments.splits : 1)
#define SLOTS_IN_ROW CEIL_DIV(SLOT_ROW, LANES)
#define SLOTS (OUTPUTS / SLOT_ROW * SLOTS_IN_ROW)

#define DEFINE_OFFSET(kind, rank, innermost)                                                       \
    INLINE IDX kind##_offset(const job_t *job, IDX flat)                                           \
    {                                                                                              \
        IDX offset = 0;                                                                            \
        UNROLLED                                                                                   \
        for (int axis = 0; axis < rank - 1; axis++) {                                              \
            const IDX size = axis == 0 ? innermost : (IDX)job->arguments.kind##_size[axis];        \
            offset += flat % size * (IDX)job->arguments.kind##_stride[axis];                       \
            flat /= size;                                                                          \
        }                                                                                          \
        return offset + flat * (IDX)job->arguments.kind##_stride[rank - 1];                        \
    }

DEFINE_OFFSET(kept, KEPT_RANK, INNER)
DEFINE_OFFSET(reduced, REDUCED_RANK, RUN)

typedef struct {
    IDX begin, end;
} range_t;

/* A piece's part of `length` steps. */
INLINE range_t piece_range(const job_t *job, IDX piece, IDX length)
{
    const IDX step = SPLITS ? (IDX)job->arguments.split_length : length;
    const range_t range = {piece * step, MIN(piece * step + step, length)};
    return range;
}

/* Lane 0 stands for `output`; the lanes in [from, to) are this slot's to write. */
typedef struct {
    IDX output;
    int from, to;
} slot_t;

INLINE IDX slot_column(const job_t *job, IDX slot_in_row)
{
    if (SLOT_ROW % LANES == 0)
        return slot_in_row * LANES;
    return MAX(MIN(slot_in_row * LANES, SLOT_ROW - LANES), 0);
}

INLINE slot_t slot_at(const job_t *job, IDX index)
{
    const IDX in_row = index % SLOTS_IN_ROW, column = slot_column(job, in_row);
    const slot_t slot = {index / SLOTS_IN_ROW * SLOT_ROW + column, (int)(in_row * LANES - column),
                         (int)MIN(SLOT_ROW, LANES)};
    return slot;
}

#if WRITES_INDICES
/* A pool that is planned as a reduction still reports positions in its own terms. */
INLINE position_t reported_index(const job_t *job, position_t position, IDX first_output)
{
    const position_t output = LANE_NUMBERS(POSITION) + (POSITION)first_output;
    const POSITION inner = INDEX_INNER;
    if (INDEXES_TENSOR)
        return (output / inner * (POSITION)LENGTH + position) * inner + output % inner;
    return INDEX_PLANE ? output / inner % (POSITION)MAX(INDEX_PLANE, 1) : position;
}
#endif

INLINE void emit(const job_t *job, acc_t acc, slot_t slot)
{
#if WRITES_VALUES
    const elem_t values = finish(job, acc, tally_of(LENGTH, (COUNT)job->arguments.counted));
    if (OUT_PITCH == 0) {
        write_values(job->output + slot.output, values, slot.from, slot.to, false);
    } else {
        /* The lanes may belong to several pixels. */
        for (int lane = slot.from; lane < slot.to;) {
            const IDX pixel = (slot.output + lane) / OUT_CHANNELS;
            const int end = (int)MIN((pixel + 1) * OUT_CHANNELS - slot.output, slot.to);
            write_values(job->output + slot.output + pixel * (OUT_PITCH - OUT_CHANNELS), values,
                         lane, end, false);
            lane = end;
        }
    }
#endif
#if WRITES_INDICES
    const position_t index = reported_index(job, acc_position(acc), slot.output);
    write_indices(job->indices + slot.output, CONVERT(INDEX, index), slot.from, slot.to, false);
#endif
}

INLINE void deliver(const job_t *job, acc_t acc, IDX slot, IDX piece)
{
    if (SPLITS)
        scratch_store(job, (size_t)piece * SLOTS + slot, acc);
    else
        emit(job, acc, slot_at(job, slot));
}
