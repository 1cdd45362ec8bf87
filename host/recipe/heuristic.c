/* From a request to a recipe: the named variant, or the first of a family's ranking that accepts.
 */
#include "base/text.h"
#include "problem/images.h"
#include "recipe/cpu/family.h"
#include "recipe/gpu/family.h"

#include <stdio.h>
#include <string.h>

clpool_status clp_recipe_choose_sized(const clp_layer *layer, const clp_device_facts *device,
                                      const char *request, bool fixed_sizes, clp_recipe *recipe,
                                      clpool_error *error)
{
    if (layer->share.pieces)
        return clp_recipe_make(layer, device, &(clp_choice){.variant = &clp_merge}, recipe, error);
    bool for_cpu = device->is_cpu;
    if (request && *request) {
        for_cpu = clp_case_compare(request, "cpu") == 0;
        if (!for_cpu && clp_case_compare(request, "gpu") != 0) {
            clp_choice choice;
            CLP_TRY(clp_choice_parse(request, &choice, error));
            if (fixed_sizes && choice.variant->family != CLP_FAMILY_LIBRARY)
                choice.knobs[CLP_KNOB_FIXED_SIZES] = 1;
            return clp_recipe_make(layer, device, &choice, recipe, error);
        }
    }

    const clp_geometry geometry =
        fixed_sizes ? clp_fitted_geometry_of(layer) : clp_geometry_of(layer);
    clp_ranking order = {0};
    if (clp_layer_has_images(layer))
        clp_prefer(&order,
                   geometry.form == CLP_FORM_WINDOWS ? &clp_gpu_image_windows
                                                     : &clp_gpu_image_reduction,
                   "a tensor is an image");
    else if (for_cpu)
        clp_rank_for_cpu(layer, &geometry, device, &order);
    else
        clp_rank_for_gpu(layer, &geometry, device, &order);
    if (order.count > CLP_RANKED_PLACES)
        return CLP_DECLINE(error, "%d variants are ranked, in %d places", order.count,
                           CLP_RANKED_PLACES);

    clpool_status status = CLPOOL_UNSUPPORTED;
    for (int i = 0; i < order.count && status != CLPOOL_OK; i++) {
        const clp_choice choice = {.variant = order.entries[i].variant,
                                   .knobs[CLP_KNOB_FIXED_SIZES] = fixed_sizes};
        status = clp_recipe_draft(layer, device, &choice, false, recipe,
                                  i + 1 == order.count ? error : NULL);
        snprintf(recipe->reason, sizeof recipe->reason, "%s", order.entries[i].reason);
    }
    return status;
}
