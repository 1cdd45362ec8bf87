/* TensorFlow, TensorFlow Lite, Samsung ONE, cker and NNAPI. */
#include "translations.h"

#include <math.h>

#define AVG .op = CLPOOL_OP_AVG_POOL
#define MAX .op = CLPOOL_OP_MAX_POOL
#define L2 .op = CLPOOL_OP_L2_POOL
#define FINITE " clamp=-3.4028234663852886e38,3.4028234663852886e38"
#define AXES(...) .axes = (const int32_t[]){__VA_ARGS__}, .axis_count = LENGTH(int32_t, __VA_ARGS__)
#define F32_IMAGE TENSOR(F32, 1, 9, 8, 6)
#define U8_IMAGE QUANTIZED(U8, 0.5F, 3, 1, 9, 8, 6)

/* clang-format off */
#define UNIT LIST(1, 1, 1, 1)
TRANSLATIONS(tensorflow, clpool_tensorflow_pool) = {
    {{AVG, .ksize = LIST(1, 3, 2, 1), .strides = LIST(1, 2, 1, 1), .padding = "SAME"}, TENSOR(U8, 2, 9, 8, 6),
     "avg_pool type=u8 shape=2x9x8x6 kernel=3x2 stride=2x1 pad=same round=zero"},
    {{MAX, .ksize = LIST(1, 3, 2, 1), .strides = UNIT, .padding = "VALID"}, TENSOR(U8, 0, 9, 8, 6), "max_pool type=u8 shape=0x9x8x6 kernel=3x2 stride=1"},
    {{MAX, .ksize = LIST(1, 1, 1, 3), .strides = LIST(1, 1, 1, 3), .padding = "VALID"}, TENSOR(U8, 2, 9, 8, 6), "max_pool type=u8 shape=2x9x8x6 depth=3"},
    {{AVG, .ksize = LIST(1, 1, 1, 3), .strides = LIST(1, 1, 1, 3), .padding = "VALID"}, U8_IMAGE, "!'depth'"},
    {{MAX, .ksize = LIST(1, 1, 1, 4), .strides = LIST(1, 1, 1, 4), .padding = "VALID"}, U8_IMAGE, "!divide"},
    {{MAX, .ksize = LIST(1, 1, 1, 3), .strides = UNIT, .padding = "VALID"}, U8_IMAGE, "!depth stride"},
    {{MAX, .ksize = LIST(1, 2, 1, 3), .strides = LIST(1, 1, 1, 3), .padding = "VALID"}, U8_IMAGE, "!spatial window"},
    {{MAX, .ksize = LIST(2, 1, 1, 1), .strides = UNIT, .padding = "VALID"}, U8_IMAGE, "!batch"},
    {{MAX, .ksize = UNIT, .strides = LIST(2, 1, 1, 1), .padding = "VALID"}, U8_IMAGE, "!batch"},
    {{MAX, .ksize = LIST(2, 2), .strides = UNIT, .padding = "VALID"}, U8_IMAGE, "!'ksize' has 2 entries"},
    {{MAX, .ksize = UNIT, .strides = LIST(1, 0, 1, 1), .padding = "VALID"}, U8_IMAGE, "!'strides' has 0"},
    {{MAX, .ksize = UNIT, .strides = UNIT, .padding = "EXPLICIT"}, U8_IMAGE, "!EXPLICIT"},
    {{MAX, .ksize = UNIT, .strides = UNIT}, U8_IMAGE, "!'padding'"},
    {{MAX, .ksize = UNIT, .strides = UNIT, .padding = "VALID"}, F32_IMAGE, "!f32"},
    {{MAX, .ksize = UNIT, .strides = UNIT, .padding = "VALID"}, TENSOR(U8, 9, 8, 6), "!rank 4"},
    {{L2, .ksize = UNIT, .strides = UNIT, .padding = "VALID"}, U8_IMAGE, "!operator 3"},
};

