/* The tensors that a problem may have, and their fields in the public structs. A new operand takes
 * a role and a row here, its fields in include/, and a place in its operators' rows. */
#ifndef CLP_OPERANDS_H
#define CLP_OPERANDS_H

#include "problem/types.h"

typedef enum clp_role {
    CLP_INPUT,
    CLP_OUTPUT,
    CLP_INDICES,
    CLP_MASK,
    CLP_WEIGHT,
    CLP_BIAS,
    CLP_RESIDUAL,
    CLP_SHIFT,
    CLP_SUM,
    CLP_SCRATCH, /* a plan's, not a problem's */
    CLP_ROLE_COUNT,
} clp_role;

#define CLP_FIRST_OPERAND CLP_INDICES
#define CLP_IN_PROBLEM(field) offsetof(clpool_problem, field)

/* Each row has a role, the name that its public fields and keys start with, and the rest of its
 * clp_operand. A float operand has the keys NAME, NAME_shape and NAME_type.
 * These are lists, not arrays, because only the runtime may see OpenCL's structs. */
/* clang-format off */
#define CLP_EACH_FLOAT_OPERAND(ROW)                                                                \
    ROW(CLP_WEIGHT,   weight,   .like = CLP_LIKE_ROW)                                              \
    ROW(CLP_BIAS,     bias,     .like = CLP_LIKE_ROW)                                              \
    ROW(CLP_RESIDUAL, residual, .like = CLP_LIKE_INPUT)                                            \
    ROW(CLP_SHIFT,    shift,    .like = CLP_LIKE_WEIGHT)
#define CLP_EACH_TENSOR(ROW)                                                                       \
    ROW(CLP_INPUT,    input,    .is_written = false)                                               \
    ROW(CLP_OUTPUT,   output,   .is_written = true)                                                \
    ROW(CLP_INDICES,  indices,  .like = CLP_LIKE_POOLED, .is_written = true)                       \
    ROW(CLP_MASK,     mask,     .like = CLP_LIKE_STATED, .type = CLPOOL_TYPE_BOOL)                 \
    ROW(CLP_SUM,      sum,      .like = CLP_LIKE_INPUT, .is_written = true)                        \
    CLP_EACH_FLOAT_OPERAND(ROW)
/* clang-format on */

/* An operand's shape, unless the problem states one of the input's rank, which broadcasts to it. */
typedef enum clp_likeness {
    CLP_LIKE_STATED, /* the problem has to state it */
    CLP_LIKE_ROW,    /* the sizes of the reduced axes */
    CLP_LIKE_WEIGHT, /* the weight's, if that is stated, and else a row's */
    CLP_LIKE_INPUT,
    CLP_LIKE_POOLED, /* a position for each window, in the problem's index type */
} clp_likeness;

typedef struct clp_operand {
    const char *name;
    clp_likeness like;
    clpool_type type; /* 0: the input's, unless the problem states another */
    bool is_written;
    size_t pointer, bytes; /* offsets in clpool_tensors, and in clpool_problem_info */
} clp_operand;

extern const clp_operand clp_operands[CLP_ROLE_COUNT];

/* clpool_tensors as a list by role, and back. */
void *clp_origin(const clpool_tensors *tensors, clp_role role);
clpool_tensors clp_tensors_at(void *const origins[CLP_SCRATCH]);

static inline const char *clp_role_name(clp_role role)
{
    return clp_operands[role].name;
}

#endif
