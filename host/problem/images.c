#include "problem/images.h"

#include "base/error.h"

#include <inttypes.h>

int clp_adjacent_axis(const clp_tensor *tensor)
{
    for (int axis = tensor->rank - 1; axis >= 0; axis--)
        if (tensor->size[axis] > 1 && tensor->stride[axis] == 1)
            return axis;
    return -1;
}

clpool_status clp_layer_use_image(clp_layer *layer, clp_role role, clpool_error *error)
{
    clp_tensor *tensor = &layer->tensors[role];
    if (clp_layer_is(layer,
                     CLP_NORMALIZES | CLP_GOES_BACK | CLP_RANKS | CLP_INTERPOLATES | CLP_SCANS))
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED,
                        "%s takes no images: only forward pools and reductions do",
                        layer->op->name);
    if (tensor->type != CLPOOL_TYPE_F32 && tensor->type != CLPOOL_TYPE_F16)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                        "the %s is %s, and an image holds f32 or f16", tensor->name,
                        clp_type(tensor->type)->name);
    const int adjacent = clp_adjacent_axis(tensor);
    for (int axis = 0; axis < tensor->rank && tensor->span; axis++)
        if (axis != adjacent && tensor->size[axis] > 1 && tensor->stride[axis] % CLP_PIXEL_ELEMENTS)
            return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                            "the %s's axis %d has a stride of %" PRId64 ": in an image, the "
                            "innermost is 1 and the others are multiples of 4",
                            tensor->name, axis, tensor->stride[axis]);
    tensor->is_image = true;
    return CLPOOL_OK;
}
