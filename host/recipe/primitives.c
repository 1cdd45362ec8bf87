#include "recipe/primitives.h"

#include "base/arithmetic.h"

const char *clp_primitive_name(clp_primitive primitive)
{
    static const char *const names[] = {
        "vendor fragments",  "shuffles",        "lane permutes", "byte permutes",
        "packed arithmetic", "half conversion", "division",      "exponentials",
    };
    _Static_assert(CLP_EVERY_PRIMITIVE + 1 == 1 << sizeof names / sizeof *names, "each has one");
    return names[clp_lowest_bit(primitive)];
}

void clp_primitives_print(unsigned primitives, clp_text *text)
{
    for (unsigned left = primitives; left; left &= left - 1)
        clp_text_add(text, "%s%s", left == primitives ? "" : ", ", clp_primitive_name(left));
}

/* Granlund and Montgomery's multiplier and shift. */
int64_t clp_packed_reciprocal(int64_t divisor)
{
    const int64_t power = clp_ceil_pow2(divisor), shift = clp_lowest_bit((uint64_t)power);
    return shift << 32 | (((power - divisor) << 32) / divisor + 1);
}