#define FILTER .stride_width = 1, .stride_height = 2, .filter_width = 3, .filter_height = 4
#define SAME FILTER, .padding = CLPOOL_TFLITE_SAME
#define VALID FILTER, .padding = CLPOOL_TFLITE_VALID
#define WINDOW " shape=1x9x8x6 kernel=4x3 stride=2x1"
TRANSLATIONS(tflite_pools, clpool_tflite_pool) = {
    {{AVG, SAME}, F32_IMAGE, "avg_pool type=f32 pad=same" WINDOW FINITE},
    {{L2, VALID, .activation = 2}, F32_IMAGE, "l2_pool type=f32 act=relu1" WINDOW FINITE},
    {{MAX, VALID, .activation = 3, .output_scale = 0.5F, .output_zero_point = 3}, U8_IMAGE,
     "max_pool type=u8 act=relu6 quant=0.5,3" WINDOW},
    {{MAX, VALID}, TENSOR(S8, 1, 9, 8, 6), "max_pool type=s8" WINDOW},
    {{AVG, VALID, .activation = 1}, QUANTIZED(S16, 0.25F, 0, 1, 9, 8, 6), "avg_pool type=s16 act=relu quant=0.25,0" WINDOW},
    {{MAX, VALID, .activation = 1}, TENSOR(S8, 1, 9, 8, 6), "!scale"},
    {{AVG, VALID, .output_scale = 0.25F, .output_zero_point = 3}, U8_IMAGE, "!0.25"},
    {{AVG, VALID, .output_scale = 0.5F}, U8_IMAGE, "!zero point"},
    {{AVG, VALID}, QUANTIZED(S16, 0.25F, 7, 1, 9, 8, 6), "!zero point of 0, not 7"},
    {{L2, VALID}, U8_IMAGE, "!u8"},
    {{MAX, VALID}, TENSOR(U16, 1, 9, 8, 6), "!u16"},
    {{AVG, VALID}, TENSOR(F16, 1, 9, 8, 6), "!f16"},
    {{AVG, VALID}, TENSOR(F32, 9, 8, 6), "!rank 4"},
    {{AVG, FILTER}, F32_IMAGE, "!'padding' has 0"},
    {{AVG, VALID, .activation = 4}, F32_IMAGE, "!'activation' has 4"},
    {{AVG, .padding = 1, .stride_height = 1, .filter_width = 1, .filter_height = 1}, F32_IMAGE, "!stride_width"},
    {{VALID, .op = CLPOOL_OP_LP_POOL}, F32_IMAGE, "!operator 4"},
};

TRANSLATIONS(one_pools, clpool_tflite_pool) = {
    {{AVG, SAME, .activation = 3}, F32_IMAGE, "avg_pool type=f32 pad=same act=relu6" WINDOW FINITE},
    {{AVG, VALID, .output_scale = 0.5000005F, .output_zero_point = 3}, U8_IMAGE, "avg_pool type=u8 quant=0.5000005,3" WINDOW},
    {{AVG, VALID}, QUANTIZED(S8, 0.5F, -2, 1, 9, 8, 6), "avg_pool type=s8 quant=0.5,-2 clamp=-127,127" WINDOW},
    {{AVG, VALID}, QUANTIZED(S16, 0.5F, 0, 1, 9, 8, 6), "avg_pool type=s16 quant=0.5,0 clamp=-32767,32767" WINDOW},
    {{AVG, VALID, .output_scale = 0.500002F, .output_zero_point = 3}, U8_IMAGE, "!0.500002"},
    {{AVG, VALID, .output_scale = 0.5F, .output_zero_point = 4}, U8_IMAGE, "!zero point"},
    {{AVG, VALID}, QUANTIZED(S16, 0.5F, 1, 1, 9, 8, 6), "!zero point of 0"},
    {{MAX, VALID}, F32_IMAGE, "!max_pool"},
};

