/* From a choice to its recipe. */
#include "problem/images.h"
#include "recipe/cpu/traits.h"
#include "recipe/steps/compilers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static bool needs_long_offsets(const clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    const clp_windows *windows = &draft->geometry.windows;
    int64_t largest = 0;
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        largest =
            clp_max(largest, clp_max(layer->tensors[role].span, layer->tensors[role].elements));
    for (int i = 0; i < CLPOOL_MAX_SPATIAL && clp_has_windows(&draft->geometry); i++) {
        const clp_axis *axis = &windows->axis[i];
        const int64_t pitch =
            clp_max(llabs(windows->layout[i].pitch[CLP_INPUT]), windows->channels);
        largest = clp_max(largest, axis->adaptive
                                       ? (axis->input + 1) * (axis->output + 1)
                                       : clp_product(clp_axis_span(axis, axis->output), pitch));
    }
    return largest > CLP_LARGEST_SHORT_OFFSET || layer->info.output_elements == 0 ||
           draft->device->uses_long_offsets;
}

static clpool_status take_knobs(const clp_choice *choice, clp_choice *taken, clpool_error *error)
{
    *taken = (clp_choice){.variant = choice->variant};
    for (int i = 0; i < choice->variant->knob_count; i++)
        taken->knobs[choice->variant->knobs[i].knob] =
            choice->knobs[choice->variant->knobs[i].knob];
    for (clp_knob knob = 0; knob < CLP_KNOB_COUNT; knob++)
        if (taken->knobs[knob] != choice->knobs[knob] || choice->knobs[knob] < 0 ||
            choice->knobs[knob] > CLP_LARGEST_KNOB)
            return CLP_DECLINE(error, "it cannot have %s=%d", clp_knob_name(knob),
                               choice->knobs[knob]);
    return CLPOOL_OK;
}

static clpool_status check_fit(const clp_draft *draft, const clp_variant *variant,
                               clpool_error *error)
{
    const clp_layer *layer = draft->layer;
    static const char *const deeds[] = {
        [CLP_FORM_WINDOWS] = "slides windows",   [CLP_FORM_REDUCTION] = "reduces whole axes",
        [CLP_FORM_NORMALIZATION] = "normalizes", [CLP_FORM_GOING_BACK] = "goes back through a pool",
        [CLP_FORM_SELECTION] = "selects",        [CLP_FORM_SCAN] = "keeps running sums",
    };
    if (variant->form != draft->geometry.form)
        return CLP_DECLINE(error, "it %s, and this problem %s", deeds[variant->form],
                           draft->geometry.form == CLP_FORM_REDUCTION
                               ? "is planned as a reduction"
                               : deeds[draft->geometry.form]);
    if (clp_layer_has_images(layer) && !variant->takes_images)
        return CLP_DECLINE(error, "it takes no images");
    if (clp_needs_doubles(layer) && !draft->device->has_doubles)
        return CLP_DECLINE(error, "f64 needs double precision, which this device lacks");
    const bool sums_exactly =
        clp_layer_is(layer, CLP_AVERAGES) ||
        (layer->op->state == CLP_STATE_SUM && clp_type_in(layer->info.output_type, CLP_FLOATS));
    if (draft->element_bytes == 4 && clp_type_in(layer->problem.type, CLP_WIDE_INTEGERS) &&
        sums_exactly && draft->geometry.reduction.count > INT64_C(1) << 32)
        return CLP_DECLINE(error, "a sum of more than 2^32 32-bit integers could overflow 64 bits");
    return CLPOOL_OK;
}

static clpool_status write_recipe(clp_draft *draft, const clp_choice *choice, clpool_error *error)
{
    CLP_TRY(check_fit(draft, choice->variant, error));
    CLP_TRY(take_knobs(choice, &draft->recipe->choice, error));
    draft->needs_long_offsets = needs_long_offsets(draft);
    draft->fold = clp_fold_of(draft);
    clp_set_fold_arguments(draft);
    CLP_TRY(choice->variant->plan(draft, error));
    const int sizes = draft->size_count + !draft->size_count;
    clp_define(draft, "CLP_SIZES", sizes);
    draft->recipe->argument_bytes = offsetof(clp_arguments, sizes) + sizes * sizeof(clp_long);
    return CLPOOL_OK;
}

clpool_status clp_recipe_draft(const clp_layer *layer, const clp_device_facts *device,
                               const clp_choice *choice, bool is_fitted, clp_recipe *recipe,
                               clpool_error *error)
{
    memset(recipe, 0, sizeof *recipe);
    is_fitted |= choice->knobs[CLP_KNOB_FIXED_SIZES] != 0;
    clp_draft draft = {
        .layer = layer,
        .device = device,
        .geometry = is_fitted ? clp_fitted_geometry_of(layer) : clp_geometry_of(layer),
        .element_bytes = clp_type(layer->problem.type)->size,
        .several = 1,
        .pieces = 1,
        .least_streamed_bytes =
            device->streams_outputs
                ? 1
                : device->compute_units * clp_cpu_traits_of(device).streamed_bytes,
        .recipe = recipe,
        .constants = {.data = recipe->constants, .size = sizeof recipe->constants},
    };
    recipe->options = clp_build_options(device);
    snprintf(recipe->reason, sizeof recipe->reason, "asked for by name");
    clpool_error cause;
    if (write_recipe(&draft, choice, &cause) != CLPOOL_OK)
        return CLP_DECLINE(error, "%s cannot run this problem: %.400s", choice->variant->name,
                           cause.message);
    return CLPOOL_OK;
}

clpool_status clp_recipe_make(const clp_layer *layer, const clp_device_facts *device,
                              const clp_choice *choice, clp_recipe *recipe, clpool_error *error)
{
    const clp_choice wanted = *choice; /* it may be the recipe's own */
    if (clp_recipe_draft(layer, device, &wanted, false, recipe, NULL) == CLPOOL_OK)
        return CLPOOL_OK;
    CLP_TRY(clp_recipe_draft(layer, device, &wanted, true, recipe, error));
    /* The knobs that this settled may suit the unfitted windows, and must name one recipe. */
    const clp_choice settled = recipe->choice;
    if (clp_recipe_draft(layer, device, &settled, false, recipe, NULL) == CLPOOL_OK)
        return CLPOOL_OK;
    return clp_recipe_draft(layer, device, &wanted, true, recipe, error);
}

void clp_recipe_print_source(const clp_recipe *recipe, clp_text *text)
{
    clp_text_add(text, "#line 1 \"constants\"\n%s", recipe->constants);
    for (int i = 0; i < recipe->source_count; i++)
        clp_text_add(text, "\n#line 1 \"%s\"\n%s", recipe->fragments[i]->name,
                     recipe->fragments[i]->text);
}

uint64_t clp_recipe_program_id(const clp_recipe *recipe)
{
    uint64_t id = XXH3_64bits(recipe->options, strlen(recipe->options));
    id = XXH3_64bits_withSeed(recipe->constants, strlen(recipe->constants), id);
    for (int i = 0; i < recipe->source_count; i++)
        id = XXH3_64bits_withSeed(recipe->fragments[i]->name, strlen(recipe->fragments[i]->name),
                                  id);
    return id;
}
