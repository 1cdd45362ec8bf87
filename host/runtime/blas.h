/* Runs a recipe's product through CLBlast. */
#ifndef CLP_BLAS_H
#define CLP_BLAS_H

#include "recipe/recipe.h"

#include <clpool/plan.h>

typedef struct clp_blas clp_blas;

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
