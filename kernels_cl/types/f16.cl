/* binary16. Unless the compiler has its own FROM_HALVES and TO_HALVES, it goes through vload_half
 * and vstore_half, which need no cl_khr_fp16. */

#ifdef DISTRUSTS_HALF_CONVERSION
#undef FROM_HALVES
#undef TO_HALVES
#define FROM_HALVES widened_by_bits
#define TO_HALVES narrowed_by_bits

/* The biases of the two exponents differ by this much. */
#define REBIAS (112U << 23)

INLINE VECTOR(float) widened_by_bits(VECTOR(ushort) stored)
{
    const VECTOR(uint) bits = CONVERT(uint, stored), size = bits & 0x7fffU;
    const VECTOR(uint) subnormal = REINTERPRET(uint, CONVERT(float, size) * 0x1p-24f);
    const VECTOR(uint) normal = (size << 13) + REBIAS;
    const VECTOR(uint) wide = size < 0x400U ? subnormal : size < 0x7c00U ? normal : normal + REBIAS;
    return REINTERPRET(float, wide | (bits ^ size) << 16);
}

INLINE VECTOR(ushort) narrowed_by_bits(VECTOR(float) value)
{
    const VECTOR(uint) bits = REINTERPRET(uint, value), size = bits & 0x7fffffffU;
    /* Beside a half, a float's last place is that of a subnormal half. */
    const VECTOR(uint) subnormal = REINTERPRET(uint, REINTERPRET(float, size) + 0.5f) - 0x3f000000U;
    const VECTOR(uint) normal = (size - REBIAS + 0xfffU + (size >> 13 & 1U)) >> 13;
    const VECTOR(uint) finite = size < 113U << 23 ? subnormal : MIN(normal, SPLAT(uint, 0x7c00));
    return CONVERT(ushort,
                   (size > 0x7f800000U ? SPLAT(uint, 0x7e00) : finite) | (bits ^ size) >> 16);
}
#endif

#ifndef FROM_HALVES
#if LANES == 1
#define LOAD_HALVES vload_half
#define STORE_HALVES vstore_half_rte
#else
#define LOAD_HALVES JOIN(vload_half, LANES)
#define STORE_HALVES JOIN(JOIN(vstore_half, LANES), _rte)
#endif

/* A half cannot be declared, and a pointer to one may not alias a ushort. A union is how OpenCL C
 * reinterprets memory, and its bytes alias anything. */
typedef union {
    VECTOR(ushort) lanes;
    uchar bytes[2 * LANES];
} halves_t;
#endif

INLINE VECTOR(float) from_f16(VECTOR(ushort) stored)
{
#ifdef FROM_HALVES
    return FROM_HALVES(stored);
#elif defined(UNPACK_HALVES) && defined(RETURN_UNPACKED)
    RETURN_UNPACKED(stored, UNPACK_HALVES);
#else
    const halves_t halves = {stored};
    return LOAD_HALVES(0, (const private half *)halves.bytes);
#endif
}

INLINE VECTOR(ushort) to_f16(real_t result)
{
#ifdef TO_HALVES
    return TO_HALVES(before_narrowing(result));
#else
    halves_t halves;
    STORE_HALVES(before_narrowing(result), 0, (private half *)halves.bytes);
    return halves.lanes;
#endif
}
