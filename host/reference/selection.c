/* top_k and quantile, by sorting the whole row. */
#include "reference/folds.h"
#include "reference/reals.h"

#include <stdlib.h>

/* An element, whose value is in the field that suits its type. The other is 0. */
typedef struct entry {
    double real;
    int64_t whole;
    int64_t ordinal, offset;
} entry;

static int compare_values(const entry *a, const entry *b)
{
    if (isnan(a->real) || isnan(b->real))
        return (isnan(a->real) != 0) - (isnan(b->real) != 0);
    return (a->real > b->real) - (a->real < b->real) + (a->whole > b->whole) -
           (a->whole < b->whole);
}

static int or_by_position(int order, const entry *a, const entry *b)
{
    return order ? order : (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

static int rising(const void *a, const void *b)
{
    return or_by_position(compare_values(a, b), a, b);
}

static int falling(const void *a, const void *b)
{
    return or_by_position(compare_values(b, a), a, b);
}

static entry entry_at(clpool_type type, const void *input, int64_t offset, int64_t ordinal)
{
    entry element = {.ordinal = ordinal, .offset = offset};
    if (clp_type_in(type, CLP_FLOATS))
        element.real = clp_load_real(type, input, offset);
    else
        element.whole = clp_load_integer(type, input, offset);
    if (type == CLPOOL_TYPE_U64)
        element.whole ^= INT64_MIN;
    return element;
}

static void give_first_k(const clp_reals *from, const entry *sorted, clp_sink sink)
{
    const clp_layer *layer = from->layer;
    for (int64_t rank = 0; rank < layer->problem.k; rank++) {
        const int64_t offset = sorted[rank].offset;
        const clp_expected result =
            clp_type_in(layer->info.output_type, CLP_FLOATS)
                ? clp_expect_copy(layer, clp_real_at(from, offset))
                : (clp_expected){.integer =
                                     clp_load_integer(layer->problem.type, from->input, offset)};
        sink.take(sink.state, clp_result_position(from->box, rank), &result, sorted[rank].ordinal);
    }
}

/* A mean with weights, so that an infinite neighbour gives itself and finite ones cannot overflow.
 */
static clp_expected quantile_of(const clp_reals *from, const entry *sorted)
{
    const clp_layer *layer = from->layer;
    const int64_t last = from->box->present - 1;
    if (last < 0 || isnan(sorted[last].real))
        return clp_expect(layer, NAN, 0);
    const double place = layer->q * (double)last, part = place - floor(place);
    const double below = clp_real_at(from, sorted[(int64_t)floor(place)].offset),
                 above = clp_real_at(from, sorted[(int64_t)ceil(place)].offset);
    const double larger = fmax(fabs(below), fabs(above));
    clp_expected result =
        clp_expect(layer, below == above ? below : below * (1 - part) + above * part,
                   clp_precision_of(layer)->bound * larger);
    if (clp_is_subnormal(layer, below) || clp_is_subnormal(layer, above))
        result.excuse = clp_precision_of(layer)->smallest;
    return result;
}

bool clp_select(const clp_layer *layer, const clpool_tensors *tensors, const clp_box *row,
                int64_t task, clp_sink sink)
{
    entry *sorted = calloc((size_t)row->present + 1, sizeof *sorted);
    if (!sorted)
        return false;
    size_t count = 0;
    CLP_FOR_EACH_PRESENT (row, offset, ordinal)
        sorted[count++] = entry_at(layer->problem.type, tensors->input, offset, ordinal);
    const bool ranks = clp_layer_is(layer, CLP_RANKS);
    qsort(sorted, count, sizeof *sorted, ranks && !layer->problem.smallest ? falling : rising);

    const clp_reals from = {layer, tensors->input, row};
    if (ranks) {
        give_first_k(&from, sorted, sink);
    } else {
        const clp_expected result = quantile_of(&from, sorted);
        sink.take(sink.state, task, &result, -1);
    }
    free(sorted);
    return true;
}
