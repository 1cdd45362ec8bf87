/* The reference against values worked out from the definitions, without running it. */
#include "written.h"

#include <math.h>

/* What the output is filled with beforehand, and so what a pitch's gaps must keep. */
#define UNTOUCHED 99

/* clang-format off */
#define ROW(type, length) " type=" #type " shape=1x" #length "x1 "
#define TWELVE "1 2 3 4 5 6 7 8 9 10 11 12"

static const written_case geometry[] = {
    CASE("avg_pool type=f32 shape=1x3x4x1 kernel=2x2 stride=1x2", TWELVE, "3.5 5.5 7.5 9.5"),
    CASE("avg_pool type=f32 shape=1x2x3x2 kernel=2x2 stride=1", TWELVE, "5 6 7 8"),
    CASE("avg_pool type=f32 shape=1x2x3x2 kernel=2x2 stride=1 layout=nchw", TWELVE, "2.5 4.5 8.5 10.5"),
    CASE("max_pool type=f32 shape=1x2x3x2x1 kernel=2x2x1 stride=1", TWELVE, "9 10 11 12"),
    CASE("max_pool type=f32 shape=2x2x3 kernel=global", TWELVE, "4 5 6 10 11 12"),
    CASE("max_pool type=u8 shape=1x1x2x6 depth=3", "1 9 2 7 3 4 0 0 5 8 6 1", "9 7 5 8"),
    CASE("max_pool type=u8 shape=1x4x3 layout=nchw depth=2", "1 9 2 7 3 4 0 0 5 8 6 1", "7 9 4 8 6 5"),
    /* An odd total of padding goes after the input, or before it. */
    CASE("avg_pool" ROW(f32, 5) "kernel=4 stride=2 pad=same", "3 6 9 12 15", "6 10.5 13.5"),
    CASE("avg_pool" ROW(f32, 5) "kernel=4 stride=2 pad=same_lower", "3 6 9 12 15", "4.5 7.5 12"),
    CASE("avg_pool" ROW(f32, 5) "kernel=4 stride=2 pad=same count_pad=1", "3 6 9 12 15", "4.5 10.5 6.75"),
    CASE("max_pool" ROW(f32, 6) "kernel=1 stride=4 pad=same", "1 2 3 4 5 6", "1 5"),
    CASE("avg_pool" ROW(f32, 5) "kernel=2 stride=1 dilation=3 pad=1,2", "1 2 4 8 16", "4 4.5 9 4 8"),
    CASE("avg_pool" ROW(f32, 3) "kernel=2 stride=1 dilation=2 pad=same", "1 2 4", "2 2.5 2"),
    /* The last window holds one element, one declared pad and one overhang. */
    CASE("avg_pool" ROW(f32, 4) "kernel=3 stride=2 pad=1 ceil=1 count_pad=1", "3 6 9 12", "3 9 6"),
    CASE("avg_pool" ROW(f32, 4) "kernel=3 stride=2 pad=1 ceil=1", "3 6 9 12", "4.5 9 12"),
    CASE("avg_pool" ROW(f32, 4) "kernel=3 stride=2 pad=1 ceil=1 divisor=6", "3 6 9 12", "1.5 4.5 2"),
    CASE("max_pool" ROW(f32, 3) "kernel=2 stride=2 pad=1 ceil=1", "5 4 3", "5 4"),
    CASE("max_pool" ROW(f32, 2) "kernel=3 stride=2 ceil=1", "4 5", "5"),
    CASE("avg_pool" ROW(f32, 5) "adaptive=3", "1 3 5 10 20", "2 6 15"),
    CASE("avg_pool" ROW(f32, 2) "adaptive=3", "1 3", "1 2 3"),
    CASE("avg_pool type=f32 shape=0x5x5x2 kernel=3", "", ""),
    /* These end only if the padding is never walked. */
    CASE("avg_pool type=f32 shape=1x2x2x1 kernel=1099511627776 stride=1 pad=same", "1 2 3 6", "3*4"),
    CASE("avg_pool type=u8 shape=1x1x2x1 kernel=4194304 pad=same count_pad=1 quant=1,77", "0 255", "77"),
    CASE("max_pool type=s8 shape=1x3x2 kernel=2 stride=1 in_pitch=3 out_pitch=4",
         "1 -2 127 3 -4 127 0 -1", "3 -2 99 99 3 -1"),
    CASE("sum type=s32 shape=2x3x2 axes=0,-1", TWELVE, "18 26 34"),
    CASE("sum type=s32 shape=1x2x1x3x1x1x2x1 axes=3,3,-8 keep_dims=1", TWELVE, "9 12 27 30"),
    CASE("sum_square type=f32 shape=3 axes=none", "1 -2 3", "1 4 9"),
    CASE("mean type=f32 shape=scalar", "2.5", "2.5"),
};

