/* A softmax of bytes. It is worked in whole numbers, which every device follows to the bit, and
 * together their roundings move a result by under a quarter of a code. */
#include "base/arithmetic.h"
#include "reference/folds.h"

#include <math.h>

#define LOG2_E 1.4426950408889634

/* The number digits / 2^(16 + halvings). */
typedef struct power {
    int64_t digits, halvings;
} power;

/* e to the power of minus so many codes. Past 256 halvings, no scale makes a code of it. */
static power power_at(const clp_layer *layer, int64_t distance)
{
    const double halvings_in_a_code = fabs(layer->beta) * layer->in_quant.scale * LOG2_E;
    const int64_t step = llround(fmin(halvings_in_a_code, 256) * 0x1p23);
    const int64_t exponent = clp_min(distance, UINT32_MAX / clp_max(step, 1)) * step;
    /* A cubic that is within 1.2e-4 of 2^-f, where f has 15 bits. */
    const int64_t f = exponent % (1 << 23) >> 8;
    const int64_t fall = f * (45326 - (f * (15153 - (f * 2599 >> 15)) >> 15)) >> 15;
    return (power){65536 - fall, exponent >> 23};
}

/* In units of 2^-37, so that 2^26 terms neither overflow nor lose 2^-11 of their sum. */
static uint64_t term_of(power each)
{
    return (uint64_t)each.digits << 21 >> clp_min(each.halvings, 63);
}

/* The power over the sum and the output's scale, each of which is cut to 16 bits or so. */
static int64_t steps_of(const clp_layer *layer, power each, uint64_t sum)
{
    int exponent, dropped = 0;
    const int64_t inverse = (int64_t)(0x1p29 / frexpf(layer->out_quant.scale, &exponent));
    while (sum >> dropped > UINT16_MAX)
        dropped++;
    const int64_t product = each.digits * (inverse / clp_max((int64_t)(sum >> dropped), 1));
    const int64_t shift = clp_limit(each.halvings + exponent + dropped + 8, 1, 62);
    return (product + (INT64_C(1) << (shift - 1))) >> shift;
}

void clp_softmax_codes(const clp_layer *layer, const void *input, const clp_box *row, clp_sink sink)
{
    const clpool_type type = layer->problem.type;
    const clp_tensor dense =
        clp_tensor_make(CLP_OUTPUT, type, layer->problem.rank, layer->problem.shape, NULL);
    const int64_t sign = layer->beta < 0 ? -1 : 1;
    int64_t peak = INT32_MIN;
    uint64_t sum = 0;
    CLP_FOR_EACH_PRESENT (row, offset, ordinal)
        peak = clp_max(peak, sign * clp_load_integer(type, input, offset));
    CLP_FOR_EACH_PRESENT (row, offset, ordinal)
        sum += term_of(power_at(layer, peak - sign * clp_load_integer(type, input, offset)));
    CLP_FOR_EACH_ELEMENT (row, offset, ordinal) {
        const int64_t distance = peak - sign * clp_load_integer(type, input, offset);
        const int64_t steps = clp_walk_is_absent(&walk, offset, ordinal)
                                  ? 0
                                  : steps_of(layer, power_at(layer, distance), sum);
        const clp_expected code = {
            .integer = clp_min(layer->out_quant.zero_point + steps, clp_type(type)->highest)};
        sink.take(sink.state, clp_walk_offset_in(&walk, &dense, ordinal), &code, 0);
    }
}
