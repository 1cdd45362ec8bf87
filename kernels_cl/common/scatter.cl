/* Unpooling, from the values' side. Values and results are numbered as if their tensors were dense.
 * Each block of BLOCK_VALUES values goes to a block of results, which is INTERLEAVED planes of
 * PLACES each. Needs those, KEEPS_TYPE, and the lists VALUE_AXES and RESULT_AXES. */

#define BLOCK_RESULTS (PLACES * INTERLEAVED)

INLINE IDX offset_of_value(const job_t *job, IDX number)
{
    IDX offset = 0;
    VALUE_AXES(INNER_VIEW_AXIS, LAST_VIEW_AXIS);
    return offset;
}

INLINE IDX offset_of_result(const job_t *job, IDX number)
{
    IDX offset = 0;
    RESULT_AXES(INNER_VIEW_AXIS, LAST_VIEW_AXIS);
    return offset;
}

/* The result that a value's index names, or -1. `origin` is the one that index 0 would name. */
INLINE IDX target_of(const job_t *job, IDX value, IDX origin)
{
    const INDEX index = FIRST_LANE(load_indices(job, value, 1));
    return (ulong)(long)index < (ulong)PLACES ? origin + (IDX)index * INTERLEAVED : -1;
}

INLINE void place_value(const job_t *job, IDX value, IDX target)
{
    const elem_t stored = load_input(job, offset_of_value(job, value), 1);
#if KEEPS_TYPE
    store_output(job, offset_of_result(job, target), stored, 0, 1);
#else
    store_output(job, offset_of_result(job, target), ENCODE(value_of(job, stored)), 0, 1);
#endif
}