static const written_case floats[] = {
    CASE("l2_pool" ROW(f32, 4) "kernel=2", "1 -7 17 7", "5 13"),
    CASE("l2_pool" ROW(f32, 2) "kernel=3 stride=1 pad=1", "1 -7", "5 5"),
    CASE("lp_pool" ROW(f32, 2) "kernel=2", "5 -12", "13"),
    CASE("lp_pool" ROW(f32, 3) "kernel=3 p=3", "3 -4 5", "6"),
    CASE("lp_pool" ROW(f32, 3) "kernel=3 p=1", "3 -4 5", "12"),
    CASE("lp_pool" ROW(f32, 8) "kernel=8 p=1.5", "4*8", "16"),
    CASE("lp_pool" ROW(f32, 4) "kernel=2 p=2000", "1 -8 0.25 0.125", "8 0.25"),
    CASE("mean type=f32 shape=2x2 axes=0", "1 2 4 -8", "2.5 -3"),
    CASE("sum type=f32 shape=3", "0.5 -2 8", "6.5"),
    CASE("max type=f32 shape=3", "-3 -0.5 -8", "-0.5"),
    CASE("min type=f32 shape=3", "3 0.5 8", "0.5"),
    CASE("prod type=f32 shape=3", "0.5 -3 5", "-7.5"),
    CASE("prod type=f32 shape=2x40 axes=1", "0x1p100*20 0x1p-100*20 1e30*39 0", "1 0"),
    CASE("l1 type=f32 shape=3", "0.5 -3 5", "8.5"),
    CASE("l2 type=f32 shape=3", "2 -3 6", "7"),
    CASE("sum_square type=f32 shape=3", "2 -3 6", "49"),
    CASE("log_sum type=f32 shape=3x2 axes=1", "5 -3 1 -1 -1 -1", "0.693147180559945 -inf nan"),
    CASE("log_sum_exp type=f32 shape=4x2 axes=1", "0 0 5000 5000 -inf -inf inf 1",
         "0.693147180559945 5000.693147180560 -inf inf"),
    CASE("var type=f32 shape=4", "1 3 5 7", "5"),
    CASE("var type=f32 shape=4 correction=1.5", "1 3 5 7", "8"),
    CASE("var type=f32 shape=2x2 axes=1 correction=3", "1 3 5 5", "inf nan"),
    CASE("std type=f32 shape=3 correction=1", "16000000 16000002 16000004", "2"),
    /* NaN and infinities */
    CASE("max_pool" ROW(f32, 9) "kernel=3", "nan 1 2 1 nan 2 1 2 nan", "nan*3"),
    CASE("max_pool" ROW(f16, 2) "kernel=2 pad=1", "-inf -65504", "-inf -65504"),
    CASE("min type=bf16 shape=2x2 axes=1", "-inf nan inf inf", "nan inf"),
    CASE("avg_pool" ROW(f32, 6) "kernel=2 stride=1", "inf -inf 1 3 nan 1", "nan -inf 2 nan nan"),
    CASE("avg_pool" ROW(f32, 5) "kernel=2 stride=1", "0x1p100 1 2 4 8", "0x1p99 1.5 3 6"),
    CASE("prod type=f32 shape=2x2 axes=1", "0 inf -2 inf", "nan -inf"),
    CASE("log_sum_exp type=f32 shape=2", "inf nan", "nan"),
    CASE("std type=f32 shape=2", "inf 1", "nan"),
    /* Clamps */
    CASE("sum type=f32 shape=5 axes=none act=relu", "-inf -1 7 inf nan", "0 0 7 inf nan"),
    CASE("sum type=f32 shape=3 axes=none act=relu1", "-3 0.5 3", "-1 0.5 1"),
    CASE("max type=f16 shape=4 axes=none act=relu6 clamp=-2,4.5", "-1 3 5 nan", "0 3 4.5 nan"),
    /* Accumulators wider than the type; one rounding, to even */
    CASE("avg_pool type=f16 shape=1x100x100x1 kernel=global", "3*10000", "3"),
    CASE("mean type=f16 shape=4", "60000*4", "60000"),
    CASE("sum type=bf16 shape=1024", "1*1024", "1024"),
    CASE("sum type=f16 shape=3x3 axes=1", "2048 1 0 2048 3 0 2048 1 0x1p-14", "2048 2052 2050"),
    CASE("sum type=bf16 shape=3x3 axes=1", "256 1 0 256 3 0 256 1 0x1p-20", "256 260 258"),
    CASE("sum type=f16 shape=2x2 axes=1", "65504 15 65504 16", "65504 inf"),
    CASE("mean type=f32 shape=3000000", "0.7*3000000", "0.7"),
};

#define TIES " type=s8 shape=6x2 axes=1 "
#define HALVES "0 1 1 2 2 3 0 -1 -1 -2 -2 -3"
static const written_case integers[] = {
    CASE("mean" TIES "round=away", HALVES, "1 2 3 -1 -2 -3"),
    CASE("mean" TIES "round=zero", HALVES, "0 1 2 0 -1 -2"),
    CASE("mean" TIES "round=even", HALVES, "0 2 2 0 -2 -2"),
    CASE("mean type=s32 shape=2x3 axes=1 round=even", "1 2 2 -1 -1 -2", "2 -1"),
    /* With equal quantization the raw codes are rounded; otherwise the centred ones. */
    CASE("avg_pool" ROW(u8, 2) "kernel=2 quant=1,100", "10 11", "11"),
    CASE("avg_pool" ROW(u8, 2) "kernel=2 quant=1,100 out_quant=1,101", "10 11", "11"),
    CASE("avg_pool" ROW(u8, 2) "kernel=2 quant=1,100 out_quant=1,101 round=zero", "10 11", "12"),
    CASE("mean type=u8 shape=3x2 axes=1 quant=1,1 round=even", "1 2 2 3 0 1", "2 2 0"),
    CASE("mean type=u8 shape=3x2 axes=1 quant=1,1 round=even_centered", "1 2 2 3 0 1", "1 3 1"),
    CASE("avg_pool" ROW(u8, 2) "kernel=4 pad=1 count_pad=1 quant=3,200", "10 30", "110"),
    CASE("avg_pool" ROW(u8, 2) "kernel=4 pad=1 count_pad=1 quant=1,20 out_quant=2,7", "30 50", "12"),
    /* 4/3 * 3/8 is exactly a half; rounding the mean first would give 0. */
    CASE("mean type=s8 shape=3 quant=3,0 out_quant=8,0", "1 1 2", "1"),
    CASE("mean type=s8 shape=2x2", "0 1 0 0", "0"),
    /* In binary32, 1/3 is a little over and 5/6 a little under. */
    CASE("max type=s8 shape=1 quant=1,0 out_quant=3,0 round=zero", "3", "1"),
    CASE("max type=s8 shape=1 quant=5,0 out_quant=6,0 round=zero", "6", "4"),
    CASE("max_pool" ROW(s8, 4) "kernel=2 quant=1,-8 out_quant=0.25,5", "-9 -10 100 2", "1 127"),
    CASE("min type=u8 shape=2 quant=1,10 out_quant=2,50 round=even", "5 9", "48"),
    CASE("max type=s16 shape=3 axes=none quant=1e30,0 out_quant=1e-30,4", "-1 0 1", "-32768 4 32767"),
    CASE("sum type=s16 shape=2 quant=1e-30,0 out_quant=1e30,4", "32767*2", "4"),
    /* litert, n = 4: h = floor(x/2 + 1/2), then h/2 with ties away, so 1/4 becomes 1. */
    CASE("mean type=s8 shape=4x4 axes=1 round=litert", "1 0*3 -1 0*3 -2 0*3 -3 0*3", "1 0 -1 -1"),
    /* n = 3: t = 1, m' = floor(2^31 / 3), e' = 0. */
    CASE("mean type=u8 shape=2x3 axes=1 quant=1,10 out_quant=1,3 round=litert", "11 12 12 9 9 8", "5 2"),
    CASE("sum type=u8 shape=3x2 axes=1 quant=1,100", "110 120 250 250 0 0", "130 255 0"),
    CASE("sum type=s8 shape=3 out_type=s8", "127 127 -128", "126"),
    CASE("max_pool" ROW(s8, 2) "kernel=2 pad=1", "-128 -7", "-128 -7"),
    /* Sums past 16 and 32 bits */
    CASE("avg_pool type=u8 shape=1x20x20x1 kernel=20", "255*400", "255"),
    CASE("avg_pool type=s16 shape=1x300x300x1 kernel=global", "-32768*90000", "-32768"),
    CASE("mean type=u8 shape=17000000", "255*17000000", "255"),
    CASE("mean type=s32 shape=3", "2147483647 2147483647 2147483644", "2147483646"),
    CASE("mean type=s64 shape=2", "9007199254740993 9007199254740997", "9007199254740995"),
    CASE("mean type=s64 shape=2", "9223372036854775807*2", "9223372036854775807"),
    CASE("mean type=s64 shape=3 round=zero", "-9223372036854775808*2 -1", "-6148914691236517205"),
    /* Saturating */
    CASE("prod type=s8 shape=3x12 axes=1 out_type=s8", "-128*11 1 -128*11 0 -1*9 2*3", "-128 0 -8"),
    CASE("l1 type=s8 shape=2x2 axes=1 out_type=s8", "-128 0 -3 4", "127 7"),
    CASE("sum_square type=u8 shape=2x2 axes=1 out_type=u8", "16 0 3 4", "255 25"),
    /* Wrapping */
    CASE("sum type=s32 shape=2", "2147483647 2", "-2147483647"),
    CASE("prod type=s32 shape=2", "65537 65537", "131073"),
    CASE("prod type=s64 shape=3", "4294967297 4294967297 -1", "-8589934593"),
    CASE("l1 type=s32 shape=2x2 axes=1", "-3 4 -2147483648 0", "7 -2147483648"),
    CASE("sum_square type=s64 shape=2", "4294967296 -3", "9"),
    /* 6/4 and -1/0.4 in binary32 are ties, which go away from zero. */
    CASE("max type=u8 shape=3 axes=none act=relu6 quant=4,10", "0 11 255", "10 11 12"),
    CASE("max type=s8 shape=2 axes=none act=relu1 quant=0.4,1", "-128 127", "-2 4"),
    CASE("max type=s8 shape=2 axes=none act=relu6 quant=1,0 out_quant=0.001,-5", "-1 1", "-5 127"),
    CASE("sum type=s32 shape=3 axes=none act=relu clamp=-5,40", "-9 20 50", "0 20 40"),
    CASE("any type=bool shape=3x2 axes=1", "0 0 0 2 1 1", "0 1 1"),
    CASE("all type=bool shape=3x2 axes=1", "0 0 0 2 4 2", "0 0 1"),
};

