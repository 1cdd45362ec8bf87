/* What is refused, and that the message names the cause. */
#include "base/error.h"
#include "problem/keys.h"
#include "support/suite.h"

#include <math.h>
#include <stdio.h>

#define AVG "avg_pool type=f32 shape=1x6x6x4"
#define MAX "max_pool type=u8 shape=1x6x6x4"
#define MEAN "mean type=f32 shape=2x3x4"

static clpool_error refusal_of(const char *text)
{
    clpool_problem problem = {.struct_size = sizeof problem};
    clpool_error error;
    ck_assert_msg(clpool_problem_parse(text, &problem, &error) == CLPOOL_INVALID_PROBLEM,
                  "not refused: %s", text);
    return error;
}

/* A word of the message, and the problem. */
static const char *const refusals[][2] = {
    {"empty", " "},
    {"'maxpool'", "maxpool type=f32 shape=1x4x1 kernel=2"},
    {"needs 'k'", "top_k type=f32 shape=5"},
    {"'k' is 6: it must be from 0 to 5", "top_k type=f32 shape=9x5 axes=1 k=6"},
    {"'k' cannot be '-1'", "top_k type=f32 shape=5 k=-1"},
    {"'k' does not apply", "max type=f32 shape=5 k=1"},
    {"'axes' names 2 axes", "top_k type=f32 shape=5x5x5 axes=0,1 k=1"},
    {"'keep_dims'", "top_k type=f32 shape=5 k=1 keep_dims=1"},
    {"'skip_nan'", "top_k type=f32 shape=5 k=1 skip_nan=1"},
    {"'index_base'", "top_k type=f32 shape=5 k=1 indices=1 index_base=tensor"},
    {"'index_type'", "top_k type=u8 shape=2147483649 k=1 indices=1 index_type=s32"},
    {"'out_quant'", "top_k type=u8 shape=5 k=1 out_quant=2,0"},
    {"'q' is 1.5", "quantile type=f32 shape=5 q=1.5"},
    {"'q' is -0.1", "quantile type=f32 shape=5 q=-0.1"},
    {"'q' cannot be 'nan'", "quantile type=f32 shape=5 q=nan"},
    {"'out_type'", "quantile type=u16 shape=5"},
    {"'axes' is all", "cumsum type=f32 shape=5x5"},
    {"'quant'", "cumsum type=u8 shape=5 quant=0.5,0 out_type=f32"},
    {"needs 'out_type'", "cumsum type=u8 shape=5"},
    {"'act'", "cumsum type=f32 shape=5 act=relu"},
    {"'reverse'", "sum type=f32 shape=5 reverse=1"},
    {"'type' is missing", "mean shape=2"},
    {"'shape' is missing", "mean type=f32"},
    {"f64, u8, s8, u16, s16, u32, s32, u64, s64 or bool", "mean type=f8 shape=2"},
    {"'kernel' has no value", AVG " kernel= stride=2"},
    {"'ceil' has no value", AVG " kernel=2 ceil"},
    {"'2x'", AVG " kernel=2x"},
    {"'2.5'", AVG " kernel=2.5"},
    {"'2x2x2'", AVG " kernel=2x2x2"},
    {"'0'", AVG " kernel=2 stride=0"},
    {"'0'", AVG " kernel=2 dilation=0"},
    {"'0'", AVG " adaptive=0"},
    {"'0'", AVG " kernel=2 divisor=0"},
    {"'-1'", AVG " kernel=2 pad=-1"},
    {"same_lower", AVG " kernel=2 pad=full"},
    {"0 or 1", AVG " kernel=2 ceil=10"},
    {"'2x-3'", "mean type=f32 shape=2x-3"},
    {"rank 2", "max_pool type=f32 shape=4x4 kernel=2"},
    {"rank 6", "max_pool type=f32 shape=1x2x2x2x2x1 kernel=2"},
    {"batch", "max_pool type=f32 shape=1x4x4x0 kernel=2"},
    {"needs a window", AVG},
    {"second window", AVG " kernel=global adaptive=2"},
    {"second window", MAX " kernel=2 depth=2"},
    {"spans 7", AVG " kernel=3 dilation=3"},
    {"no element", AVG " kernel=2 pad=2,0"},
    {"no element", AVG " kernel=2 pad=0,2"},
    {"dilation", "max_pool type=f32 shape=1x2x1 kernel=2 dilation=3 stride=1 pad=1"},
    {"does not divide", MAX " depth=3"},
    {"less than the 4", AVG " kernel=2 in_pitch=3"},
    {"less than the 2", MAX " depth=2 out_pitch=1"},
    {"'p'", "lp_pool type=f32 shape=1x4x1 kernel=2 p=0"},
    {"0.5", "lp_pool type=f32 shape=1x4x1 kernel=2 p=0.5"},
    {"finite", "lp_pool type=f32 shape=1x4x1 kernel=2 p=inf"},
    {"-1", "var type=f32 shape=4 correction=-1"},
    {"rank 3", MEAN " axes=3"},
    {"rank 3", MEAN " axes=-4"},
    {"'1,'", MEAN " axes=1,"},
    {"exactly one", "argmax type=f32 shape=2x3"},
    {"exactly one", "argmin type=f32 shape=2x3 axes=none"},
    {"empty", "argmin type=f32 shape=2x0 axes=1"},
    {"empty", "mean type=s32 shape=0x2 axes=0"},
    {"'-1,0'", MAX " kernel=2 quant=-1,0"},
    {"'1e-60,0'", MAX " kernel=2 quant=1e-60,0"},
    {"finite", MAX " kernel=2 quant=1e60,0"},
    {"'0.5'", MAX " kernel=2 quant=0.5"},
    {"'0,5,3'", MAX " kernel=2 quant=0,5,3"},
    {"256", MAX " kernel=2 quant=1,256"},
    {"-1", MAX " kernel=2 out_quant=1,-1"},
    {"low to high", MEAN " clamp=1,0"},
    {"'nan,1'", MEAN " clamp=nan,1"},
    {"whole", MAX " kernel=2 clamp=0.5,3"},
    {"type's range", MAX " kernel=2 clamp=256,300"},
    {"shares no value", MEAN " act=relu clamp=-2,-1"},
    {"binary64", "sum type=s64 shape=2 clamp=0,9007199254740993"},
    {"binary64", "max type=u64 shape=2 clamp=0,18446744073709551613"},
    {"binary64", "sum type=u8 shape=2 out_type=u64 clamp=9007199254740993,inf"},
    {"type's range", "max type=u64 shape=2 clamp=-2,-1"},
    {"too large for binary32", "lp_pool type=f32 shape=1x4x1 kernel=2 p=1e39"},
    {"'axes' is all unless", "argmax type=f32 shape=2x3x4"},
    {"a scalar has no axes", "argmax type=f32 shape=scalar"},
    /* Views. */
    {"input's 3 axes, and has 2", MEAN " in_strides=4,1"},
    {"input's 3 axes, and has 4", MEAN " in_strides=12,4,1,0"},
    {"output's 2 axes, and has 3", MEAN " axes=1 out_strides=4,4,1"},
    {"output's 0 axes", MEAN " out_strides=1"},
    {"'12x4x1'", MEAN " in_strides=12x4x1"},
    {"'1,1,1,1,1,1,1,1,1'", MEAN " in_strides=1,1,1,1,1,1,1,1,1"},
    {"positive", MEAN " axes=1 out_strides=0,1"},
    {"positive", MEAN " axes=1 out_strides=4,-1"},
    {"two results share", MEAN " axes=1 out_strides=3,1"},
    {"two results share", MEAN " axes=1 out_strides=20,10"},
    {"keep one", AVG " kernel=2 in_pitch=5 in_strides=180,30,5,1"},
    {"keep one", AVG " kernel=2 out_pitch=5 out_strides=36,12,4,1"},
    {"2^56", MEAN " in_strides=-9223372036854775808,4,1"},
    {"2^56", MEAN " in_strides=9223372036854775807,4611686018427387903,1"},
    {"2^56", MEAN " axes=1 out_strides=72057594037927936,1"},
    /* Pairs of types. */
    {"mean turns f32 into f32, f16, bf16 or f64", MEAN " out_type=s32"},
    {"mean turns u8 into f32, f16, bf16, f64 or u8", "mean type=u8 shape=2 out_type=s32"},
    {"u8, u32, s32, u64 or s64", "sum type=u8 shape=2 out_type=s16"},
    {"needs 'out_type': u64 for the whole sum, or u8", "sum type=u8 shape=4"},
    {"needs 'out_type': s64", "sum_pool type=s16 shape=1x4x1 kernel=2 clamp=0,9"},
    {"quantized u8", "sum type=u8 shape=2 quant=0.5,0 out_type=s32"},
    {"unless 'out_type' is f32, f16, bf16 or f64", "std type=u16 shape=2"},
    {"it takes f32, f16, bf16 or f64", "log_softmax type=u8 shape=2 out_type=f32"},
    /* Operands. */
    {"1 or the input's 3", MEAN " mask=2x2x4"},
    {"rank, which is 3", MEAN " mask=3x4"},
    {"'mask' has 2 on axis 1: it must be 1 or the input's 4",
     "max_pool type=u8 shape=1x4x2 kernel=2 mask=1x2x2"},
    {"'bias_shape' has 2 on axis 1: it must be 1 or the input's 3",
     "layer_norm type=f32 shape=2x3 bias=1 bias_shape=1x2"},
    {"rank, which is 2", "rms_norm type=f32 shape=2x3 axes=1 weight=1 weight_shape=3"},
    {"'weight_type' is s8, but the weight must be f32, f16, bf16 or f64",
     "rms_norm type=f32 shape=3 weight=1 weight_type=s8"},
    {"0 or more", "rms_norm type=f32 shape=4 eps=-1"},
    {"too large for binary32", "rms_norm type=f32 shape=4 eps=1e39"},
    {"'beta' is -inf: it must be finite", "softmax type=f32 shape=4 beta=-inf"},
    {"beta", "log_softmax type=f64 shape=4 beta=nan"},
    {"'beta' is 1e+39, too large", "softmax type=f16 shape=4 beta=1e39"},
    {"at most 2^26", "softmax type=u8 shape=67108865"},
    {"'residual_shape' has 2", "rms_norm type=f32 shape=4 residual=1 residual_shape=2"},
    {"the pool's input", "avg_pool_grad type=f32 kernel=2"},
    {"index_base=tensor", "max_unpool type=f32 shape=1x2x4 depth=2"},
    {"positions", "max_unpool type=f32 shape=3x1073741824x1 kernel=2 index_type=s32 "
                  "index_base=tensor"},
    /* Limits. */
    {"rank 9", "sum type=f32 shape=1x1x1x1x1x1x1x1x1"},
    {"2^56", "sum type=f32 shape=72057594037927937"},
    {"2^56", "sum type=f32 shape=0x4294967296x4294967296"},
    {"'shape'", "sum type=f32 shape=99999999999999999999"},
    {"1099511627776", AVG " kernel=1099511627777 pad=same"},
    {"1048576", AVG " kernel=1 dilation=1048577"},
    {"2^56", AVG " adaptive=1000000000"},
    {"2^56", AVG " kernel=2 in_pitch=9223372036854775807"},
    {"2147483649", "argmax type=u8 shape=2147483649 index_type=s32"},
    {"positions", "max_pool type=u8 shape=3x1073741824x1 kernel=1 indices=1 index_type=s32 "
                  "index_base=tensor"},
};

