/* Seeded inputs for benchmarks, the tuner and tests. */
#ifndef CLP_SAMPLE_H
#define CLP_SAMPLE_H

#include "problem/layer.h"

uint64_t clp_random(uint64_t *state);

/* Fills all of the input's bytes, gaps included, with finite values that keep the operator's
 * result meaningful: a product neither vanishes nor overflows, a logarithm has a positive sum. */
void clp_sample_input(const clp_layer *layer, uint64_t seed, void *input);

#endif