#define PAIRS " type=f32 shape=2x2x2 kernel=2 indices=1 "
static const written_case positions[] = {
    CASE("argmax type=f32 shape=3x3 axes=1", "1 5 5 -inf*3 9 nan nan", "1 0 1"),
    CASE("argmax type=f32 shape=3x3 axes=1 tie=last", "5 5 1 -inf*3 nan nan 9", "1 2 1"),
    CASE("argmin type=f16 shape=3x2 axes=0 index_type=s32", "2 -inf 1 nan 1 0", "1 1"),
    CASE("argmin type=u8 shape=2x3 axes=1 tie=last", "255*3 0 0 1", "2 1"),
    CASE("argmax type=s64 shape=2", "9007199254740992 9007199254740993", "1"),
    CASE("argmax type=f32 shape=2", "-0 0", "0"),
    CASE_WITH("max_pool type=f32 shape=1x2x3x1 kernel=2 stride=1 indices=1", "1 7 7 7 0 nan", "7 nan", .indices = "1 5"),
    CASE_WITH("max_pool type=f32 shape=1x2x2x1 kernel=2 pad=1 indices=1", "-inf*4", "-inf*4", .indices = "0 1 2 3"),
    CASE_WITH("max_pool" ROW(s8, 5) "kernel=2 stride=1 dilation=3 indices=1 act=relu", "-3 -1 9 -2 -4", "0 0", .indices = "3 1"),
    CASE_WITH("max_pool" PAIRS "index_type=s32", "1 4 3 2 5 8 7 6", "3 4 7 8", .indices = "1 0 1 0"),
    CASE_WITH("max_pool" PAIRS "index_base=tensor", "1 4 3 2 5 8 7 6", "3 4 7 8", .indices = "2 1 6 5"),
    CASE_WITH("max_pool" PAIRS "index_base=tensor layout=nchw", "1 4 3 2 5 8 7 6", "4 3 8 7", .indices = "1 2 5 6"),
    CASE_WITH("max_pool type=f32 shape=1x2x2x3x1 kernel=global indices=1", "0*10 1 0", "1", .indices = "10"),
    CASE_WITH("max_pool type=u8 shape=1x1x4 depth=2 indices=1 index_base=tensor", "1 2 4 3", "2 4", .indices = "1 2"),
    /* Pitches move neither the indices nor what they count. */
    CASE_WITH("max_pool" ROW(u8, 4) "kernel=2 indices=1 index_base=tensor in_pitch=2 out_pitch=2",
     "1 200 2 200 4 200 3", "2 99 4", .indices = "1 2"),
};

