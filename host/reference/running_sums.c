/* cumsum: one element after another. */
#include "base/arithmetic.h"
#include "reference/folds.h"
#include "reference/reals.h"

typedef struct running {
    clp_total total;
    double flushable; /* the magnitudes of the subnormal terms */
    uint64_t wrapped;
} running;

static void add_element(const clp_reals *from, int64_t offset, running *sum)
{
    const clp_layer *layer = from->layer;
    if (!clp_type_in(layer->info.output_type, CLP_FLOATS)) {
        const int64_t x = clp_load_integer(layer->problem.type, from->input, offset);
        sum->wrapped += layer->problem.type == CLPOOL_TYPE_BOOL ? x != 0 : (uint64_t)x;
        return;
    }
    const clp_pair x = clp_pair_at(from, offset);
    clp_total_add_pair(&sum->total, x);
    if (clp_is_subnormal(layer, x.high))
        sum->flushable += fabs(x.high);
}

static int64_t integer_of(clpool_type type, uint64_t wrapped)
{
    if (clp_type_in(type, CLP_CODES))
        return clp_limit((int64_t)wrapped, clp_type(type)->lowest, clp_type(type)->highest);
    if (type == CLPOOL_TYPE_S32)
        return (int32_t)wrapped;
    return type == CLPOOL_TYPE_U32 ? (uint32_t)wrapped : (int64_t)wrapped;
}

static clp_expected result_of(const clp_layer *layer, const running *sum)
{
    if (!clp_type_in(layer->info.output_type, CLP_FLOATS))
        return (clp_expected){.integer = integer_of(layer->info.output_type, sum->wrapped)};
    clp_expected result = clp_expect_sum(layer, &sum->total, 1);
    result.excuse = sum->flushable;
    return result;
}

void clp_add_running(const clp_layer *layer, const void *input, const clp_box *row, clp_sink sink)
{
    const clp_reals from = {layer, input, row};
    const clp_walk walk = clp_walk_start(row);
    running sum = {0};
    for (int64_t turn = 0; turn < row->elements; turn++) {
        const int64_t ordinal = layer->problem.reverse ? row->elements - 1 - turn : turn;
        const running before = sum;
        add_element(&from, walk.offset + ordinal * walk.stride, &sum);
        const clp_expected result = result_of(layer, layer->problem.exclusive ? &before : &sum);
        sink.take(sink.state, clp_result_position(row, ordinal), &result, -1);
    }
}