START_TEST(the_message_names_the_cause)
{
    const clpool_error error = refusal_of(refusals[_i][1]);
    ck_assert_msg(strstr(error.message, refusals[_i][0]), "%s: %s", refusals[_i][1], error.message);
}
END_TEST

/* An unknown, repeated or misplaced key, and the problem. */
static const char *const bad_keys[][2] = {
    {"strides", AVG " kernel=2 strides=2 pad=same"},
    {"stride", AVG " stride=2 kernel=2 stride=2"},
    {"layout", MEAN " axes=1 layout=nchw"},
    {"kernel", MEAN " kernel=2"},
    {"kernel", MEAN " kernel=global"},
    {"adaptive", MEAN " adaptive=2"},
    {"in_pitch", MEAN " in_pitch=8"},
    {"in_pitch", AVG " layout=nchw kernel=2 in_pitch=8"},
    {"out_pitch", AVG " layout=nchw kernel=2 out_pitch=8"},
    {"stride", AVG " kernel=global stride=2"},
    {"stride", MEAN " stride=2"},
    {"dilation", AVG " adaptive=2 dilation=2"},
    {"pad", MAX " depth=2 pad=same"},
    {"pad", AVG " kernel=global pad=1"},
    {"ceil", AVG " kernel=2 pad=same ceil=1"},
    {"ceil", AVG " kernel=2 pad=same_lower ceil=1"},
    {"ceil", AVG " adaptive=2 ceil=1"},
    {"count_pad", MAX " kernel=2 pad=1 count_pad=1"},
    {"divisor", MAX " kernel=2 divisor=3"},
    {"divisor", "avg_pool type=u8 shape=1x4x1 kernel=2 divisor=3"},
    {"p", "l2_pool type=f32 shape=1x4x1 kernel=2 p=3"},
    {"depth", AVG " depth=2"},
    {"indices", AVG " kernel=2 indices=1"},
    {"index_type", MAX " kernel=2 index_type=s32"},
    {"index_base", MAX " kernel=2 index_base=tensor"},
    {"index_base", "argmax type=f32 shape=4 index_base=tensor"},
    {"axes", AVG " kernel=2 axes=1"},
    {"axes", AVG " kernel=2 axes=none"},
    {"keep_dims", AVG " kernel=2 keep_dims=1"},
    {"tie", "max type=f32 shape=4 tie=last"},
    {"correction", MEAN " correction=1"},
    {"act", "any type=bool shape=4 act=relu"},
    {"clamp", "argmax type=f32 shape=4 clamp=0,1"},
    {"quant", MEAN " quant=0.5,0"},
    {"quant", "mean type=s32 shape=4 quant=1,1"},
    {"out_quant", MEAN " out_quant=0.5,0"},
    {"out_quant", "argmax type=u8 shape=4 quant=0.5,0 out_quant=2,0"},
    {"round", MEAN " round=zero"},
    {"round", "mean type=s32 shape=4 round=litert"},
    {"round", "avg_pool type=u8 shape=1x4x1 kernel=2 round=litert"},
    {"round", "sum type=u8 shape=4 out_type=u8 round=even_centered"},
    {"round", "mean type=s32 shape=4 round=even_centered"},
    {"round", "mean type=u8 shape=4 out_type=f32 round=zero"},
    {"out_quant", "mean type=u8 shape=4 out_type=f32 out_quant=2,0"},
    {"out_type", "argmax type=f32 shape=4 out_type=s32"},
    {"out_type", "any type=bool shape=4 out_type=f32"},
    {"indices", "min_pool type=f32 shape=1x4x2 kernel=2 indices=1"},
    {"depth", "min_pool type=f32 shape=1x4x2 depth=2"},
    {"count_pad", "sum_pool type=f32 shape=1x4x2 kernel=2 count_pad=1"},
    {"divisor", "sum_pool type=f32 shape=1x4x2 kernel=2 divisor=2"},
    {"mask", "layer_norm type=f32 shape=4 mask=4"},
    {"mask", "avg_pool_grad type=f32 shape=1x4x2 kernel=2 mask=1x4x2"},
    {"skip_nan", "sum type=s32 shape=4 skip_nan=1"},
    {"skip_nan", "mean type=u8 shape=4 out_type=f32 skip_nan=1"},
    {"skip_nan", "softmax type=f32 shape=4 skip_nan=1"},
    {"skip_nan", "max_unpool type=f32 shape=1x4x2 kernel=2 skip_nan=1"},
    {"weight_shape", "layer_norm type=f32 shape=4 bias=1 weight_shape=4"},
    {"weight_type", "softmax type=f32 shape=4 weight_type=f16"},
    {"bias_type", "layer_norm type=f32 shape=4 weight=1 bias_type=f16"},
    {"eps", "softmax type=f32 shape=4 eps=0"},
    {"weight", "l2_normalize type=f32 shape=4 weight=1"},
    {"bias", "rms_norm type=f32 shape=4 bias=1"},
    {"beta", "layer_norm type=f32 shape=4 beta=0"},
    {"bias", "softmax type=u8 shape=4 bias=1"},
    {"round", "softmax type=u8 shape=4 round=even"},
    {"residual", "softmax type=f32 shape=4 residual=1"},
    {"keep_sum", "l2_normalize type=f32 shape=4 keep_sum=1"},
    {"shift_type", "rms_norm type=f32 shape=4 residual=1 shift_type=f16"},
    {"keep_dims", "softmax type=f32 shape=4 keep_dims=1"},
    {"act", "layer_norm type=f32 shape=4 act=relu"},
    {"clamp", "avg_pool_grad type=f32 shape=1x4x2 kernel=2 clamp=0,1"},
    {"index_type", "avg_pool_grad type=f32 shape=1x4x2 kernel=2 index_type=s32"},
    {"count_pad", "max_pool_grad type=f32 shape=1x4x2 kernel=2 count_pad=1"},
};