#define EMPTY(op, type, result) CASE(#op " type=" #type " shape=2x0 axes=1", "", result "*2")
static const written_case empty[] = {
    EMPTY(sum, f32, "0"),         EMPTY(sum, s64, "0"),            EMPTY(mean, f16, "nan"),
    EMPTY(prod, bf16, "1"),       EMPTY(prod, s32, "1"),           EMPTY(max, f32, "-inf"),
    EMPTY(min, f16, "inf"),       EMPTY(max, s8, "-128"),          EMPTY(min, s32, "2147483647"),
    EMPTY(any, bool, "0"),        EMPTY(all, bool, "1"),           EMPTY(l1, f32, "0"),
    EMPTY(l2, f32, "0"),          EMPTY(sum_square, s32, "0"),     EMPTY(log_sum, f32, "-inf"),
    EMPTY(var, f32, "nan"),       EMPTY(log_sum_exp, f32, "-inf"), EMPTY(std, f32, "nan"),
    CASE("sum type=u8 shape=0 quant=1,5 out_quant=2,9", "", "9"),
    CASE("min type=u8 shape=0 quant=1,5 out_quant=8,9", "", "255"),
    CASE("max type=f32 shape=0 act=relu", "", "0"),
    CASE("argmax type=f32 shape=0x3 axes=1", "", ""),
};

/* Inputs are in memory order, so a negative stride starts from the far end. */
static const written_case views[] = {
    CASE("sum type=s32 shape=2x3 axes=1 in_strides=1,2", "1 2 3 4 5 6", "9 12"),
    CASE("sum type=f32 shape=2x2 axes=0 in_strides=-3,1", "1 2 nan 10 20", "11 22"),
    CASE("sum type=s32 shape=5x2 axes=0 in_strides=0,-1", "1 2", "10 5"),
    CASE("sum type=s32 shape=3x2 axes=1 in_strides=1,1", "1 2 4 8", "3 6 12"),
    CASE("argmax type=f32 shape=4 in_strides=-1", "7 7 1 2", "2"),
    CASE("max type=u8 shape=3x2 axes=none out_strides=2,3", "1 2 3 4 5 6", "1 99 3 2 5 4 99 6"),
    CASE_WITH("max_pool type=u8 shape=1x4x1 kernel=2 indices=1 in_strides=0,-2,0 out_strides=1,3,1",
              "9 200 8 200 1 200 2", "2 99 99 9", .indices = "0 3"),
};

#define U64_MAX "18446744073709551615"
static const written_case types[] = {
    CASE("min_pool" ROW(u16, 3) "kernel=2 pad=1,0", "65535 40000 7", "65535 7"),
    CASE("sum_pool" ROW(f32, 3) "kernel=2 pad=1,0", "1 2 4", "1 6"),
    CASE("sum_pool" ROW(u8, 3) "kernel=2 pad=1,0 quant=1,100", "110 200 200", "110 255"),
    CASE("sum_pool" ROW(bool, 4) "kernel=2 out_type=s32", "0 7 255 1", "1 2"),
    CASE("max_pool" ROW(u64, 2) "kernel=2", "1 " U64_MAX, U64_MAX),
    CASE("argmin type=u32 shape=2", "4294967295 1", "1"),
    CASE("min type=u64 shape=0", "", U64_MAX),
    CASE("mean type=u32 shape=2", "4294967295 4294967293", "4294967294"),
    CASE("mean type=u64 shape=2x2 axes=1", "18446744073709551614 1 " U64_MAX " 5", "9223372036854775808 9223372036854775810"),
    CASE("max type=u64 shape=3 axes=none act=relu clamp=5,1e19", "1 9223372036854775809 " U64_MAX,
         "5 9223372036854775809 10000000000000000000"),
    CASE("l1 type=u64 shape=1", U64_MAX, U64_MAX),
    /* Into wide integers */
    CASE("sum type=u8 shape=300 out_type=u32", "255*300", "76500"),
    CASE("sum type=s8 shape=2 out_type=u32 clamp=9,inf", "-1 -2", "4294967293"),
    CASE("sum type=u32 shape=2 out_type=s64", "4294967295*2", "8589934590"),
    CASE("sum type=s64 shape=2 out_type=s32 act=relu", "4294967296 -3", "0"),
    CASE("prod type=s8 shape=3 out_type=s32", "-128*3", "-2097152"),
    CASE("l1 type=s32 shape=1 out_type=s64", "-2147483648", "2147483648"),
    CASE("sum_square type=u16 shape=2 out_type=u64", "65535*2", "8589672450"),
    /* Into floats */
    CASE("mean type=u8 shape=2 quant=0.25,7 out_type=f32", "0 3", "-1.375"),
    CASE("avg_pool" ROW(u8, 1) "kernel=2 pad=1,0 count_pad=1 quant=2,10 out_type=f16", "13", "3"),
    CASE("avg_pool" ROW(s32, 2) "kernel=2 divisor=8 out_type=f32 clamp=0,0.75", "3 4", "0.75"),
    CASE("mean type=bool shape=4 out_type=f64", "0 9 1 1", "0.75"),
    CASE("mean type=s32 shape=0 out_type=f32", "", "nan"),
    CASE("max type=u8 shape=0 out_type=f32", "", "-inf"),
    CASE("sum type=s32 shape=3 out_type=f32", "2147483647 -2147483646 2", "3"),
    CASE("sum type=u64 shape=2 out_type=f64", U64_MAX "*2", "0x1p65"),
    CASE("var type=s64 shape=2 out_type=f64", "9223372036854775807 9223372036854775806", "0.25"),
    CASE_WITH("max_pool" ROW(s32, 2) "kernel=2 indices=1 out_type=f32", "16777216 16777217", "16777216",
              .indices = "1"),
    /* 2^60 + 2^36 + 1 is just past a tie of binary32, and on it once it is a binary64. */
    CASE("max type=s64 shape=1 out_type=f32", "1152921573326323713", "0x1.000002p60"),
    CASE("max type=f64 shape=1 out_type=f16", "0x1.0020000000001p0", "0x1.004p0"),
    /* Past what binary32, and then binary64, can add */
    CASE("l2 type=f32 shape=2 out_type=f64", "0x3p100 0x4p100", "0x5p100"),
    CASE("l2 type=f64 shape=2x2 axes=1", "0x3p1000 0x4p1000 0x3p-1000 0x4p-1000", "0x5p1000 0x5p-1000"),
    CASE("sum type=f64 shape=1048577", "1 0x1p-70*1048576", "0x1.0000000000004p0"),
    CASE("prod type=f64 shape=80", "0x1p1000*40 0x1p-1000*40", "1"),
    CASE("std type=f64 shape=2", "0x1p52 0x1.0000000000001p52", "0.5"),
    CASE("min type=f64 shape=1 clamp=0.1,1", "0", "0.1"),
};

