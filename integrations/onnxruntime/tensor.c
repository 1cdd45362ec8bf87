#include "tensor.h"

#include <clpool/reference.h>

static const clpool_type element_types[] = {
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT] = CLPOOL_TYPE_F32,
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16] = CLPOOL_TYPE_F16,
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16] = CLPOOL_TYPE_BF16,
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE] = CLPOOL_TYPE_F64,
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8] = CLPOOL_TYPE_U8,
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8] = CLPOOL_TYPE_S8,
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16] = CLPOOL_TYPE_U16,
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16] = CLPOOL_TYPE_S16,
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32] = CLPOOL_TYPE_U32,
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32] = CLPOOL_TYPE_S32,
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64] = CLPOOL_TYPE_U64,
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64] = CLPOOL_TYPE_S64,
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL] = CLPOOL_TYPE_BOOL,
};

static OrtStatus *read_type(const clp_ort *ort, const OrtTensorTypeAndShapeInfo *info,
                            clpool_type *type)
{
    ONNXTensorElementDataType element;
    CLP_ORT_TRY(ort->api->GetTensorElementType(info, &element));
    if (element >= sizeof element_types / sizeof *element_types || !element_types[element])
        return clp_ort_fail(ort, "clpool has no type for ONNX's element type %d", (int)element);
    *type = element_types[element];
    return NULL;
}

static OrtStatus *read_tensor(const clp_ort *ort, const OrtTensorTypeAndShapeInfo *info,
                              clp_any_tensor *tensor)
{
    size_t rank;
    *tensor = (clp_any_tensor){0};
    CLP_ORT_TRY(read_type(ort, info, &tensor->type));
    CLP_ORT_TRY(ort->api->GetDimensionsCount(info, &rank));
    if (rank > CLP_MOST_AXES)
        return clp_ort_fail(ort, "rank %zu is over the limit of %d", rank, CLP_MOST_AXES);
    tensor->rank = (int)rank;
    return ort->api->GetDimensions(info, tensor->shape, rank);
}

OrtStatus *clp_tensor_of_edge(const clp_ort *ort, const OrtValueInfo *edge, clp_any_tensor *tensor)
{
    const OrtTypeInfo *type = NULL;
    const OrtTensorTypeAndShapeInfo *info = NULL;
    CLP_ORT_TRY(ort->api->GetValueInfoTypeInfo(edge, &type));
    if (type)
        CLP_ORT_TRY(ort->api->CastTypeInfoToTensorInfo(type, &info));
    if (!info)
        return clp_ort_fail(ort, "the model does not give the tensor's type");
    return read_tensor(ort, info, tensor);
}

OrtStatus *clp_tensor_of_value(const clp_ort *ort, const OrtValue *value, clp_any_tensor *tensor)
{
    OrtTensorTypeAndShapeInfo *info;
    CLP_ORT_TRY(ort->api->GetTensorTypeAndShape(value, &info));
    OrtStatus *status = read_tensor(ort, info, tensor);
    ort->api->ReleaseTensorTypeAndShapeInfo(info);
    return status;
}

OrtStatus *clp_constant_of_edge(const clp_ort *ort, const OrtValueInfo *edge,
                                const OrtValue **constant)
{
    bool is_constant;
    *constant = NULL;
    CLP_ORT_TRY(ort->api->ValueInfo_IsConstantInitializer(edge, &is_constant));
    return is_constant ? ort->api->ValueInfo_GetInitializerValue(edge, constant) : NULL;
}

int64_t clp_element_count(const clp_any_tensor *tensor)
{
    uint64_t count = 1;
    for (int i = 0; i < tensor->rank; i++)
        count *= (uint64_t)tensor->shape[i];
    return (int64_t)count;
}

typedef struct elements {
    clpool_type type;
    size_t count;
    const void *data;
} elements;

