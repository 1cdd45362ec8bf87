/* Runs a recipe's product through CLBlast. */
#ifndef CLP_BLAS_H
#define CLP_BLAS_H

#include "recipe/recipe.h"

#include <clpool/plan.h>

typedef struct clp_blas clp_blas;

/* One batched GEMM saves a launch for each matrix, but uses a single row of each tile and takes far
 * longer to compile than GEMV. On a CPU that pays only for very many matrices. */
static inline bool clp_blas_prefers_gemm(const clp_product_shape *product, bool is_cpu)
{
    return product->inner > 1 && product->outer > (is_cpu ? 4096 : 8);
}

/* Makes the constant vector and warms CLBlast on `queue`, which it waits for. */
clpool_status clp_blas_create(cl_context context, cl_command_queue queue,
                              const clp_product_shape *product, clp_blas **blas,
                              clpool_error *error);

/* The buffers are already checked. Honours the wait list and the event, on any kind of queue. */
clpool_status clp_blas_enqueue(clp_blas *blas, const clpool_enqueue_args *args,
                               clpool_error *error);

/* NULL is ignored. */
void clp_blas_destroy(clp_blas *blas);

#endif