#define LN2 "0.6931471805599453"
static const written_case operands[] = {
    CASE_WITH("mean type=f32 shape=2x3 axes=1 mask=2x3", "1 nan 4 5 6 7", "2.5 nan", .mask = "1 0 2 0*3"),
    CASE_WITH("sum type=f32 shape=2x3x2 axes=1 mask=2x3x1", TWELVE, "4 6 0 0", .mask = "1 1 0*4"),
    CASE_WITH("max type=f32 shape=2x2 axes=0 mask=1x2 in_strides=1,2", "1 2 inf nan", "2 -inf", .mask = "1 0"),
    CASE("softmax type=f32 shape=2x3 axes=1", "5000 -inf 5000 -inf*3", "0.5 0 0.5 nan*3"),
    CASE("softmax type=f32 shape=2x2 axes=0", "0 inf 1 1", "0.2689414213699951 nan 0.7310585786300049 nan"),
    CASE("softmax type=f32 shape=2x0 axes=1", "", ""),
    CASE("log_softmax type=f32 shape=3", "-1e30 -1e30 -inf", "-" LN2 " -" LN2 " -inf"),
    CASE("layer_norm type=f32 shape=2x2 axes=1 eps=3", "16000000 16000002 7 7", "-0.5 0.5 0 0"),
    CASE("layer_norm type=f64 shape=2 eps=0", "0x1p52 0x1.0000000000001p52", "-1 1"),
    CASE("layer_norm type=f32 shape=2", "0 0x1p-7", "-0.7772375494310154 0.7772375494310154"),
    CASE_WITH("layer_norm type=f16 shape=2x2x2 axes=0,2 eps=0 weight=1 bias=1", "0 2 5 5 2 0 9 9",
              "9 22 9 18 33 36 33 44", .weight = "1 2 3 4", .bias = "10 20 30 40"),
    CASE_WITH("rms_norm type=f32 shape=2 eps=39 weight=1", "1 -7", "0.25 -3.5", .weight = "2 4"),
    CASE("l2_normalize type=f32 shape=3x2 axes=1 eps=2", "3 -4 0 1 nan 0", "0.6 -0.8 0 0.5 nan nan"),
    CASE("l2_normalize type=f32 shape=2 in_strides=-1 out_type=f64", "0 0x1p-60", "8.673617379884035e-07 0"),
};

static const written_case shaped_operands[] = {
    /* Each row normalizes to -1 1, or to 1 -1. */
    CASE_WITH("layer_norm type=f32 shape=2x2x2 axes=2 eps=0 weight=1 weight_shape=1x2x1 bias=1 bias_shape=2x1x1",
              "0 2 9 5 4 8 1 0", "8 12 13 7 18 22 23 17", .weight = "2 3", .bias = "10 20"),
    /* Two groups of two channels, and then the same with the channels last. */
    CASE_WITH("layer_norm type=f32 shape=1x2x2x2 axes=2,3 eps=0 weight=1 weight_shape=1x2x2x1",
              "0 2 2 0 5 5 9 9", "-1 1 2 -2 -3 -3 4 4", .weight = "1 2 3 4"),
    CASE_WITH("layer_norm type=f32 shape=1x2x2x2 axes=1,3 eps=0 weight=1 weight_shape=1x1x2x2",
              "0 2 5 9 2 0 5 9", "-1 2 -3 4 1 -2 -3 4", .weight = "1 2 3 4"),
    CASE_WITH("layer_norm type=f32 shape=2x2 axes=0 eps=0 in_strides=1,2 weight=1 bias=1 bias_shape=2x2",
              "0 2 7 1", "8 22 33 37", .weight = "2 3", .bias = "10 20 30 40"),
    /* f16 holds neither this weight nor this bias, but it holds the results. */
    CASE_WITH("rms_norm type=f16 shape=2 eps=65535 weight=1 weight_type=f32", "1 -1", "512 -1",
              .weight = "131072 256"),
    CASE_WITH("layer_norm type=f16 shape=2 eps=0 weight=1 weight_type=bf16 bias=1 bias_type=f32", "0 2", "0.5 3",
              .weight = "0x1p20 2", .bias = "1048576.5 1"),
    CASE_WITH("rms_norm type=f32 shape=2 eps=1 weight=1 weight_shape=1 weight_type=f64", "0x1p-100 0", "0x1p100 0",
              .weight = "0x1p200"),
    CASE_WITH("rms_norm type=f32 shape=scalar eps=0 weight=1 weight_shape=scalar", "-4", "-3", .weight = "3"),
};