static OrtStatus *read_elements(const clp_ort *ort, const OrtValue *value, elements *found)
{
    clp_any_tensor tensor;
    CLP_ORT_TRY(clp_tensor_of_value(ort, value, &tensor));
    *found = (elements){.type = tensor.type, .count = (size_t)clp_element_count(&tensor)};
    return ort->api->GetTensorData(value, &found->data);
}

OrtStatus *clp_read_list(const clp_ort *ort, const OrtValue *value, clpool_list *list)
{
    elements found;
    if (!value)
        return NULL;
    CLP_ORT_TRY(read_elements(ort, value, &found));
    if (found.type != CLPOOL_TYPE_S64)
        return clp_ort_fail(ort, "axes or sizes are %s, not s64", clpool_type_name(found.type));
    *list = (clpool_list){found.data, found.count};
    return NULL;
}

OrtStatus *clp_read_integer(const clp_ort *ort, const OrtValue *value, const char *name,
                            int64_t *integer)
{
    elements found;
    if (!value)
        return NULL;
    CLP_ORT_TRY(read_elements(ort, value, &found));
    if (found.count != 1 || (found.type != CLPOOL_TYPE_S64 && found.type != CLPOOL_TYPE_S32))
        return clp_ort_fail(ort, "'%s' must be one s32 or s64, not %zu of %s", name, found.count,
                            clpool_type_name(found.type));
    *integer =
        found.type == CLPOOL_TYPE_S64 ? *(const int64_t *)found.data : *(const int32_t *)found.data;
    return NULL;
}

OrtStatus *clp_read_scale(const clp_ort *ort, const OrtValue *value, float *scale)
{
    elements found;
    if (!value)
        return NULL;
    CLP_ORT_TRY(read_elements(ort, value, &found));
    if (found.type != CLPOOL_TYPE_F32 || found.count != 1)
        return clp_ort_fail(ort, "a scale must be one f32, not %zu of %s", found.count,
                            clpool_type_name(found.type));
    *scale = *(const float *)found.data;
    /* clpool would read 0 as "not quantized". */
    return *scale == 0 ? clp_ort_fail(ort, "a scale is 0") : NULL;
}

OrtStatus *clp_read_zero_point(const clp_ort *ort, const OrtValue *value, int32_t *zero_point)
{
    elements found;
    if (!value)
        return NULL;
    CLP_ORT_TRY(read_elements(ort, value, &found));
    if (found.count == 1 && found.type == CLPOOL_TYPE_U8)
        *zero_point = *(const uint8_t *)found.data;
    else if (found.count == 1 && found.type == CLPOOL_TYPE_S8)
        *zero_point = *(const int8_t *)found.data;
    else if (found.count == 1 && found.type == CLPOOL_TYPE_S16)
        *zero_point = *(const int16_t *)found.data;
    else if (found.count == 1 && found.type == CLPOOL_TYPE_U16)
        *zero_point = *(const uint16_t *)found.data;
    else
        return clp_ort_fail(ort, "a zero point must be one u8, s8, u16 or s16, not %zu of %s",
                            found.count, clpool_type_name(found.type));
    return NULL;
}

bool clp_edge_is_scalar(const clp_ort *ort, const OrtValueInfo *edge, double *value)
{
    const OrtValue *constant = NULL;
    clp_any_tensor tensor = {0};
    const void *data = NULL;
    if (!edge || !clp_ort_succeeded(ort, clp_constant_of_edge(ort, edge, &constant)) || !constant ||
        !clp_ort_succeeded(ort, clp_tensor_of_value(ort, constant, &tensor)) ||
        !clp_ort_succeeded(ort, ort->api->GetTensorData(constant, &data)))
        return false;
    const clpool_problem widen = {.struct_size = sizeof widen,
                                  .op = CLPOOL_OP_SUM,
                                  .type = tensor.type,
                                  .out_type = CLPOOL_TYPE_F64};
    return (tensor.rank == 0 || (tensor.rank == 1 && tensor.shape[0] == 1)) &&
           clpool_reference(&widen, data, value, NULL, NULL) == CLPOOL_OK;
}
