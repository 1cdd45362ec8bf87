/* clpool compile: fills the program cache, so that the layers never compile in use. */
#include "base/error.h"
#include "base/files.h"
#include "cli/commands.h"
#include "cli/device.h"
#include "cli/workload.h"
#include "database/sizes.h"
#include "recipe/classes.h"
#include "runtime/plan.h"

#include <stdio.h>
#include <stdlib.h>

#define MOST_PROGRAMS 1000

/* A request for a plan that needs this program. */
typedef struct example {
    uint64_t program;
    clpool_problem problem;
    bool fixed_sizes;
    char variant[CLP_CHOICE_TEXT_SIZE];
} example;

typedef struct listing {
    const clp_options *options;
    const clp_cli_device *device;
    const clp_layer *layer;
    clp_stride_rule rule;
    example *examples; /* the layer's own are from `first` on, with room for one too many */
    size_t first, count;
} listing;

/* Lists the program if it is new, and returns its id: 0 if the layer is declined or needs none. */
static uint64_t add(listing *list, const clp_layer *layer, const char *variant, bool fixed_sizes,
                    clp_recipe *recipe)
{
    clpool_context *context = list->device->context;
    const clpool_plan_options options = {.variant = variant, .fixed_sizes = fixed_sizes};
    if (list->count > list->first + MOST_PROGRAMS ||
        clp_plan_draft(context, layer, &options, recipe, NULL) != CLPOOL_OK)
        return 0;
    /* Where a tuned plan calls a library, a context that may not compile takes the heuristic's. */
    if (!variant && recipe->choice.variant->family == CLP_FAMILY_LIBRARY)
        return add(list, layer, clp_context_facts(context)->is_cpu ? "cpu" : "gpu", fixed_sizes,
                   recipe);
    /* The layer as it was written is listed even so, for its plan to say what does not fit. */
    const bool fits = (uint64_t)recipe->scratch_bytes <= list->device->info.max_allocation_bytes;
    if (!recipe->launch_count || (!fits && layer != list->layer))
        return 0;
    const uint64_t program = clp_recipe_program_id(recipe);
    for (size_t i = list->first; i < list->count; i++)
        if (list->examples[i].program == program)
            return program;
    example *added = &list->examples[list->count++];
    *added = (example){program, layer->problem, fixed_sizes, ""};
    snprintf(added->variant, sizeof added->variant, "%s", variant ? variant : "");
    return program;
}

/* Also lists the program that runs on packed copies, with the options that such a run gives it. */
static uint64_t class_of(void *user, const int64_t *shape)
{
    listing *list = user;
    const char *variant = list->options->variant;
    clp_layer layer, packed;
    if (!clp_layer_resize(list->layer, shape, list->rule, &layer))
        return 0;
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        if (clp_tensor_bytes(&layer.tensors[role]) > list->device->info.max_allocation_bytes)
            return 0;
    clp_recipe recipe;
    const uint64_t program = add(list, &layer, variant, list->options->fixed_sizes, &recipe);
    if (!program || !clp_layer_for_copies(list->device->context, &layer, &packed))
        return program;
    char choice[CLP_CHOICE_TEXT_SIZE];
    clp_choice_print(&recipe.choice, choice);
    const bool is_fixed = recipe.choice.knobs[CLP_KNOB_FIXED_SIZES];
    const uint64_t forced = variant ? add(list, &packed, choice, is_fixed, &recipe) : 0;
    return 3 * program + (forced ? forced : add(list, &packed, NULL, is_fixed, &recipe));
}

static clpool_status list_programs(listing *list, clpool_error *error)
{
    const clpool_problem *problem = &list->layer->problem;
    const clpool_plan_options options = clp_cli_plan_options(list->options);
    clp_recipe recipe;
    CLP_TRY(clp_plan_draft(list->device->context, list->layer, &options, &recipe, error));
    example *room = realloc(list->examples, (list->first + MOST_PROGRAMS + 1) * sizeof *room);
    if (!room)
        return CLP_NO_MEMORY(error, "the classes of size");
    list->examples = room;
    add(list, list->layer, options.variant, options.fixed_sizes, &recipe);
    list->rule = CLP_SAME_STRIDES;
    class_of(list, problem->shape);
    if (options.fixed_sizes || (options.variant && recipe.choice.knobs[CLP_KNOB_FIXED_SIZES]))
        return CLPOOL_OK;
    unsigned free_axes = 0;
    for (int axis = 0; axis < problem->rank; axis++)
        free_axes |= (unsigned)clp_size_is_free(list->layer, axis) << axis;
    const int64_t largest = (int64_t)list->device->info.max_allocation_bytes;
    for (int keeps = 0; keeps <= (problem->has_in_strides || problem->has_out_strides); keeps++) {
        list->rule = keeps ? CLP_SAME_STRIDES : CLP_SAME_GAPS;
        if (!clp_visit_classes(list->layer, free_axes, largest, class_of, list))
            return CLP_NO_MEMORY(error, "the classes of size");
    }
    if (list->count > list->first + MOST_PROGRAMS)
        return CLP_FAIL(
            error, CLPOOL_UNSUPPORTED,
            "its sizes need more than %d programs: give --fixed-sizes, and list each size",
            MOST_PROGRAMS);
    return CLPOOL_OK;
}

