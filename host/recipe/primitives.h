/* What the fast paths trust a driver with. Each has a portable form, for a driver that gets it
 * wrong. */
#ifndef CLP_PRIMITIVES_H
#define CLP_PRIMITIVES_H

#include "base/text.h"

#include <stdint.h>

/* Later ones may be built on earlier ones. Kernels see a distrusted one as DISTRUSTS_NAME. */
typedef enum clp_primitive {
    CLP_VENDOR_FRAGMENTS = 1 << 0, /* all that is written for one compiler */
    CLP_SHUFFLES = 1 << 1,         /* between work-items */
    CLP_LANE_PERMUTES = 1 << 2,
    CLP_BYTE_PERMUTES = 1 << 3,
    CLP_PACKED_ARITHMETIC = 1 << 4,
    CLP_HALF_CONVERSION = 1 << 5,
    CLP_DIVISION = 1 << 6,
    CLP_EXPONENTIALS = 1 << 7,
    CLP_EVERY_PRIMITIVE = (1 << 8) - 1,
} clp_primitive;

/* Such as "half conversion". */
const char *clp_primitive_name(clp_primitive primitive);

/* Adds the names of these bits, with commas. */
void clp_primitives_print(unsigned primitives, clp_text *text);

/* What quotient_by in common/prelude.cl takes, for a divisor under 2^31. */
int64_t clp_packed_reciprocal(int64_t divisor);

#endif
