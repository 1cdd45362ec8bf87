#include "translations.h"

#define IMAGE TENSOR(F32, 2, 3, 9, 8)
#define CODES QUANTIZED(U8, 0.5F, 3, 2, 3, 9, 8)
#define ON_IMAGE " type=f32 shape=2x3x9x8"
#define ON_CODES " type=u8 shape=2x3x9x8 quant=0.5,3"
#define CENTERED " round=even_centered"

/* clang-format off */
#define POOL(name) .op_type = (name), .kernel_shape = LIST(3, 2)
#define WINDOW " layout=nchw kernel=3x2 stride=1"
TRANSLATIONS(nodes, clpool_onnx_node) = {
    {{POOL("AveragePool")}, IMAGE, "avg_pool" ON_IMAGE WINDOW},
    {{POOL("AveragePool"), .pads = LIST(2, 1, 0, 1), .strides = LIST(2, 3), .dilations = LIST(1, 2), .ceil_mode = 1,
      .count_include_pad = 1, .auto_pad = "NOTSET"}, IMAGE,
     "avg_pool layout=nchw kernel=3x2 stride=2x3 dilation=1x2 pad=2x1,0x1 ceil=1 count_pad=1" ON_IMAGE},
    {{POOL("MaxPool"), .auto_pad = "SAME_UPPER", .ceil_mode = 1}, IMAGE, "max_pool pad=same" ON_IMAGE WINDOW},
    {{POOL("MaxPool"), .auto_pad = "SAME_LOWER", .pads = LIST(0, 0, 0, 0)}, IMAGE, "max_pool pad=same_lower" ON_IMAGE WINDOW},
    {{POOL("MaxPool"), .auto_pad = "VALID", .ceil_mode = 1}, IMAGE, "max_pool ceil=1" ON_IMAGE WINDOW},
    {{POOL("MaxPool"), .indices = true, .storage_order = 1}, IMAGE, "max_pool indices=1 index_base=tensor" ON_IMAGE WINDOW},
    {{POOL("MaxPool"), .channels_last = true}, TENSOR(S8, 2, 9, 8, 3), "max_pool type=s8 shape=2x9x8x3 kernel=3x2 stride=1"},
    {{POOL("LpPool"), .p = 3}, IMAGE, "lp_pool p=3" ON_IMAGE WINDOW},
    {{.op_type = "MaxPool", .kernel_shape = LIST(2), .pads = LIST(1, 0)}, TENSOR(BF16, 1, 2, 5),
     "max_pool type=bf16 shape=1x2x5 layout=nchw kernel=2 stride=1 pad=1,0"},
    {{.op_type = "GlobalAveragePool"}, IMAGE, "avg_pool layout=nchw kernel=global" ON_IMAGE},
    {{.op_type = "GlobalMaxPool"}, TENSOR(F16, 1, 2, 3, 4, 5), "max_pool type=f16 shape=1x2x3x4x5 layout=nchw kernel=global"},
    {{.op_type = "GlobalLpPool"}, IMAGE, "lp_pool layout=nchw kernel=global p=2" ON_IMAGE},
    {{POOL("QLinearAveragePool"), .y_scale = 0.25F}, CODES, "avg_pool out_quant=0.25,0 round=even" ON_CODES WINDOW},
    {{.op_type = "QLinearGlobalAveragePool", .channels_last = true}, CODES, "avg_pool kernel=global" ON_CODES CENTERED},
    {{POOL("AveragePool"), .y_scale = 2, .y_zero_point = 9}, CODES, "avg_pool out_quant=2,9" ON_CODES CENTERED WINDOW},
    {{.op_type = "ReduceMean", .axes = LIST(1)}, CODES, "mean axes=1 keep_dims=1" ON_CODES CENTERED},
    {{POOL("QLinearAveragePool")}, QUANTIZED(U8, 1, 1, 1, 4, 3, 2), "avg_pool type=u8 shape=1x4x3x2 quant=1,1" CENTERED WINDOW},
    {{.op_type = "ReduceSum"}, CODES, "sum keep_dims=1 round=even" ON_CODES},
    {{POOL("MaxPool")}, QUANTIZED(U16, 2, 9, 1, 1, 3, 3), "max_pool type=u16 shape=1x1x3x3 quant=2,9 round=even" WINDOW},
    {{POOL("AveragePool")}, TENSOR(F64, 1, 1, 3, 3), "avg_pool type=f64 shape=1x1x3x3" WINDOW},
    {{.op_type = "ReduceMean"}, TENSOR(U64, 4), "mean type=u64 shape=4 keep_dims=1 round=zero"},
    {{.op_type = "ArgMax"}, TENSOR(U16, 4), "argmax type=u16 shape=4 keep_dims=1"},

    {{.op_type = "Softmax"}, IMAGE, "softmax axes=3" ON_IMAGE},
    {{.op_type = "Softmax", .has_axis = true, .opset = 13}, IMAGE, "softmax axes=0" ON_IMAGE},
    {{.op_type = "Softmax", .opset = 12}, IMAGE, "softmax axes=1,2,3" ON_IMAGE},
    {{.op_type = "LogSoftmax", .axis = -2, .opset = 11}, IMAGE, "log_softmax axes=2,3" ON_IMAGE},
    {{.op_type = "LayerNormalization", .axis = 2, .bias = true, .epsilon = 0.5}, IMAGE,
     "layer_norm axes=2,3 eps=0.5 weight=1 bias=1" ON_IMAGE},
    {{.op_type = "LayerNormalization"}, IMAGE, "layer_norm axes=3 eps=9.999999747378752e-06 weight=1" ON_IMAGE},
    {{.op_type = "RMSNormalization", .has_epsilon = true}, IMAGE, "rms_norm axes=3 eps=0 weight=1" ON_IMAGE},
    {{.op_type = "SkipLayerNormalization", .bias = true, .shift = true, .keep_sum = true}, TENSOR(F16, 2, 3, 8),
     "layer_norm type=f16 shape=2x3x8 axes=2 eps=9.999999960041972e-13 weight=1 bias=1 residual=1 shift=1 keep_sum=1"},
    {{.op_type = "SkipSimplifiedLayerNormalization", .epsilon = 0.5}, TENSOR(F32, 3, 8),
     "rms_norm type=f32 shape=3x8 axes=1 eps=0.5 weight=1 residual=1"},
    {{.op_type = "InstanceNormalization", .epsilon = 1}, TENSOR(F32, 2, 3, 8),
     "layer_norm type=f32 shape=2x3x8 axes=2 eps=1 weight=1 weight_shape=1x3x1 bias=1 bias_shape=1x3x1"},
    {{.op_type = "GroupNormalization", .epsilon = 1, .num_groups = 2}, TENSOR(F32, 5, 6, 7, 2),
     "layer_norm type=f32 shape=5x2x3x14 axes=2,3 eps=1 weight=1 weight_shape=1x2x3x1 bias=1 bias_shape=1x2x3x1"},
    {{.op_type = "GroupNormalization", .epsilon = 1, .num_groups = 2, .opset = 18}, TENSOR(F32, 5, 6),
     "layer_norm type=f32 shape=5x2x3x1 axes=2,3 eps=1 weight=1 weight_shape=1x2x1x1 bias=1 bias_shape=1x2x1x1"},
    {{.op_type = "LpNormalization", .axis = 1, .p = 2}, IMAGE, "l2_normalize axes=1 eps=1e-19" ON_IMAGE},
    {{POOL("MaxUnpool"), .strides = LIST(3, 2), .pads = LIST(1, 0, 0, 0)}, IMAGE,
     "max_unpool type=f32 shape=2x3x26x16 layout=nchw kernel=3x2 pad=1x0,0x0 index_base=tensor"},
    {{POOL("MaxUnpool"), .strides = LIST(3, 2), .output_shape = LIST(2, 3, 29, 15)}, IMAGE,
     "max_unpool type=f32 shape=2x3x29x15 layout=nchw kernel=3x2 pad=0x0,0x1 index_base=tensor"},

    {{.op_type = "ReduceMean"}, IMAGE, "mean axes=all keep_dims=1" ON_IMAGE},
    {{.op_type = "ReduceMean", .axes = LIST(-1), .has_keepdims = true}, TENSOR(S32, 4, 5), "mean type=s32 shape=4x5 axes=1 round=zero"},
    {{.op_type = "ReduceSum", .noop_with_empty_axes = 1}, IMAGE, "sum axes=none keep_dims=1" ON_IMAGE},
    {{.op_type = "ReduceSumSquare", .axes = LIST(3, 0), .noop_with_empty_axes = 1}, IMAGE, "sum_square axes=0,3 keep_dims=1" ON_IMAGE},
    {{.op_type = "ReduceMax"}, TENSOR(BOOL, 4), "any type=bool shape=4 keep_dims=1"},
    {{.op_type = "ReduceMin"}, TENSOR(BOOL, 4), "all type=bool shape=4 keep_dims=1"},
    {{.op_type = "ReduceMax"}, TENSOR(U8, 0), "max type=u8 shape=0 keep_dims=1"},
    {{.op_type = "ReduceMin"}, SCALAR(S64), "min type=s64 shape=scalar keep_dims=1"},
    {{.op_type = "ReduceProd", .keepdims = 1}, IMAGE, "prod keep_dims=1" ON_IMAGE},
    {{.op_type = "ReduceL1"}, IMAGE, "l1 keep_dims=1" ON_IMAGE},
    {{.op_type = "ReduceL2"}, IMAGE, "l2 keep_dims=1" ON_IMAGE},
    {{.op_type = "ReduceLogSum"}, IMAGE, "log_sum keep_dims=1" ON_IMAGE},
    {{.op_type = "ReduceLogSumExp"}, IMAGE, "log_sum_exp keep_dims=1" ON_IMAGE},
    {{.op_type = "ArgMax"}, IMAGE, "argmax axes=0 keep_dims=1" ON_IMAGE},
    {{.op_type = "ArgMin", .axis = -2, .has_keepdims = true, .select_last_index = 1}, IMAGE, "argmin axes=2 tie=last" ON_IMAGE},

    {{.op_type = "TopK", .k = 3, .indices = true}, IMAGE, "top_k axes=3 k=3 indices=1" ON_IMAGE},
    {{.op_type = "TopK", .has_axis = true, .has_largest = true}, IMAGE, "top_k axes=0 k=0 smallest=1" ON_IMAGE},
    {{.op_type = "TopK", .k = 1, .largest = 1, .y_scale = 0.5F, .y_zero_point = 3}, CODES, "top_k axes=3 k=1" ON_CODES},
    {{.op_type = "CumSum"}, TENSOR(S32, 4, 5), "cumsum type=s32 shape=4x5 axes=0"},
    {{.op_type = "CumSum", .axis = -2, .exclusive = 1, .reverse = 1}, IMAGE, "cumsum axes=2 exclusive=1 reverse=1" ON_IMAGE},

    {{.op_type = "TopK", .k = 9}, IMAGE, "!'k' is 9"},
    {{.op_type = "TopK", .k = -1}, IMAGE, "!'k' is -1"},
    {{.op_type = "TopK", .k = 1, .y_scale = 1}, CODES, "!scale"},
    {{.op_type = "CumSum", .reverse = 2}, IMAGE, "!'reverse' has 2"},
    {{.op_type = "CumSum", .k = 2}, IMAGE, "!has no 'k'"},
    {{.op_type = "CumSum"}, CODES, "!quantized"},
    {{.op_type = "Hardmax"}, IMAGE, "!Hardmax"},
    {{.op_type = "Softmax", .axis = 4}, IMAGE, "!'axis' has 4"},
    {{.op_type = "Softmax", .epsilon = 1}, IMAGE, "!has no 'epsilon'"},
    {{.op_type = "Softmax"}, CODES, "!u8"},
    {{.op_type = "RMSNormalization", .bias = true}, IMAGE, "!has no 'bias'"},
    {{.op_type = "GroupNormalization", .num_groups = 4}, TENSOR(F32, 5, 6), "!'num_groups' is 4"},
    {{.op_type = "InstanceNormalization", .axis = 1}, IMAGE, "!has no 'axis'"},
    {{.op_type = "LpNormalization", .p = 1}, IMAGE, "!'p' is 1"},
    {{POOL("MaxUnpool"), .output_shape = LIST(2, 3, 12, 9)}, IMAGE, "!'output_shape' has 12"},
    {{POOL("MaxUnpool"), .output_shape = LIST(2, 4, 11, 9)}, IMAGE, "!channels"},
    {{POOL("MaxUnpool"), .strides = LIST(INT64_C(1) << 40, 1)}, TENSOR(F32, 1, 1, INT64_C(1) << 40, 1), "!'shape'"},
    {{.op_type = "MaxPool"}, IMAGE, "!'kernel_shape' has 0 entries"},
    {{POOL("MaxPool"), .strides = LIST(2)}, IMAGE, "!'strides' has 1 entries"},
    {{POOL("MaxPool"), .strides = LIST(0, 1)}, IMAGE, "!'strides' has 0"},
    {{POOL("MaxPool"), .pads = LIST(1, 1)}, IMAGE, "!'pads' has 2 entries"},
    {{POOL("MaxPool"), .pads = LIST(1, 1, 1, 1), .auto_pad = "VALID"}, IMAGE, "!auto_pad VALID"},
    {{POOL("MaxPool"), .auto_pad = "SAME"}, IMAGE, "!'SAME'"},
    {{POOL("MaxPool"), .storage_order = 2}, IMAGE, "!storage_order"},
    {{POOL("MaxPool"), .count_include_pad = 1}, IMAGE, "!count_include_pad"},
    {{POOL("MaxPool"), .indices = true, .channels_last = true}, IMAGE, "!channels_last"},
    {{POOL("GlobalMaxPool")}, IMAGE, "!has no 'kernel_shape'"},
    {{POOL("LpPool"), .p = -1}, IMAGE, "!'p'"},
    {{POOL("AveragePool")}, TENSOR(U8, 2, 3, 9, 8), "!u8"},
    {{POOL("AveragePool"), .y_scale = 1}, IMAGE, "!scale"},
    {{POOL("QLinearAveragePool")}, TENSOR(U8, 2, 3, 9, 8), "!scale"},
    {{.op_type = "GlobalAveragePool"}, TENSOR(F32, 2, 3), "!rank 3 to 5"},
    {{.op_type = "ReduceSum"}, TENSOR(S8, 2), "!s8"},
    {{.op_type = "ReduceL2"}, TENSOR(S32, 2), "!s32"},
    {{.op_type = "ReduceSum", .axes = LIST(INT64_C(1) << 32)}, IMAGE, "!4294967296"},
    {{.op_type = "ArgMax", .axis = 4}, IMAGE, "!'axis' has 4"},
    {{.op_type = "ArgMax", .axes = LIST(1)}, IMAGE, "!has no 'axes'"},
};
/* clang-format on */

