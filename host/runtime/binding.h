/* Checking what an enqueue brings, and turning it into kernel arguments. */
#ifndef CLP_BINDING_H
#define CLP_BINDING_H

#include "runtime/compile.h"
#include "runtime/operands.h"

#include <clpool/plan.h>

typedef struct clp_binding {
    cl_mem buffers[CLP_ROLE_COUNT]; /* NULL where unused */
    uint64_t offsets[CLP_ROLE_COUNT];
    /* The low bits of every address that the input and the output may have on the device. */
    uint64_t address_bits;
} clp_binding;

/* `own_scratch` stands in if the arguments bring none. It may be NULL. */
clpool_status clp_bind(clp_target target, const clp_operand operands[CLP_ROLE_COUNT],
                       const clpool_enqueue_args *args, cl_mem own_scratch, clp_binding *binding,
                       clpool_error *error);

#endif
