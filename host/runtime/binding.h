/* Checking what an enqueue brings, and turning it into kernel arguments. */
#ifndef CLP_BINDING_H
#define CLP_BINDING_H

#include "runtime/footprint.h"

#include <clpool/plan.h>

/* Where a plan's queues and buffers must belong. */
typedef struct clp_home {
    cl_context context;
    cl_device_id device;
} clp_home;

typedef struct clp_binding {
    cl_mem buffers[CLP_ROLE_COUNT];   /* NULL where unused */
    uint64_t offsets[CLP_ROLE_COUNT]; /* of each origin */
    /* The low bits of every address that an origin may have on the device, among those that
     * kernels read through vectors. */
    uint64_t address_bits;
    uint64_t input_buffer_bits; /* the same of the input buffer's first byte */
} clp_binding;

static inline cl_image_format clp_image_format(const clp_tensor *tensor)
{
    return (cl_image_format){CL_RGBA, tensor->type == CLPOOL_TYPE_F16 ? CL_HALF_FLOAT : CL_FLOAT};
}

/* Sets the two fields of that role. */
void clp_args_set(clpool_enqueue_args *args, clp_role role, cl_mem buffer, uint64_t offset);

/* `own_scratch` stands in if the arguments bring none. It may be NULL. */
clpool_status clp_bind(clp_home home, const clp_layer *layer, const clpool_enqueue_args *args,
                       cl_mem own_scratch, clp_binding *binding, clpool_error *error);

#endif