TEST_TRANSLATIONS(onnx_node, nodes, clpool_onnx_node, clpool_from_onnx)

START_TEST(storage_order_reverses_only_the_spatial_axes)
{
    clpool_problem problem = {.struct_size = sizeof problem};
    ASSERT_OK(clpool_problem_parse("max_pool type=f32 shape=2x2x2x3x4 layout=nchw kernel=global "
                                   "indices=1 index_base=tensor",
                                   &problem, &error));
    /* (d, h, w) = (0, 0, 1), (0, 1, 0), (1, 0, 0) and (1, 2, 1), in planes of 24. */
    int64_t indices[] = {1, 24 + 4, 48 + 12, 72 + 21};
    const int64_t column_major[] = {6, 24 + 2, 48 + 1, 72 + 11};
    ASSERT_OK(clpool_onnx_order_indices(&problem, 0, indices, &error));
    ck_assert_int_eq(indices[0], 1);
    ASSERT_OK(clpool_onnx_order_indices(&problem, 1, indices, &error));
    ck_assert_mem_eq(indices, column_major, sizeof indices);

    ASSERT_FAILS(clpool_onnx_order_indices(&problem, 1, NULL, &error), CLPOOL_INVALID_ARGUMENT,
                 "NULL");
    problem.index_type = CLPOOL_INDEX_S32;
    ASSERT_FAILS(clpool_onnx_order_indices(&problem, 1, indices, &error), CLPOOL_INVALID_PROBLEM,
                 "MaxPool");
}
END_TEST

void add_onnx_tests(TCase *tests)
{
    ADD_TRANSLATIONS(tests, onnx_node, nodes);
    tcase_add_test(tests, storage_order_reverses_only_the_spatial_axes);
}