START_TEST(an_error_quotes_its_key_alone)
{
    const char *bad_key = bad_keys[_i][0];
    clpool_error error = refusal_of(bad_keys[_i][1]);
    char quoted[32];
    snprintf(quoted, sizeof quoted, "'%s'", bad_key);
    ck_assert_msg(strstr(error.message, quoted), "no %s in: %s", quoted, error.message);
    ck_assert_msg(!strchr(error.message, '='), "echoes the line: %s", error.message);
    char *operator_with_a_key_in_it = strstr(error.message, "quantile");
    if (operator_with_a_key_in_it)
        *operator_with_a_key_in_it = '_';
    for (const clp_key *key = clp_keys; key->name; key++) {
        /* One letter is in any sentence, and a key may be part of the bad one. */
        if (strlen(key->name) > 1 && !strstr(bad_key, key->name))
            ck_assert_msg(!strstr(error.message, key->name), "%s in: %s", key->name, error.message);
    }
}
END_TEST

/* What was written, and the name that the message suggests. */
static const char *const slips[][2] = {
    {"maxpool", "max_pool"},
    {"AvgPool2d", "avg_pool"},
    {"average_pool", "avg_pool"},
    {"logsumexp", "log_sum_exp"},
    {"reduce_mean", "mean"},
    {"sofmtax", "softmax"},
    {"layernorm", "layer_norm"},
    {"convolve", NULL},
    {"mean dim=1", "axes"},
    {"mean axis=1", "axes"},
    {"mean keepdim=1", "keep_dims"},
    {"var ddof=1", "correction"},
    {"max_pool kernel_size=2", "kernel"},
    {"max_pool padding=1", "pad"},
    {"max_pool ceil_mode=1", "ceil"},
    {"avg_pool count_include_pad=1", "count_pad"},
    {"mean colour=1", NULL},
};

