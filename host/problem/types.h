/* Facts about element types, and single elements in host memory. */
#ifndef CLP_TYPES_H
#define CLP_TYPES_H

#include "base/text.h"

#include <clpool/problem.h>

#define CLP_TYPE_BIT(name) (1U << CLPOOL_TYPE_##name)
#define CLP_FLOATS (CLP_TYPE_BIT(F32) | CLP_TYPE_BIT(F16) | CLP_TYPE_BIT(BF16) | CLP_TYPE_BIT(F64))
#define CLP_BYTES (CLP_TYPE_BIT(U8) | CLP_TYPE_BIT(S8))
#define CLP_CODES (CLP_BYTES | CLP_TYPE_BIT(U16) | CLP_TYPE_BIT(S16))
#define CLP_WIDE_INTEGERS                                                                          \
    (CLP_TYPE_BIT(U32) | CLP_TYPE_BIT(S32) | CLP_TYPE_BIT(U64) | CLP_TYPE_BIT(S64))
#define CLP_NUMBERS (CLP_FLOATS | CLP_CODES | CLP_WIDE_INTEGERS)

typedef struct clp_type_facts {
    const char *name;
    int64_t size;
    int64_t lowest;  /* integers */
    int64_t highest; /* a u64 held in an int64_t keeps its bits, so u64's is -1 */
    int precision;   /* floats: significant bits, and the exponent of the smallest normal value */
    int min_exponent;
} clp_type_facts;

/* NULL for an unknown value. */
const clp_type_facts *clp_type(clpool_type type);

static inline bool clp_type_in(clpool_type type, unsigned set)
{
    return (set >> type) & 1;
}

/* "f32, u8 or bool". */
void clp_print_types(unsigned set, clp_text *text);

/* `at` counts elements. Stores round to nearest even, or keep an integer's low bits. */
double clp_load_real(clpool_type type, const void *tensor, int64_t at);
int64_t clp_load_integer(clpool_type type, const void *tensor, int64_t at);
void clp_store_real(clpool_type type, void *tensor, int64_t at, double value);
void clp_store_integer(clpool_type type, void *tensor, int64_t at, int64_t value);

static inline double clp_rounded_to(clpool_type type, double value)
{
    union {
        double f64;
        float f32;
        uint16_t narrow;
    } element;
    clp_store_real(type, &element, 0, value);
    return clp_load_real(type, &element, 0);
}

/* The spacing of a float type's values around `value`. */
double clp_unit_in_last_place(clpool_type type, double value);

#endif