#define SOME " shape=4 mask=4 "
#define NOT_THE_SECOND .mask = "1 0 1 1"
static const written_case absent[] = {
    CASE("mean type=f32 shape=2x3 axes=1 skip_nan=1", "1 nan 4 nan nan 7", "2.5 7"),
    CASE("sum type=f16 shape=3 skip_nan=1", "inf nan -inf", "nan"),
    CASE("prod type=bf16 shape=3 skip_nan=1", "3 nan -2", "-6"),
    CASE("var type=f64 shape=4 skip_nan=1 correction=1", "1 nan 3 8", "13"),
    CASE("var type=f32 shape=2 skip_nan=1 correction=1", "nan 3", "nan"),
    CASE("log_sum_exp type=f32 shape=3 skip_nan=1", "0 nan 0", LN2),
    CASE_WITH("l2 type=f32 skip_nan=1" SOME, "3 100 nan -4", "5", NOT_THE_SECOND),
    CASE_WITH("max type=f32" SOME, "3 100 nan -4", "nan", NOT_THE_SECOND),
    CASE_WITH("std type=u16 out_type=f32 shape=3 mask=3", "1 60000 5", "2", .mask = "1 0 1"),
    CASE_WITH("mean type=s32" SOME, "1 100 2 -8", "-2", NOT_THE_SECOND),
    CASE_WITH("prod type=u8 out_type=u8" SOME, "2 0 3 4", "24", NOT_THE_SECOND),
    CASE_WITH("l1 type=s64" SOME, "-2 9 3 -4", "9", NOT_THE_SECOND),
    CASE_WITH("any type=bool" SOME, "0 1 0 0", "0", NOT_THE_SECOND),
    CASE_WITH("all type=bool" SOME, "1 0 1 1", "1", NOT_THE_SECOND),
    /* Only the present codes lose their zero point: (2 + 4 + 6) / 2 + 7, and then a third of that 6. */
    CASE_WITH("sum type=u8 quant=1,10 out_quant=2,7" SOME, "12 200 14 16", "13", NOT_THE_SECOND),
    CASE_WITH("mean type=u8 quant=1,10 out_quant=2,7" SOME, "12 200 14 16", "9", NOT_THE_SECOND),
    CASE_WITH("max type=s8 quant=1,10 out_quant=2,7" SOME, "12 100 14 16", "10", NOT_THE_SECOND),
    /* LiteRT's mean of 1 0 0 0 is 1. Over five it would be 0. */
    CASE_WITH("mean type=u8 round=litert shape=5 mask=5", "1 0 0 0 0", "1", .mask = "1 1 0 1 1"),
    /* What is present wins, even if it is the least that the type holds. */
    CASE_WITH("argmax type=f32 shape=3 mask=3", "5 -inf -inf", "1", .mask = "0 1 1"),
    CASE_WITH("argmin type=u8 shape=3 mask=3", "0 255 255", "1", .mask = "0 1 1"),
    CASE_WITH("argmax type=s8 shape=3 mask=3 tie=last", "-128 -128 -128", "1", .mask = "1 1 0"),
    CASE("argmin type=f16 shape=4 skip_nan=1 tie=last", "nan 2 2 nan", "2"),
    /* The windows are (pad 3 x), (x 9 12) and (12 pad overhang). */
    CASE("avg_pool" ROW(f32, 4) "kernel=3 stride=2 pad=1 ceil=1 skip_nan=1", "3 nan 9 12", "3 10.5 12"),
    CASE("avg_pool" ROW(f32, 4) "kernel=3 stride=2 pad=1 ceil=1 count_pad=1 skip_nan=1", "3 nan 9 12", "1.5 10.5 6"),
    CASE_WITH("avg_pool" ROW(u8, 4) "kernel=3 stride=2 pad=1 ceil=1 count_pad=1 quant=1,10 mask=1x4x1",
              "14 255 20 30", "12 25 20", NOT_THE_SECOND),
    CASE("avg_pool" ROW(f32, 2) "kernel=2 divisor=4 skip_nan=1", "nan 6", "1.5"),
    CASE("l2_pool" ROW(f32, 3) "kernel=3 skip_nan=1", "1 nan -7", "5"),
    CASE_WITH("lp_pool" ROW(f32, 4) "kernel=global p=3 mask=1x4x1", "3 1e30 4 -5", "6", NOT_THE_SECOND),
    CASE_WITH("min_pool type=s16 shape=1x2x4 layout=nchw adaptive=2 mask=1x1x4", "5 1 7 8 -1 -9 3 2", "5 7 -1 2",
              NOT_THE_SECOND),
    CASE_WITH("sum_pool type=f32 shape=1x4x2 kernel=2 stride=1 dilation=2 mask=1x4x1", "1 2 3 4 5 6 7 8", "6 8 7 8",
              NOT_THE_SECOND),
    CASE_WITH("max_pool type=u8 shape=1x1x4 depth=2 indices=1 index_base=tensor mask=1x1x4", "0 9 4 5", "0 5",
              .indices = "0 3", NOT_THE_SECOND),
    CASE_WITH("softmax type=f32 shape=2x3 axes=1 mask=1x3", "7 nan 7 inf 1 2", "0.5 0 0.5 nan 0 nan", .mask = "1 0 1"),
    CASE_WITH("log_softmax type=f32 shape=3 mask=3", "7 inf 7", "-" LN2 " -inf -" LN2, .mask = "1 0 1"),
};

#define NONE(problem, result) CASE_WITH(problem " shape=1x2x1 mask=1x1x1", "1 1", result, .mask = "0")
#define NANS(problem, result) CASE(problem " type=f32 shape=1x2x1 skip_nan=1", "nan nan", result)
static const written_case nothing_present[] = {
    NANS("mean", "nan"),         NANS("sum", "0"),          NANS("prod", "1"),
    NANS("max", "nan"),          NANS("min", "nan"),        NANS("max clamp=0,1", "nan"),
    NANS("argmax axes=1", "-1"), NANS("l1", "0"),           NANS("l2", "0"),
    NANS("sum_square", "0"),     NANS("log_sum", "-inf"),   NANS("log_sum_exp", "-inf"),
    NANS("var", "nan"),          NANS("std", "nan"),        NANS("sum clamp=2,3", "2"),
    NANS("avg_pool kernel=2", "nan"),
    NANS("avg_pool kernel=2 divisor=3", "0"),
    NANS("avg_pool kernel=3 pad=1,0 count_pad=1", "0"),
    NANS("avg_pool kernel=2 count_pad=1", "nan"),
    NANS("sum_pool kernel=2", "0"),
    NANS("min_pool kernel=2", "nan"),
    NANS("l2_pool kernel=2", "nan"),
    NANS("lp_pool kernel=2 p=1.5", "0"),
    NANS("lp_pool kernel=2 p=3", "0"),
    NONE("max type=f32", "-inf"),
    NONE("max type=f32 skip_nan=1", "nan"),
    NONE("max type=f32 act=relu", "0"),
    NONE("min type=u8 out_type=f32", "inf"),
    NONE("max type=s8 quant=1,0 out_quant=4,9", "-128"),
    NONE("min_pool type=u16 kernel=2 clamp=0,700", "700"),
    NONE("argmin type=u64 axes=1 index_type=s32", "-1"),
    NONE("mean type=s64", "0"),
    NONE("mean type=s32 clamp=5,6", "5"),
    NONE("mean type=u8 quant=2,10", "10"),
    NONE("mean type=u8 quant=2,10 out_quant=1,7 round=litert", "7"),
    NONE("mean type=u8 quant=2,10 out_type=f32", "nan"),
    NONE("avg_pool type=s8 kernel=2 quant=2,10 out_quant=1,-7", "-7"),
    NONE("sum type=u8 quant=2,10 out_quant=1,7", "7"),
    NONE("prod type=s32", "1"),
    NONE("any type=bool", "0"),
    NONE("all type=bool", "1"),
    NONE("softmax type=f32", "0 0"),
    NONE("log_softmax type=f16", "-inf -inf"),
    CASE_WITH("max_pool type=f32 shape=2x2x1 kernel=2 indices=1 index_base=tensor skip_nan=1", "1 nan nan nan", "1 nan",
              .indices = "0 -1"),
    CASE_WITH("max_pool" ROW(s8, 4) "kernel=2 indices=1 index_type=s32 mask=1x4x1", "1 -128 3 4", "-128 -128",
              .indices = "1 -1", .mask = "0 1 0 0"),
};

