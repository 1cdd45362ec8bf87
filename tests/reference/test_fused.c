/* What fused layers promise beyond their values. */
#include "written.h"

#include <math.h>
#include <stdio.h>

static const char *const quantized[] = {
    "type=u8 shape=40x2 axes=1 quant=0.02,100",
    "type=s8 shape=40x10 axes=1 quant=0.0625,-28 beta=-0.5",
    "type=u8 shape=3x1001 axes=1 quant=0.01,0 out_quant=1e-5,3",
    "type=u8 shape=40x10 axes=1 quant=0.4,0 out_quant=1e-30,0",
    "type=s8 shape=40x10 axes=1 quant=1e30,0 beta=1e30",
    "type=s8 shape=40x10 axes=1 quant=1e-30,0 out_quant=1e30,5",
    "type=u8 shape=1x300000 axes=1 quant=0.1,0 out_quant=1e-6,0",
};

START_TEST(a_softmax_of_codes_is_near_the_real_one)
{
    char text[128];
    snprintf(text, sizeof text, "softmax %s", quantized[_i]);
    loaded_case given = sample_case(text);
    const clp_layer *layer = &given.layer;
    const clpool_type type = layer->problem.type;
    const int64_t length = layer->problem.shape[1];
    const double scale = layer->beta * layer->in_quant.scale;
    ASSERT_OK(clp_reference_tensors(layer, &given.tensors, &error));
    double worst = 0;
    for (int64_t row = 0; row < layer->tensors[CLP_INPUT].elements; row += length) {
        double peak = -INFINITY, sum = 0;
        for (int sweep = 0; sweep < 3; sweep++) {
            for (int64_t at = row; at < row + length; at++) {
                const double logit =
                    scale * (double)clp_load_integer(type, given.tensors.input, at);
                peak = fmax(peak, logit);
                sum += sweep == 1 ? exp(logit - peak) : 0;
                const double real = fmin(exp(logit - peak) / sum / layer->out_quant.scale +
                                             layer->out_quant.zero_point,
                                         (double)clp_type(type)->highest);
                const double code = (double)clp_load_integer(type, given.tensors.output, at);
                worst = sweep == 2 ? fmax(worst, fabs(code - real)) : worst;
            }
        }
    }
    ck_assert_double_le(worst, 0.75);
    free_case(&given);
}
END_TEST

START_TEST(the_verifier_holds_a_sum_to_its_last_bit)
{
    loaded_case given =
        load_case(&(written_case)CASE_WITH("rms_norm type=f32 shape=2 eps=0 residual=1 keep_sum=1",
                                           "1 1", "1 1", .residual = "2 2", .sum = "3 3.0000002"));
    ASSERT_FAILS(clp_verify_tensors(&given.layer, &given.tensors, NULL, &error), CLPOOL_MISMATCH,
                 "element 1 has the sum");
    free_case(&given);
}
END_TEST

START_TEST(a_large_logit_widens_the_bound_by_its_rounding)
{
    loaded_case near = load_case(&(written_case)CASE_WITH("softmax type=f32 shape=2 bias=1", "0 0",
                                                          "0.5002 0.4998", .bias = "1024 1024"));
    ASSERT_OK(clp_verify_tensors(&near.layer, &near.tensors, NULL, &error));
    ((float *)near.tensors.output)[0] = 0.5003F;
    ASSERT_FAILS(clp_verify_tensors(&near.layer, &near.tensors, NULL, &error), CLPOOL_MISMATCH,
                 "element 0");
    free_case(&near);
}
END_TEST

START_TEST(the_sum_may_overwrite_the_residual)
{
    loaded_case apart = sample_case("layer_norm type=f16 shape=5x12 axes=1 residual=1 keep_sum=1");
    const clpool_problem *problem = &apart.layer.problem;
    ASSERT_OK(clpool_reference_tensors(problem, &apart.tensors, &error));
    clpool_tensors over = apart.tensors;
    over.output = apart.memory[CLP_INPUT];
    over.sum = apart.memory[CLP_RESIDUAL];
    ASSERT_OK(clpool_reference_tensors(problem, &over, &error));
    ck_assert_mem_eq(over.output, apart.tensors.output, apart.layer.info.output_bytes);
    ck_assert_mem_eq(over.sum, apart.tensors.sum, apart.layer.info.sum_bytes);

    over.output = apart.tensors.output;
    ASSERT_FAILS(clpool_verify_tensors(problem, &over, NULL, &error), CLPOOL_INVALID_ARGUMENT,
                 "the sum is the residual");
    over.sum = over.output;
    ASSERT_FAILS(clpool_reference_tensors(problem, &over, &error), CLPOOL_INVALID_ARGUMENT,
                 "overlap");
    free_case(&apart);
}
END_TEST

void add_fusion_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_softmax_of_codes_is_near_the_real_one, 0, CLP_COUNT_OF(quantized));
    tcase_add_test(tests, the_verifier_holds_a_sum_to_its_last_bit);
    tcase_add_test(tests, a_large_logit_widens_the_bound_by_its_rounding);
    tcase_add_test(tests, the_sum_may_overwrite_the_residual);
}
