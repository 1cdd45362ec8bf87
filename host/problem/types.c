#include "problem/types.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <math.h>
#include <string.h>

static const clp_type_facts facts[] = {
    [CLPOOL_TYPE_F32] = {"f32", 4, .precision = 24, .min_exponent = -126},
    [CLPOOL_TYPE_F16] = {"f16", 2, .precision = 11, .min_exponent = -14},
    [CLPOOL_TYPE_BF16] = {"bf16", 2, .precision = 8, .min_exponent = -126},
    [CLPOOL_TYPE_U8] = {"u8", 1, .lowest = 0, .highest = UINT8_MAX},
    [CLPOOL_TYPE_S8] = {"s8", 1, .lowest = INT8_MIN, .highest = INT8_MAX},
    [CLPOOL_TYPE_S16] = {"s16", 2, .lowest = INT16_MIN, .highest = INT16_MAX},
    [CLPOOL_TYPE_S32] = {"s32", 4, .lowest = INT32_MIN, .highest = INT32_MAX},
    [CLPOOL_TYPE_S64] = {"s64", 8, .lowest = INT64_MIN, .highest = INT64_MAX},
    [CLPOOL_TYPE_BOOL] = {"bool", 1, .lowest = 0, .highest = 1},
    [CLPOOL_TYPE_U16] = {"u16", 2, .lowest = 0, .highest = UINT16_MAX},
    [CLPOOL_TYPE_U32] = {"u32", 4, .lowest = 0, .highest = UINT32_MAX},
    [CLPOOL_TYPE_U64] = {"u64", 8, .lowest = 0, .highest = -1},
    [CLPOOL_TYPE_F64] = {"f64", 8, .precision = 53, .min_exponent = -1022},
};

const clp_type_facts *clp_type(clpool_type type)
{
    return (size_t)type < CLP_COUNT_OF(facts) && facts[type].name ? &facts[type] : NULL;
}

void clp_print_types(unsigned set, clp_text *text)
{
    static const clpool_type order[] = {
        CLPOOL_TYPE_F32, CLPOOL_TYPE_F16, CLPOOL_TYPE_BF16, CLPOOL_TYPE_F64, CLPOOL_TYPE_U8,
        CLPOOL_TYPE_S8,  CLPOOL_TYPE_U16, CLPOOL_TYPE_S16,  CLPOOL_TYPE_U32, CLPOOL_TYPE_S32,
        CLPOOL_TYPE_U64, CLPOOL_TYPE_S64, CLPOOL_TYPE_BOOL,
    };
    int left = clp_bit_count(set);
    for (size_t i = 0; i < CLP_COUNT_OF(order); i++) {
        if (!clp_type_in(order[i], set))
            continue;
        left--;
        clp_text_add(text, "%s%s", facts[order[i]].name, left > 1 ? ", " : left ? " or " : "");
    }
}

static float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint32_t bits_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double half_value(uint16_t bits)
{
    const uint32_t magnitude = bits & 0x7fffU;
    double value;
    if (magnitude >= 0x7c00)
        value = magnitude == 0x7c00 ? INFINITY : NAN;
    else if (magnitude < 0x400)
        value = magnitude * 0x1p-24;
    else
        value = float_from_bits(magnitude << 13) * 0x1p112;
    return bits & 0x8000 ? -value : value;
}

/* `value` is already rounded to 11 bits. */
static uint16_t half_bits(double value)
{
    const double magnitude = fabs(value);
    uint32_t bits;
    if (isnan(value))
        bits = 0x7e00;
    else if (magnitude > 65504)
        bits = 0x7c00;
    else if (magnitude < 0x1p-14)
        bits = (uint32_t)(magnitude * 0x1p24);
    else
        bits = bits_of_float((float)(magnitude * 0x1p-112)) >> 13;
    return (uint16_t)(signbit(value) ? bits | 0x8000 : bits);
}

double clp_unit_in_last_place(clpool_type type, double value)
{
    const clp_type_facts *format = &facts[type];
    const int exponent = value != 0 && isfinite(value) ? ilogb(value) : format->min_exponent;
    return ldexp(1, (exponent > format->min_exponent ? exponent : format->min_exponent) + 1 -
                        format->precision);
}

double clp_load_real(clpool_type type, const void *tensor, int64_t at)
{
    if (type == CLPOOL_TYPE_F32)
        return ((const float *)tensor)[at];
    if (type == CLPOOL_TYPE_F64)
        return ((const double *)tensor)[at];
    const uint16_t bits = ((const uint16_t *)tensor)[at];
    return type == CLPOOL_TYPE_F16 ? half_value(bits) : float_from_bits((uint32_t)bits << 16);
}

void clp_store_real(clpool_type type, void *tensor, int64_t at, double value)
{
    if (type == CLPOOL_TYPE_F32) {
        ((float *)tensor)[at] = (float)value;
        return;
    }
    if (type == CLPOOL_TYPE_F64) {
        ((double *)tensor)[at] = value;
        return;
    }
    /* Rounding through binary32 would round twice. */
    const double unit = clp_unit_in_last_place(type, value);
    const double rounded = nearbyint(value / unit) * unit;
    ((uint16_t *)tensor)[at] = type == CLPOOL_TYPE_F16
                                   ? half_bits(rounded)
                                   : (uint16_t)(bits_of_float((float)rounded) >> 16);
}

int64_t clp_load_integer(clpool_type type, const void *tensor, int64_t at)
{
    switch (type) {
    case CLPOOL_TYPE_S8:
        return ((const int8_t *)tensor)[at];
    case CLPOOL_TYPE_S16:
        return ((const int16_t *)tensor)[at];
    case CLPOOL_TYPE_S32:
        return ((const int32_t *)tensor)[at];
    case CLPOOL_TYPE_U16:
        return ((const uint16_t *)tensor)[at];
    case CLPOOL_TYPE_U32:
        return ((const uint32_t *)tensor)[at];
    case CLPOOL_TYPE_U64:
    case CLPOOL_TYPE_S64:
        return ((const int64_t *)tensor)[at];
    default:
        return ((const uint8_t *)tensor)[at];
    }
}

void clp_store_integer(clpool_type type, void *tensor, int64_t at, int64_t value)
{
    switch (facts[type].size) {
    case 1:
        ((uint8_t *)tensor)[at] = (uint8_t)value;
        break;
    case 2:
        ((uint16_t *)tensor)[at] = (uint16_t)value;
        break;
    case 4:
        ((uint32_t *)tensor)[at] = (uint32_t)value;
        break;
    default:
        ((int64_t *)tensor)[at] = value;
    }
}
