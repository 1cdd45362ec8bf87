#include "problem/tensor.h"

#include "base/arithmetic.h"

static void measure_span(clp_tensor *tensor)
{
    tensor->span = 1;
    for (int axis = 0; axis < tensor->rank; axis++) {
        const int64_t stride = clp_max(tensor->stride[axis], -INT64_MAX);
        const int64_t reach = clp_product(tensor->size[axis] - 1, stride < 0 ? -stride : stride);
        if (reach > INT64_MAX - tensor->span) {
            tensor->span = INT64_MAX;
            return;
        }
        tensor->span += reach;
        tensor->lowest -= stride < 0 ? reach : 0;
    }
}

clp_tensor clp_tensor_make(clp_role role, clpool_type type, int rank, const int64_t *size,
                           const int64_t *stride)
{
    clp_tensor tensor = {
        .name = clp_role_name(role),
        .type = type,
        .is_written = clp_operands[role].is_written,
        .rank = rank,
        .elements = 1,
    };
    for (int axis = rank - 1; axis >= 0; axis--) {
        tensor.size[axis] = size[axis];
        tensor.stride[axis] = stride ? stride[axis] : tensor.elements;
        tensor.elements = clp_product(tensor.elements, size[axis]);
    }
    if (tensor.elements)
        measure_span(&tensor);
    return tensor;
}

int64_t clp_tensor_offset(const clp_tensor *tensor, int64_t position)
{
    int64_t offset = 0;
    for (int axis = tensor->rank - 1; axis >= 0 && position; axis--) {
        offset += position % tensor->size[axis] * tensor->stride[axis];
        position /= tensor->size[axis];
    }
    return offset;
}

bool clp_tensor_is_dense(const clp_tensor *tensor)
{
    int64_t dense = 1;
    for (int axis = tensor->rank - 1; axis >= 0 && tensor->elements; axis--) {
        if (tensor->size[axis] > 1 && tensor->stride[axis] != dense)
            return false;
        dense = clp_product(dense, tensor->size[axis]);
    }
    return true;
}
