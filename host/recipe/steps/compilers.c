#include "recipe/steps/compilers.h"

static void define_distrust(clp_draft *draft, clp_primitive primitive)
{
    clp_text_add(&draft->constants, "#define DISTRUSTS_");
    for (const char *at = clp_primitive_name(primitive); *at; at++)
        clp_text_add(&draft->constants, "%c", *at == ' ' ? '_' : *at - 'a' + 'A');
    clp_text_add(&draft->constants, "\n");
}

void clp_compose_compilers(clp_draft *draft, const char *vectors)
{
    const clp_device_facts *device = draft->device;
    for (unsigned left = device->distrusted; left; left &= left - 1)
        define_distrust(draft, left);
    draft->recipe->distrusted = device->distrusted;

    clp_add_source(draft, "common", "prelude");
    static const char *const vendors[] = {"nvidia", "amd", "intel", "mesa"};
    for (size_t i = 0; i < CLP_COUNT_OF(vendors); i++)
        if (!clp_distrusts(device, CLP_VENDOR_FRAGMENTS))
            clp_add_source(draft, "compilers", vendors[i]);
    /* This one only takes something away, without which PoCL aborts. */
    clp_add_source(draft, "compilers", "pocl");
    clp_add_source(draft, "compilers", "portable");
    clp_add_source(draft, "vectors", vectors);
}

const char *clp_build_options(const clp_device_facts *device)
{
    /* Without signed zeros, the compiler drops the addition of a sum's identity. */
    return clp_divides_exactly(device)
               ? "-cl-std=CL1.2 -cl-no-signed-zeros -cl-fp32-correctly-rounded-divide-sqrt"
               : "-cl-std=CL1.2 -cl-no-signed-zeros";
}