TRANSLATIONS(tflite_means, clpool_tflite_mean) = {
    {{AXES(1, -2, 2, 1, 1, 1, 1, 1, 1), .keep_dims = true}, F32_IMAGE, "mean type=f32 shape=1x9x8x6 axes=1,2 keep_dims=1"},
    {{.axis_count = 0}, F32_IMAGE, "mean type=f32 shape=1x9x8x6 axes=none"},
    {{AXES(0)}, SCALAR(F32), "mean type=f32 shape=scalar"},
    {{AXES(0)}, TENSOR(S32, 5, 2), "mean type=s32 shape=5x2 axes=0 round=zero"},
    {{AXES(0), .older_kernel = true}, TENSOR(S64, 5, 2), "mean type=s64 shape=5x2 axes=0 round=zero"},
    {{AXES(1)}, U8_IMAGE, "mean type=u8 shape=1x9x8x6 axes=1 quant=0.5,3 round=litert"},
    {{AXES(1), .output_scale = 2}, U8_IMAGE, "mean type=u8 shape=1x9x8x6 axes=1 quant=0.5,3 out_quant=2,0 round=litert"},
    {{AXES(1), .older_kernel = true}, U8_IMAGE, "mean type=u8 shape=1x9x8x6 axes=1 quant=0.5,3 round=zero"},
    {{AXES(1), .older_kernel = true, .output_scale = 2}, U8_IMAGE, "!older"},
    {{AXES(0), .older_kernel = true}, QUANTIZED(S8, 1, 0, 4), "!s8"},
    {{AXES(0), .output_scale = 1, .output_zero_point = 2}, QUANTIZED(S16, 1, 0, 4), "!zero point of 0"},
    {{AXES(0)}, TENSOR(S8, 4), "!scale"},
    {{AXES(4)}, F32_IMAGE, "!'axes' has 4"},
    {{AXES(0)}, TENSOR(BF16, 4), "!bf16"},
};

#define OUTPUT(height, width) FILTER, .output_height = (height), .output_width = (width)
TRANSLATIONS(cker_pools, clpool_cker_pool) = {
    {{MAX, OUTPUT(3, 6)}, F32_IMAGE, "max_pool type=f32" WINDOW FINITE},
    {{AVG, OUTPUT(5, 8), .padding_height = 1, .padding_width = 1, .activation_min = 3, .activation_max = 15},
     TENSOR(U8, 1, 9, 8, 6), "avg_pool type=u8 pad=1x1,2x1 clamp=3,15" WINDOW},
    {{AVG, OUTPUT(3, 6), .has_activation = true}, F32_IMAGE, "avg_pool type=f32 clamp=0,0" WINDOW},
    {{AVG, OUTPUT(2, 6)}, F32_IMAGE, "!'output_height' of 2"},
    {{AVG, OUTPUT(3, 9)}, F32_IMAGE, "!'output_width' of 9"},
    {{AVG, OUTPUT(3, 6), .padding_width = 3}, F32_IMAGE, "!'padding_width' has 3"},
    {{AVG, OUTPUT(3, 6)}, TENSOR(S16, 1, 9, 8, 6), "!s16"},
};

#define SCALARS(...) .scalars = (const int32_t[]){__VA_ARGS__}, .operand_count = 1 + LENGTH(int32_t, __VA_ARGS__)
TRANSLATIONS(nnapi_pools, clpool_nnapi_pool) = {
    {{AVG, SCALARS(1, 1, 2, 3, 4, 0)}, F32_IMAGE, "avg_pool type=f32 pad=same" WINDOW},
    {{L2, SCALARS(2, 1, 2, 3, 4, 2, 1)}, TENSOR(F16, 1, 9, 8, 6), "l2_pool type=f16 layout=nchw act=relu1" WINDOW},
    {{MAX, SCALARS(0, 1, 2, 3, 1, 2, 3, 4, 3)}, U8_IMAGE, "max_pool type=u8 pad=2x0,3x1 act=relu6 quant=0.5,3" WINDOW},
    {{AVG, SCALARS(2, 0, 0, 1, 1, 2, 3, 4, 1, 1)}, QUANTIZED(S8, 2, -1, 1, 9, 8, 6),
     "avg_pool type=s8 layout=nchw pad=0x2,1x0 act=relu quant=2,-1" WINDOW},
    {{AVG, SCALARS(2, 1, 1, 1, 1, 0, 0)}, TENSOR(F32, 0, 2, 2, 1), "avg_pool type=f32 shape=0x2x2x1 kernel=1"},
    {{AVG, SCALARS(2, 1, 1, 1, 1, 0)}, TENSOR(F32, 1, 2, 2, 0), "!batch"},
    {{AVG, SCALARS(0, 0, 0, 0, 1, 1, 1, 1)}, F32_IMAGE, "!not 9"},
    {{AVG, SCALARS(0, 3, 0, 0, 9, 2, 3, 4, 0)}, F32_IMAGE, "!'padding_right' has 3"},
    {{AVG, SCALARS(0, 0, -1, 0, 1, 2, 3, 4, 0)}, F32_IMAGE, "!'padding_top' has -1"},
    {{AVG, SCALARS(0, 1, 2, 3, 4, 0)}, F32_IMAGE, "!scheme"},
    {{AVG, SCALARS(1, 1, 2, 3, 4, 4)}, F32_IMAGE, "!'activation' has 4"},
    {{AVG, SCALARS(1, 1, 2, 0, 4, 0)}, F32_IMAGE, "!filter_width"},
    {{L2, SCALARS(1, 1, 2, 3, 4, 0)}, U8_IMAGE, "!u8"},
    {{AVG, SCALARS(1, 1, 2, 3, 4, 0)}, QUANTIZED(S16, 1, 0, 1, 9, 8, 6), "!s16"},
    {{AVG, SCALARS(1, 1, 2, 3, 4, 0)}, TENSOR(U8, 1, 9, 8, 6), "!scale"},
    {{AVG, SCALARS(1, 1, 2, 3, 4, 0), .output_scale = 0.5000005F, .output_zero_point = 3}, U8_IMAGE, "!scale"},
    {{AVG, .operand_count = 7}, F32_IMAGE, "!NULL"},
};

