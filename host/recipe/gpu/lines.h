/* The variants that select and scan on a GPU. */
#ifndef CLP_GPU_LINES_H
#define CLP_GPU_LINES_H

#include "recipe/gpu/family.h"
#include "recipe/steps/lines.h"

extern const clp_variant clp_gpu_select, clp_gpu_radix, clp_gpu_cumsum;

void clp_rank_gpu_lines(const clp_layer *layer, const clp_geometry *geometry, clp_ranking *order);

#endif