static clpool_status plan_each(clpool_context *context, const listing *list, size_t first,
                               size_t *built, clpool_error *error)
{
    for (size_t i = first; i < list->count; i++) {
        const example *next = &list->examples[i];
        /* The examples may be huge, and never run, so they get no scratch. */
        const clpool_plan_options options = {.struct_size = sizeof options,
                                             .variant = next->variant,
                                             .fixed_sizes = next->fixed_sizes,
                                             .caller_scratch = true};
        clpool_plan *plan;
        clpool_plan_info info = {.struct_size = sizeof info};
        CLP_TRY(clpool_plan_create(context, &next->problem, &options, &plan, error));
        const clpool_status status = clpool_plan_describe(plan, &info, NULL, error);
        clpool_plan_destroy(plan);
        CLP_TRY(status);
        *built += info.program_source == CLPOOL_PROGRAM_BUILT;
    }
    return CLPOOL_OK;
}

/* To the library a cache that cannot be written, or that drops its oldest, is no failure. */
static clpool_status check_cache(const listing *list, clpool_error *error)
{
    clp_options reader = *list->options;
    reader.no_compile = true;
    reader.compiler_warnings = false;
    clp_cli_device device;
    CLP_TRY(clp_cli_device_open_opencl(&reader, "compile", &device, error));
    const clpool_status status = plan_each(device.context, list, 0, &(size_t){0}, error);
    clp_cli_device_close(&device);
    if (status == CLPOOL_NOT_COMPILED)
        return CLP_FAIL(error, CLPOOL_NOT_COMPILED,
                        "the cache folder did not keep every program: it is not writable, its disk "
                        "is full, or the programs pass the cache's size limit");
    return status;
}

/* A problem that fails is reported, and the rest are still compiled. */
static clp_exit compile_all(const clp_options *options, const clp_cli_device *device,
                            const clp_workload *workload)
{
    clpool_error error;
    listing list = {.options = options, .device = device};
    printf("device: %s\n", device->info.name);
    clp_exit outcome = CLP_EXIT_DONE;
    for (size_t at = 0; at < workload->count; at++) {
        const clp_workload_item *item = &workload->items[at];
        size_t built = 0;
        list.layer = &item->layer;
        list.first = list.count;
        if (list_programs(&list, &error) == CLPOOL_OK &&
            plan_each(device->context, &list, list.first, &built, &error) == CLPOOL_OK) {
            const size_t count = list.count - list.first;
            printf("%s: %zu program%s, %zu new\n", item->name, count, count == 1 ? "" : "s", built);
            fflush(stdout);
        } else {
            outcome = clp_report(item->name, &error);
            list.count = list.first;
        }
    }
    if (check_cache(&list, &error) != CLPOOL_OK)
        outcome = clp_report(NULL, &error);
    char folder[CLP_PATH_SIZE];
    if (options->cache_dir || clp_user_path(CLP_USER_CACHE, "programs", folder, NULL) == CLPOOL_OK)
        printf("Cache folder: %s\n", options->cache_dir ? options->cache_dir : folder);
    free(list.examples);
    return outcome;
}

clp_exit clp_command_compile(const clp_options *options)
{
    clpool_error error;
    clp_workload workload;
    if (clp_workload_load(options, &workload, &error) != CLPOOL_OK)
        return clp_report(NULL, &error);
    clp_cli_device device;
    const clp_exit outcome =
        clp_cli_device_open_opencl(options, "compile", &device, &error) == CLPOOL_OK
            ? compile_all(options, &device, &workload)
            : clp_report(NULL, &error);
    clp_cli_device_close(&device);
    clp_workload_free(&workload);
    return outcome;
}