static const written_case backward[] = {
    CASE("avg_pool_grad" ROW(f32, 5) "kernel=2", "2 6", "1 1 3 3 0"),
    CASE("avg_pool_grad" ROW(f32, 4) "kernel=3 stride=2 pad=1 ceil=1", "2 6 5", "1 3 2 7"),
    CASE("avg_pool_grad" ROW(f32, 4) "kernel=3 stride=2 pad=1 ceil=1 count_pad=1", "3 6 8", "1 3 2 6"),
    CASE("avg_pool_grad" ROW(f32, 4) "kernel=2 stride=1 dilation=2 divisor=4", "4 nan", "1 nan 1 nan"),
    CASE("avg_pool_grad" ROW(f32, 2) "adaptive=3", "1 4 8", "3 10"),
    CASE("avg_pool_grad type=f32 shape=1x2x2x1 layout=nchw kernel=global in_strides=0,-1,0,0", "2 8", "4 4 1 1"),
    CASE_WITH("max_pool_grad" ROW(f32, 4) "kernel=2 stride=1", "1 2 4", "0 3 0 4", .indices = "1 1 3"),
    CASE_WITH("max_unpool" ROW(f32, 4) "kernel=2 stride=1", "1 2 4", "0 2 0 4", .indices = "1 1 3"),
    /* A gradient ignores an index outside its own window, and unpooling follows it. */
    CASE_WITH("max_pool_grad" ROW(f32, 8) "kernel=2", "nan 2 4 8", "0*7 8", .indices = "2 -1 4294967300 7"),
    CASE_WITH("max_unpool" ROW(f32, 3) "kernel=2 dilation=2", "5", "0 5 0", .indices = "1"),
    CASE_WITH("max_unpool" ROW(f32, 4) "kernel=2", "5 7", "5 7 0 0", .indices = "0 1"),
    CASE_WITH("max_unpool type=f32 shape=1x4x2 kernel=2", "1 2 3 4", "3 0 0 0 0 0 1 4", .indices = "3 3 0 3"),
    CASE_WITH("max_unpool type=f32 shape=2x2x2 kernel=2 index_base=tensor index_type=s32", "3 4 7 8",
              "0 4 3 0 0 8 7 0", .indices = "2 1 6 5"),
    CASE_WITH("max_unpool type=f32 shape=1x1x4 depth=2 index_base=tensor", "2 4", "0 2 4 0", .indices = "1 2"),
};

static const written_case fused[] = {
    CASE_WITH("softmax type=f32 shape=2x3 axes=1 beta=-2 bias=1", "1 2 -9 5 6 nan", "0.5 0.5 0 nan*3", .bias = "0 2 -inf"),
    CASE_WITH("log_softmax type=f16 shape=3 beta=0 bias=1 mask=3", "7 9 inf", "0 -1000 -inf", .bias = "0 -1000 0", .mask = "1 1 0"),
    CASE("softmax type=f64 shape=4 beta=1e300", "1e300 2e300 -1e308 2e300", "0 0.5 0 0.5"),
    /* 2048 + 1 + 1 is added in binary32, and rounded once; 2^24 + 1 - 1 is added in order. */
    CASE_WITH("rms_norm type=f16 shape=2 eps=0 residual=1 shift=1 keep_sum=1", "2048 -2050", "1 -1",
              .residual = "1 -0.5", .shift = "1 0", .sum = "2050 -2050"),
    CASE_WITH("layer_norm type=f32 shape=2 eps=0 residual=1 shift=1 keep_sum=1", "16777216 16777216", "-1 1",
              .residual = "1 0", .shift = "-1 0", .sum = "16777215 16777216"),
    CASE_WITH("rms_norm type=f32 shape=2x2 axes=1 eps=0 weight=1 weight_shape=2x1 shift=1", "1 1 1 1", "3 3 -4 -4",
              .weight = "3 4", .shift = "1 -2"),
    CASE("softmax type=s8 shape=2x4 axes=1", "5*4 127 -128*3", "-64*4 127 -128*3"),
    CASE_WITH("softmax type=u8 shape=2x3 axes=1 mask=2x3 beta=-1 out_quant=0.01,7", "9 9 0 1 2 3", "57 57 7*4", .mask = "1 1 0*4"),
};

static const written_case selected[] = {
    CASE_WITH("top_k type=f32 shape=7 k=6 indices=1", "-0 inf 0 nan -inf inf -1", "nan inf inf 0 0 -1", .indices = "3 1 5 0 2 6"),
    CASE_WITH("top_k type=f16 shape=5 k=5 smallest=1 indices=1", "nan 0 -0 -nan -2", "-2 0 0 nan nan", .indices = "4 1 2 0 3"),
    CASE_WITH("top_k type=s8 shape=3x2 axes=0 k=2 indices=1 index_type=s32", "1 -128 7 -3 7 -3", "7 -3 7 -3", .indices = "1 1 2 2"),
    CASE("top_k type=u64 shape=3 k=2", "1 18446744073709551615 9223372036854775807", "18446744073709551615 9223372036854775807"),
    CASE("top_k type=u8 shape=3 k=1 quant=0.5,10 out_type=f32", "3 20 11", "5"),
    CASE("top_k type=f32 shape=2x2 axes=1 k=0", "1 2 3 4", ""),
    CASE("quantile type=f32 shape=2x4 axes=1", "9 1 4 2 1 nan 2 3", "3 nan"),
    CASE("quantile type=f32 shape=2x4 axes=1 skip_nan=1 q=0.25", "nan*4 1 nan 2 3", "nan 1.5"),
    CASE_WITH("quantile type=u8 shape=2x3 mask=1x3 out_type=f32", "1 200 2 8 200 4", "3", .mask = "1 0 1"),
    CASE("quantile type=f32 shape=4x2 axes=1", "1 inf -inf inf inf inf -3e38 3e38", "inf nan inf 0"),
    /* In binary64, 0.1 times 10 is 1, so the third element has no part in it. */
    CASE("quantile type=f32 shape=11 q=0.1", "1 2 inf*9", "2"),
    CASE("quantile type=f64 shape=2x0 axes=1", "", "nan nan"),
};

