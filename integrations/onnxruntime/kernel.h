/* What the runtime calls to run one claimed group. Runs of one session may overlap. */
#ifndef CLP_ORT_KERNEL_H
#define CLP_ORT_KERNEL_H

#include "provider.h"

/* Plans at once if the graph fixes the whole problem; otherwise each new problem's first run does.
 * The provider outlives the kernel. */
OrtStatus *clp_kernel_create(const clp_provider *provider, const OrtGraph *graph,
                             const OrtNode *fused, OrtNodeComputeInfo **interface);

/* NULL is ignored. */
void clp_kernel_destroy(OrtNodeComputeInfo *interface);

#endif
