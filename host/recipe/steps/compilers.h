/* The start of every program: what it takes from its compiler, as far as that is trusted. */
#ifndef CLP_RECIPE_COMPILERS_H
#define CLP_RECIPE_COMPILERS_H

#include "recipe/steps/draft.h"

/* Whether the CPU family has Clang's own vectors on this device. */
static inline bool clp_has_clang_vectors(const clp_device_facts *device)
{
    return clp_is_pocl_cpu(device) &&
           !clp_distrusts(device, CLP_VENDOR_FRAGMENTS | CLP_LANE_PERMUTES);
}

static inline bool clp_divides_exactly(const clp_device_facts *device)
{
    return device->divides_exactly && !clp_distrusts(device, CLP_DIVISION);
}

const char *clp_build_options(const clp_device_facts *device);

/* `vectors` names a fragment of that folder. */
void clp_compose_compilers(clp_draft *draft, const char *vectors);

#endif