static const written_case running[] = {
    CASE("cumsum type=f32 shape=2x3 axes=1", "1 2 3 inf 1 -inf", "1 3 6 inf inf nan"),
    CASE("cumsum type=f32 shape=3x2 axes=0 exclusive=1", "1 2 3 4 nan 6", "0 0 1 2 4 6"),
    CASE("cumsum type=s32 shape=3 exclusive=1 reverse=1", "5 2147483647 1", "-2147483648 1 0"),
    CASE("cumsum type=f32 shape=4", "3e38 3e38 -3e38 -3e38", "3e38 inf 3e38 0"),
    CASE("cumsum type=s8 shape=3 out_type=s8", "100 100 -100", "100 127 100"),
    CASE("cumsum type=bool shape=3 reverse=1 out_type=s64", "2 0 1", "2 1 1"),
};
/* clang-format on */

static bool same_element(clpool_type type, const void *got, const void *want, int64_t at)
{
    if (!clp_type_in(type, CLP_FLOATS))
        return clp_load_integer(type, got, at) == clp_load_integer(type, want, at);
    const double a = clp_load_real(type, got, at);
    const double b = clp_load_real(type, want, at);
    return a == b || (isnan(a) && isnan(b));
}

static void check_case(const written_case *written)
{
    loaded_case want = load_case(written), got = load_case(written);
    const clp_layer *layer = &want.layer;
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        if (layer->tensors[role].is_written)
            memset(got.memory[role], UNTOUCHED, clp_tensor_bytes(&layer->tensors[role]));
    ASSERT_OK(clpool_reference_tensors(&layer->problem, &got.tensors, &error));
    for (int64_t at = 0; at < layer->tensors[CLP_OUTPUT].span; at++)
        ck_assert_msg(
            same_element(layer->info.output_type, got.tensors.output, want.tensors.output, at),
            "%s: element %d is wrong", written->problem, (int)at);
    ck_assert_mem_eq(got.tensors.indices, want.tensors.indices, layer->info.indices_bytes);
    ck_assert_mem_eq(got.tensors.sum, want.tensors.sum, layer->info.sum_bytes);
    ASSERT_OK(clpool_verify_tensors(&layer->problem, &want.tensors, NULL, &error));
    free_case(&got);
    free_case(&want);
}

START_TEST(a_normalization_may_overwrite_its_input)
{
    loaded_case apart = sample_case("layer_norm type=f32 shape=5x3x4 axes=0,2 weight=1 bias=1");
    const clpool_problem *problem = &apart.layer.problem;
    ASSERT_OK(clpool_reference_tensors(problem, &apart.tensors, &error));
    clpool_tensors in_place = apart.tensors;
    in_place.output = apart.memory[CLP_INPUT];
    ASSERT_OK(clpool_reference_tensors(problem, &in_place, &error));
    ck_assert_mem_eq(in_place.output, apart.tensors.output, apart.layer.info.output_bytes);

    ASSERT_FAILS(clpool_verify_tensors(problem, &in_place, NULL, &error), CLPOOL_INVALID_ARGUMENT,
                 "copy");
    apart.layer.problem.out_type = CLPOOL_TYPE_F16;
    ASSERT_FAILS(clpool_reference_tensors(problem, &in_place, &error), CLPOOL_INVALID_ARGUMENT,
                 "overlap");
    free_case(&apart);
}
END_TEST

#define TEST_TABLE(table)                                                                          \
    START_TEST(test_##table)                                                                       \
    {                                                                                              \
        check_case(&(table)[_i]);                                                                  \
    }                                                                                              \
    END_TEST

TEST_TABLE(geometry)
TEST_TABLE(floats)
TEST_TABLE(integers)
TEST_TABLE(positions)
TEST_TABLE(empty)
TEST_TABLE(views)
TEST_TABLE(types)
TEST_TABLE(operands)
TEST_TABLE(shaped_operands)
TEST_TABLE(absent)
TEST_TABLE(nothing_present)
TEST_TABLE(backward)
TEST_TABLE(fused)
TEST_TABLE(selected)
TEST_TABLE(running)

Suite *make_suite(void)
{
    Suite *suite = suite_create("reference");
    TCase *values = add_case(suite, "values");
    tcase_add_loop_test(values, test_geometry, 0, CLP_COUNT_OF(geometry));
    tcase_add_loop_test(values, test_floats, 0, CLP_COUNT_OF(floats));
    tcase_add_loop_test(values, test_integers, 0, CLP_COUNT_OF(integers));
    tcase_add_loop_test(values, test_positions, 0, CLP_COUNT_OF(positions));
    tcase_add_loop_test(values, test_empty, 0, CLP_COUNT_OF(empty));
    tcase_add_loop_test(values, test_views, 0, CLP_COUNT_OF(views));
    tcase_add_loop_test(values, test_types, 0, CLP_COUNT_OF(types));
    tcase_add_loop_test(values, test_operands, 0, CLP_COUNT_OF(operands));
    tcase_add_loop_test(values, test_shaped_operands, 0, CLP_COUNT_OF(shaped_operands));
    tcase_add_loop_test(values, test_absent, 0, CLP_COUNT_OF(absent));
    tcase_add_loop_test(values, test_nothing_present, 0, CLP_COUNT_OF(nothing_present));
    tcase_add_loop_test(values, test_backward, 0, CLP_COUNT_OF(backward));
    tcase_add_loop_test(values, test_fused, 0, CLP_COUNT_OF(fused));
    tcase_add_loop_test(values, test_selected, 0, CLP_COUNT_OF(selected));
    tcase_add_loop_test(values, test_running, 0, CLP_COUNT_OF(running));
    tcase_add_test(values, a_normalization_may_overwrite_its_input);
    add_bound_tests(add_case(suite, "bounds"));
    add_absence_tests(add_case(suite, "absence"));
    add_fusion_tests(add_case(suite, "fusion"));
    add_format_tests(add_case(suite, "formats"));
    add_verify_tests(add_case(suite, "verify"));
    return suite;
}
