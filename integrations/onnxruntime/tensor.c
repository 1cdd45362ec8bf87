#include "tensor.h"

static const struct {
    const char *name;
    clpool_type type;
} element_types[] = {
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT] = {.type = CLPOOL_TYPE_F32},
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16] = {.type = CLPOOL_TYPE_F16},
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16] = {.type = CLPOOL_TYPE_BF16},
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8] = {.type = CLPOOL_TYPE_U8},
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8] = {.type = CLPOOL_TYPE_S8},
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16] = {.type = CLPOOL_TYPE_S16},
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32] = {.type = CLPOOL_TYPE_S32},
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64] = {.type = CLPOOL_TYPE_S64},
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL] = {.type = CLPOOL_TYPE_BOOL},
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE] = {.name = "float64"},
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16] = {.name = "uint16"},
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32] = {.name = "uint32"},
    [ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64] = {.name = "uint64"},
};

static OrtStatus *read_type(const clp_ort *ort, const OrtTensorTypeAndShapeInfo *info,
                            clpool_type *type)
{
    ONNXTensorElementDataType element;
    CLP_ORT_TRY(ort->api->GetTensorElementType(info, &element));
    const bool listed = element < sizeof element_types / sizeof *element_types;
    if (listed && element_types[element].name)
        return clp_ort_fail(ort, "clpool has no type %s", element_types[element].name);
    if (!listed || !element_types[element].type)
        return clp_ort_fail(ort, "clpool has no type for ONNX's element type %d", (int)element);
    *type = element_types[element].type;
    return NULL;
}

static OrtStatus *read_tensor(const clp_ort *ort, const OrtTensorTypeAndShapeInfo *info,
                              clpool_tensor *tensor)
{
    size_t rank;
    *tensor = (clpool_tensor){.struct_size = sizeof *tensor};
    CLP_ORT_TRY(read_type(ort, info, &tensor->type));
    CLP_ORT_TRY(ort->api->GetDimensionsCount(info, &rank));
    if (rank > CLPOOL_MAX_RANK)
        return clp_ort_fail(ort, "rank %zu is over clpool's limit of %d", rank, CLPOOL_MAX_RANK);
    tensor->rank = (int32_t)rank;
    return ort->api->GetDimensions(info, tensor->shape, rank);
}

OrtStatus *clp_tensor_of_edge(const clp_ort *ort, const OrtValueInfo *edge, clpool_tensor *tensor)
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

OrtStatus *clp_tensor_of_value(const clp_ort *ort, const OrtValue *value, clpool_tensor *tensor)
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

typedef struct elements {
    clpool_type type;
    size_t count;
    const void *data;
} elements;

static OrtStatus *read_elements(const clp_ort *ort, const OrtValue *value, elements *found)
{
    clpool_tensor tensor;
    CLP_ORT_TRY(clp_tensor_of_value(ort, value, &tensor));
    *found = (elements){.type = tensor.type, .count = 1};
    for (int i = 0; i < tensor.rank; i++)
        found->count *= (size_t)tensor.shape[i];
    return ort->api->GetTensorData(value, &found->data);
}

OrtStatus *clp_read_axes(const clp_ort *ort, const OrtValue *value, clpool_list *axes)
{
    elements found;
    if (!value)
        return NULL;
    CLP_ORT_TRY(read_elements(ort, value, &found));
    if (found.type != CLPOOL_TYPE_S64)
        return clp_ort_fail(ort, "the axes are %s, not s64", clpool_type_name(found.type));
    *axes = (clpool_list){found.data, found.count};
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
    else
        return clp_ort_fail(ort, "a zero point must be one u8, s8 or s16, not %zu of %s",
                            found.count, clpool_type_name(found.type));
    return NULL;
}