TRANSLATIONS(nnapi_means, clpool_nnapi_mean) = {
    {{AXES(1, 0, -3, -3), .keep_dims = -1}, TENSOR(F16, 4, 3, 2), "mean type=f16 shape=4x3x2 axes=0,1"},
    {{AXES(3), .keep_dims = 2}, U8_IMAGE, "mean type=u8 shape=1x9x8x6 axes=3 keep_dims=1 quant=0.5,3 round=zero"},
    {{AXES(3), .output_scale = 1, .output_zero_point = 3}, U8_IMAGE, "!scale"},
    {{AXES(0)}, TENSOR(F32, 1, 1, 1, 1, 2), "!rank 1 to 4"},
    {{AXES(0)}, TENSOR(S32, 2), "!s32"},
    {{AXES(-5)}, F32_IMAGE, "!-5"},
};

TRANSLATIONS(tflite_normalizations, clpool_tflite_normalization) = {
    {{.op = CLPOOL_OP_SOFTMAX, .beta = 1}, F32_IMAGE, "softmax type=f32 shape=1x9x8x6 axes=3"},
    {{.op = CLPOOL_OP_LOG_SOFTMAX}, TENSOR(F32, 5), "log_softmax type=f32 shape=5"},
    {{.op = CLPOOL_OP_L2_NORMALIZE}, TENSOR(F32, 2, 5), "l2_normalize type=f32 shape=2x5 axes=1 eps=1e-6"},
    {{.op = CLPOOL_OP_SOFTMAX, .beta = 0.5F}, TENSOR(F32, 5), "softmax type=f32 shape=5 beta=0.5"},
    {{.op = CLPOOL_OP_SOFTMAX}, TENSOR(F32, 5), "softmax type=f32 shape=5 beta=0"},
    {{.op = CLPOOL_OP_SOFTMAX, .beta = 2, .output_scale = 0x1p-8F, .output_zero_point = -128}, QUANTIZED(S8, 0.5F, 3, 5),
     "softmax type=s8 shape=5 beta=2 quant=0.5,3"},
    {{.op = CLPOOL_OP_SOFTMAX, .beta = 1, .output_scale = 0.5F, .output_zero_point = 3}, QUANTIZED(U8, 0.5F, 3, 5),
     "softmax type=u8 shape=5 quant=0.5,3 out_quant=0.5,3"},
    {{.op = CLPOOL_OP_SOFTMAX, .beta = INFINITY}, F32_IMAGE, "!'beta' is inf"},
    {{.op = CLPOOL_OP_LOG_SOFTMAX, .beta = 1}, F32_IMAGE, "!has no 'beta'"},
    {{.op = CLPOOL_OP_SOFTMAX, .beta = 1}, TENSOR(U8, 5), "!needs the input's scale"},
    {{.op = CLPOOL_OP_LOG_SOFTMAX}, U8_IMAGE, "!u8"},
    {{.op = CLPOOL_OP_L2_NORMALIZE}, SCALAR(F32), "!rank"},
    {{AVG}, F32_IMAGE, "!operator 1"},
};

