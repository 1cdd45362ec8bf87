/* Copies one view into another, element by element, and casts as NumPy does. The views may have
 * any rank, byte strides, alignment and byte order.
 *
 * Needs SOURCE_BITS and TARGET_BITS, unsigned types of each element's size; SOURCE_IS_PLAIN and
 * TARGET_IS_PLAIN, for aligned elements in the device's byte order; SOURCE_IS_SWAPPED and
 * TARGET_IS_SWAPPED; DECODE, APPLY and ENCODE, the names of macros below; RUN; OCTAVES; IS_WIDE;
 * and HAS_OTHER, if APPLY takes an element of a third view, which is plain and of the source's
 * type.
 *
 * The table holds the number of runs, the number of outer axes and the bits of APPLY's parameter,
 * then a size and the source's, target's and other's strides for each axis, innermost first. */
#if IS_WIDE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#define real_from_table(bits) as_double(bits)
#else
typedef float real;
#define real_from_table(bits) as_float((uint)(bits))
#endif

static float decode_f16(ushort bits)
{
    return vload_half(0, (const half *)&bits);
}

static ushort encode_f16(real value)
{
    ushort bits;
    vstore_half_rte(value, 0, (half *)&bits);
    return bits;
}

static ushort encode_bf16(float value)
{
    const uint bits = as_uint(value);
    return isnan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

#define decode_bool(bits) ((bits) != 0)
#define decode_unsigned(bits) (bits)
#define decode_s8 as_char
#define decode_s16 as_short
#define decode_s32 as_int
#define decode_s64 as_long
#define decode_bf16(bits) as_float((uint)(bits) << 16)
#define decode_f32 as_float
#define decode_f64 as_double

/* (x / scale)^order, which is at most 1. The ratio itself may be out of range. */
static real relative_power(real x, real order, real scale)
{
    int exponent, scale_exponent;
    const real digits = frexp(x, &exponent), scale_digits = frexp(scale, &scale_exponent);
    const real octaves = log2(digits / scale_digits) + (exponent - scale_exponent);
    /* Division need not be exact, and a large order would magnify that. */
    return x == scale ? 1 : exp2(fmin(octaves * order, (real)0));
}

/* scale * total^(1 / order). The root alone may be out of range. */
static real scaled_root(real total, real order, real scale)
{
    if (!isfinite(scale) || scale == 0)
        return scale;
    int exponent;
    const real digits = frexp(scale, &exponent);
    const real octaves = clamp(log2(total) / order, (real)-OCTAVES, (real)OCTAVES);
    return ldexp(digits * exp2(octaves - rint(octaves)), exponent + (int)rint(octaves));
}

/* A variance of n elements, or its root, with n - correction in the place of n. */
static real corrected(real x, real correction, real n, bool is_root)
{
    const real factor = n / (n - correction);
    return n <= correction ? NAN : n == 0 ? 0 : x * (is_root ? sqrt(factor) : factor);
}

#define apply_copy(x, bits, other) (x)
#define apply_one(x, bits, other) 1
#define apply_is_number(x, bits, other) !isnan(x)
/* The other's sign bit does not count. */
#define apply_neither_zero(x, bits, other) ((x) != 0 && (SOURCE_BITS)((other) << 1) != 0)
#define apply_replace_nan(x, bits, other) (isnan(x) ? real_from_table(bits) : (x))
#define apply_magnitude(x, bits, other) fabs((real)(x))
#define apply_divide(x, bits, other) ((x) / (other))
/* Of 64-bit integers, by the other's counts or else by the parameter. */
#define apply_quotient(x, count, other) ((x) / max(HAS_OTHER ? (long)(other) : (count), 1L))
/* Ties go away from zero. */
#define apply_nearest_quotient(x, bits, n) ((2 * (x) + ((x) < 0 ? -(n) : (n))) / max(2 * (n), 1L))
#define apply_corrected_var(x, bits, n) corrected(x, real_from_table(bits), n, false)
#define apply_corrected_std(x, bits, n) corrected(x, real_from_table(bits), n, true)
#define apply_relative_power(x, bits, other) relative_power(x, real_from_table(bits), other)
#define apply_scaled_root(x, bits, other) scaled_root(x, real_from_table(bits), other)

#define encode_bool(x) ((x) != 0)
#define encode_integer(x) ((x) < 0 ? (ulong)(long)(x) : (ulong)(x))
#define encode_f32(x) as_uint((float)(x))
#define encode_f64(x) as_ulong((double)(x))

static SOURCE_BITS load(global const uchar *at)
{
    if (SOURCE_IS_PLAIN)
        return *(global const SOURCE_BITS *)at;
    SOURCE_BITS bits;
    for (uint i = 0; i < sizeof bits; i++)
        ((uchar *)&bits)[i] = at[SOURCE_IS_SWAPPED ? sizeof bits - 1 - i : i];
    return bits;
}

static void store(global uchar *at, TARGET_BITS bits)
{
    if (TARGET_IS_PLAIN)
        *(global TARGET_BITS *)at = bits;
    else
        for (uint i = 0; i < sizeof bits; i++)
            at[TARGET_IS_SWAPPED ? sizeof bits - 1 - i : i] = ((uchar *)&bits)[i];
}

kernel void convert(global const uchar *source, long source_offset, global uchar *target,
                    long target_offset, global const uchar *other, global const long *table)
{
    const long run_count = table[0], outer_rank = table[1], parameter = table[2];
    const long length = table[3], source_step = table[4], target_step = table[5];
    const long other_step = table[6], runs_in_row = (length + RUN - 1) / RUN;
    for (long run = get_global_id(0); run < run_count; run += get_global_size(0)) {
        long from = source_offset, to = target_offset, beside = 0, rest = run / runs_in_row;
        for (long i = 0; i < outer_rank; i++) {
            global const long *axis = table + 7 + 4 * i;
            from += rest % axis[0] * axis[1];
            to += rest % axis[0] * axis[2];
            beside += rest % axis[0] * axis[3];
            rest /= axis[0];
        }
        const long start = run % runs_in_row * RUN, end = min(start + RUN, length);
        for (long i = start; i < end; i++) {
            const SOURCE_BITS bits = load(source + (from + i * source_step));
            const SOURCE_BITS other_bits = HAS_OTHER ? load(other + (beside + i * other_step)) : 0;
            store(target + (to + i * target_step),
                  ENCODE(APPLY(DECODE(bits), parameter, DECODE(other_bits))));
        }
    }
}