START_TEST(an_unknown_name_gets_the_nearest)
{
    const clpool_error error = refusal_of(slips[_i][0]);
    char hint[64] = "did you mean";
    if (slips[_i][1])
        snprintf(hint, sizeof hint, "did you mean '%s'?", slips[_i][1]);
    ck_assert_msg(!strstr(error.message, hint) == !slips[_i][1], "%s", error.message);
}
END_TEST

/* A letter for each type, in the order of their values: float, code, wide integer or bool. */
#define KINDS "fffcccwwbcwwf"

/* The operators, the kinds that they keep, and the pairs of kinds that they convert between. */
static const struct taker {
    const char *names, *keeps, *converts;
} takers[] = {
    {" avg_pool ", "fc", "ff cf wf bf"},
    {" max_pool min_pool mean max min ", "fcw", "ff cf wf bf"},
    {" sum sum_pool prod l1 sum_square cumsum ", "fcw", "ff cf wf bf cw ww bw"},
    {" l2_pool lp_pool l2 log_sum log_sum_exp var std quantile ", "f", "ff cf wf bf"},
    {" top_k ", "fcw", "ff cf wf"},
    {" argmax argmin ", "fcw", ""},
    {" any all ", "b", ""},
    {" softmax log_softmax layer_norm rms_norm l2_normalize ", "f", "ff"},
    {" max_unpool max_pool_grad avg_pool_grad ", "f", "ff"},
};