TRANSLATIONS(tflite_top_ks, clpool_tflite_top_k) = {
    {{.k = 2}, U8_IMAGE, "top_k type=u8 shape=1x9x8x6 axes=3 k=2 indices=1 index_type=s32 quant=0.5,3"},
    {{.k = 0}, TENSOR(S64, 5), "top_k type=s64 shape=5 k=0 indices=1 index_type=s32"},
    {{.k = 7}, F32_IMAGE, "!'k' is 7"},
    {{.k = 1}, SCALAR(F32), "!rank"},
    {{.k = 1}, TENSOR(F64, 5), "!f64"},
};

TRANSLATIONS(tflite_cumsums, clpool_tflite_cumsum) = {
    {{.axis = -2, .exclusive = true}, F32_IMAGE, "cumsum type=f32 shape=1x9x8x6 axes=2 exclusive=1"},
    {{.reverse = true}, TENSOR(S32, 2, 5), "cumsum type=s32 shape=2x5 axes=0 reverse=1"},
    {{.axis = 4}, F32_IMAGE, "!'axis' has 4"},
    {{.axis = 0}, U8_IMAGE, "!u8"},
};
/* clang-format on */

static clpool_status from_tensorflow(const clpool_tensorflow_pool *pool, const clpool_tensor *input,
                                     clpool_problem *problem, clpool_error *error)
{
    return clpool_from_tensorflow(pool, input, problem, NULL, error);
}

TEST_TRANSLATIONS(tensorflow_pool, tensorflow, clpool_tensorflow_pool, from_tensorflow)
TEST_TRANSLATIONS(tflite_pool, tflite_pools, clpool_tflite_pool, clpool_from_tflite_pool)
TEST_TRANSLATIONS(one_pool, one_pools, clpool_tflite_pool, clpool_from_one_pool)
TEST_TRANSLATIONS(tflite_mean, tflite_means, clpool_tflite_mean, clpool_from_tflite_mean)
TEST_TRANSLATIONS(tflite_normalization, tflite_normalizations, clpool_tflite_normalization,
                  clpool_from_tflite_normalization)
TEST_TRANSLATIONS(tflite_top_k, tflite_top_ks, clpool_tflite_top_k, clpool_from_tflite_top_k)
TEST_TRANSLATIONS(tflite_cumsum, tflite_cumsums, clpool_tflite_cumsum, clpool_from_tflite_cumsum)
TEST_TRANSLATIONS(cker_pool, cker_pools, clpool_cker_pool, clpool_from_cker_pool)
TEST_TRANSLATIONS(nnapi_pool, nnapi_pools, clpool_nnapi_pool, clpool_from_nnapi_pool)
TEST_TRANSLATIONS(nnapi_mean, nnapi_means, clpool_nnapi_mean, clpool_from_nnapi_mean)

START_TEST(tensorflow_range_passes_through)
{
    clpool_tensorflow_pool pool = tensorflow[0].parameters;
    pool.struct_size = sizeof pool;
    pool.min_input = -1.25F;
    pool.max_input = 7.1F;
    clpool_problem problem = {.struct_size = sizeof problem};
    float range[2];
    ASSERT_OK(clpool_from_tensorflow(&pool, &tensorflow[0].input, &problem, range, &error));
    ck_assert_float_eq(range[0], -1.25F);
    ck_assert_float_eq(range[1], 7.1F);
    assert_outcome(CLPOOL_OK, &problem, NULL, tensorflow[0].outcome);
}
END_TEST

void add_mobile_tests(TCase *tests)
{
    ADD_TRANSLATIONS(tests, tensorflow_pool, tensorflow);
    tcase_add_test(tests, tensorflow_range_passes_through);
    ADD_TRANSLATIONS(tests, tflite_pool, tflite_pools);
    ADD_TRANSLATIONS(tests, one_pool, one_pools);
    ADD_TRANSLATIONS(tests, tflite_mean, tflite_means);
    ADD_TRANSLATIONS(tests, tflite_normalization, tflite_normalizations);
    ADD_TRANSLATIONS(tests, tflite_top_k, tflite_top_ks);
    ADD_TRANSLATIONS(tests, tflite_cumsum, tflite_cumsums);
    ADD_TRANSLATIONS(tests, cker_pool, cker_pools);
    ADD_TRANSLATIONS(tests, nnapi_pool, nnapi_pools);
    ADD_TRANSLATIONS(tests, nnapi_mean, nnapi_means);
}
