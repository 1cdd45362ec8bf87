/* The parts of PyTorch's translation. Each finds the function's operator in the draft. */
#ifndef CLP_COMPAT_PYTORCH_H
#define CLP_COMPAT_PYTORCH_H

#include "compat/translate.h"

clpool_status clp_take_torch_pool(const clpool_pytorch_call *call, bool adaptive, int spatial,
                                  clpool_problem *draft, clpool_error *error);
clpool_status clp_take_torch_reduction(const clpool_pytorch_call *call, clpool_problem *draft,
                                       clpool_error *error);
clpool_status clp_take_torch_top_k(const clpool_pytorch_call *call, clpool_problem *draft,
                                   clpool_error *error);
clpool_status clp_take_torch_normalization(const clpool_pytorch_call *call, clpool_problem *draft,
                                           clpool_error *error);

#endif