static void check_pair(const char *op, const struct taker *taker, clpool_type from, clpool_type to)
{
    const char kinds[] = {KINDS[from - 1], KINDS[to - 1], 0};
    const bool is_byte = from == CLPOOL_TYPE_U8 || from == CLPOOL_TYPE_S8;
    const bool is_taken =
        from == to ? (is_byte && strcmp(op, "softmax") == 0) || strchr(taker->keeps, kinds[0])
                   : strstr(taker->converts, kinds) != NULL;
    char text[128];
    snprintf(text, sizeof text, "%s type=%s out_type=%s shape=1x2x1 %s", op, clpool_type_name(from),
             clpool_type_name(to),
             strstr(op, "pool")    ? "kernel=2"
             : strstr(op, "top_k") ? "axes=1 k=1"
                                   : "axes=1");
    clpool_problem problem = {.struct_size = sizeof problem};
    if (is_taken)
        ASSERT_OK(clpool_problem_parse(text, &problem, &error));
    else
        ASSERT_FAILS(clpool_problem_parse(text, &problem, &error), CLPOOL_INVALID_PROBLEM,
                     from == to ? clpool_type_name(from) : op);
}

START_TEST(each_operator_takes_its_types_only)
{
    const char *op = clpool_op_name((clpool_op)_i);
    char word[32];
    snprintf(word, sizeof word, " %s ", op);
    const struct taker *taker = takers;
    while (!strstr(taker->names, word))
        ck_assert(++taker < takers + CLP_COUNT_OF(takers));
    for (clpool_type from = 1; from <= CLPOOL_TYPE_F64; from++)
        for (clpool_type to = 1; to <= CLPOOL_TYPE_F64; to++)
            check_pair(op, taker, from, to);
}
END_TEST

