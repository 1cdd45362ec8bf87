/* A normalization's weight, bias, residual and shift, of the shapes and types that a model gives.
 */
#ifndef CLP_ORT_OPERANDS_H
#define CLP_ORT_OPERANDS_H

#include "group.h"
#include "tensor.h"

/* Turns the input into a view that repeats it, as far as broadcasting with the operand would. */
OrtStatus *clp_widen_input(const clp_ort *ort, const clp_any_tensor *operand,
                           clpool_problem *problem);

/* Enters the operand's type in the problem, and unless `is_open` its shape, which must fit. */
OrtStatus *clp_fit_operand(const clp_ort *ort, clp_role role, const clp_any_tensor *operand,
                           bool is_open, clpool_problem *problem);

#endif
