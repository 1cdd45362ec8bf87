#include "reference/sample.h"

#include <math.h>

/* The SplitMix64 generator. */
uint64_t clp_random(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

static double sample_real(clpool_op op, uint64_t bits, double folded)
{
    const double unit = (double)(bits >> 11) * 0x1p-52 - 1;
    if (op == CLPOOL_OP_PROD)
        return (bits & 1 ? -1 : 1) * (1 + unit / (1 + folded / 8));
    return op == CLPOOL_OP_LOG_SUM ? unit + 1.25 : 8 * unit;
}

static int64_t sample_integer(const clpool_problem *problem, uint64_t bits, double folded)
{
    /* About half of the reductions hold a value that decides them. */
    if (problem->type == CLPOOL_TYPE_BOOL)
        return (bits % (uint64_t)(1.5 * folded + 1) == 0) == (problem->op == CLPOOL_OP_ANY);
    return (int64_t)(problem->op == CLPOOL_OP_PROD ? bits | 1 : bits);
}

void clp_sample_input(const clp_layer *layer, uint64_t seed, void *input)
{
    const clpool_problem *problem = &layer->problem;
    const int64_t count = (int64_t)layer->info.input_bytes / clp_type(problem->type)->size;
    const double folded =
        fmax(1, (double)layer->info.input_elements / fmax(1, (double)layer->info.output_elements));
    for (int64_t at = 0; at < count; at++) {
        const uint64_t bits = clp_random(&seed);
        if (clp_type_in(problem->type, CLP_FLOATS))
            clp_store_real(problem->type, input, at, sample_real(problem->op, bits, folded));
        else
            clp_store_integer(problem->type, input, at, sample_integer(problem, bits, folded));
    }
}