static void assert_refused(const clpool_problem *problem, const char *word)
{
    ASSERT_FAILS(clpool_problem_check(problem, NULL, &error), CLPOOL_INVALID_PROBLEM, word);
}

/* Spoils one field of a copy of `good`. */
#define ASSERT_REFUSES(good, assignment, word)                                                     \
    do {                                                                                           \
        clpool_problem bad = good;                                                                 \
        (assignment);                                                                              \
        assert_refused(&bad, word);                                                                \
    } while (0)

START_TEST(structs_are_refused_for_what_text_cannot_say)
{
    clpool_problem pool = {.struct_size = sizeof pool}, mean = pool;
    ASSERT_OK(clpool_problem_parse(AVG " kernel=2", &pool, &error));
    ASSERT_OK(clpool_problem_parse(MEAN " axes=1", &mean, &error));
    ASSERT_REFUSES(pool, bad.op = 0, "operator 0");
    ASSERT_REFUSES(pool, bad.type = 77, "type 77");
    ASSERT_REFUSES(pool, bad.layout = 2, "layout");
    ASSERT_REFUSES(pool, bad.pad = 3, "pad");
    ASSERT_REFUSES(pool, bad.act = 9, "act");
    ASSERT_REFUSES(pool, bad.reserved = 1, "reserved");
    ASSERT_REFUSES(pool, bad.rank = -1, "rank -1");
    ASSERT_REFUSES(pool, bad.shape[4] = 2, "past its rank");
    ASSERT_REFUSES(pool, bad.shape[0] = -2, "-2");
    ASSERT_REFUSES(pool, bad.kernel[1] = 0, "kernel");
    ASSERT_REFUSES(pool, bad.kernel[2] = 2, "kernel");
    ASSERT_REFUSES(pool, bad.stride[0] = -1, "stride");
    ASSERT_REFUSES(pool, bad.pad_after[0] = -1, "pad");
    ASSERT_REFUSES(pool, bad.global = true, "second window");
    ASSERT_REFUSES(pool, bad.divisor = -4, "-4");
    ASSERT_REFUSES(pool, bad.clamp_max = NAN, "clamp");
    ASSERT_REFUSES(mean, bad.axis_count = 9, "9 entries");
    ASSERT_REFUSES(mean, bad.axes[0] = INT32_MIN, "axes");
    ASSERT_REFUSES(mean, bad.out_type = 77, "out_type");
    ASSERT_REFUSES(mean, bad.reserved_tail[5] = 1, "reserved");
    ASSERT_REFUSES(mean, bad.k = 1, "'k'");
    ASSERT_REFUSES(mean, bad.bias_type = 77, "bias_type");
    ASSERT_REFUSES(mean, bad.weight_shape[0] = 1, "weight_shape");
    ASSERT_REFUSES(mean, bad.in_strides[3] = 1, "past the input's rank");
    ASSERT_REFUSES(mean, bad.out_strides[2] = 1, "past the output's rank");
    ASSERT_REFUSES(mean, bad.has_out_strides = true, "positive");
    ASSERT_REFUSES(mean, bad.has_mask = true, "'mask' has 0");
    ASSERT_REFUSES(mean, bad.eps = 0.5, "'eps'");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("refusals");
    TCase *tests = add_case(suite, "refusals");
    tcase_add_loop_test(tests, the_message_names_the_cause, 0, CLP_COUNT_OF(refusals));
    tcase_add_loop_test(tests, an_error_quotes_its_key_alone, 0, CLP_COUNT_OF(bad_keys));
    tcase_add_loop_test(tests, each_operator_takes_its_types_only, 1, CLPOOL_OP_CUMSUM + 1);
    tcase_add_loop_test(tests, an_unknown_name_gets_the_nearest, 0, CLP_COUNT_OF(slips));
    tcase_add_test(tests, structs_are_refused_for_what_text_cannot_say);
    return suite;
}
