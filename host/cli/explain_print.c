/* The lines, the source and the JSON of `clpool explain`. */
#include "cli/explain.h"

#include "base/error.h"
#include "database/identity.h"
#include "problem/language.h"
#include "runtime/compile.h"
#include "runtime/executor.h"
#include "tuner/stream.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LABEL "%-9s"

static void print_tensor(const clp_tensor *tensor)
{
    char label[16];
    snprintf(label, sizeof label, "%s:", tensor->name);
    printf(LABEL " %s %s, %" PRIu64 " bytes\n", label,
           clp_shape_text_of(tensor->size, tensor->rank).text, clpool_type_name(tensor->type),
           clp_tensor_bytes(tensor));
}

void clp_explain_print_layer(const clp_layer *layer, const char *device)
{
    char line[CLPOOL_PROBLEM_TEXT_SIZE];
    clp_print(&layer->problem, &(clp_text){.data = line, .size = sizeof line});
    printf(LABEL " %s\n", "problem:", line);
    for (int role = 0; role < CLP_SCRATCH; role++)
        if (layer->tensors[role].type)
            print_tensor(&layer->tensors[role]);
    printf(LABEL " %s\n", "device:", device);
    fflush(stdout);
}

void clp_explain_print_plan(const clp_explanation *found)
{
    const clp_recipe *recipe = found->recipe;
    if (!recipe) {
        printf(LABEL " none: the reference is plain C loops\n", "kernel:");
        return;
    }
    char variant[CLP_CHOICE_TEXT_SIZE];
    clp_choice_print(&recipe->choice, variant);
    printf(LABEL " %s\n", "kernel:", variant);
    char launches[CLP_LAUNCHES_TEXT_SIZE] = "none";
    clp_executor_of(recipe)->describe(recipe, &(clp_text){launches, sizeof launches, 0});
    for (char *rest = launches, *line; (line = clp_next_piece(&rest, "\n"));)
        printf(LABEL " %s\n", "launch:", line);
    printf(LABEL " %" PRId64 " bytes\n", "scratch:", recipe->scratch_bytes);
    printf(LABEL " %s\n", "choice:", found->choice);
    printf(LABEL " %s\n", "why:", recipe->reason);
    printf(LABEL " %s\n", "program:", found->program);
}

clpool_status clp_explain_print_source(const clp_recipe *recipe, clpool_error *error)
{
    char *source = clp_source_of(recipe);
    if (!source)
        return CLP_NO_MEMORY(error, "the source");
    fputs(source, stdout);
    free(source);
    return CLPOOL_OK;
}

static json_t *pack_launches(const clp_recipe *recipe)
{
    char digits[2 * sizeof recipe->arguments + 1] = "";
    clp_text hex = {.data = digits, .size = sizeof digits};
    for (size_t at = 0; at < recipe->argument_bytes; at++)
        clp_text_add(&hex, "%02x", ((const unsigned char *)&recipe->arguments)[at]);

    json_t *launches = json_array();
    for (int i = 0; i < recipe->launch_count; i++) {
        const clp_launch *launch = &recipe->launches[i];
        const char *aligned = launch->aligned_kernel;
        json_t *packed =
            json_pack("{ss sI ss sI sI ss}", "kernel", aligned ? aligned : launch->kernel,
                      "alignment", (json_int_t)(aligned ? launch->alignment : 1),
                      "unaligned_kernel", launch->kernel, "global", (json_int_t)launch->global,
                      "local", (json_int_t)launch->local, "arguments", digits);
        if (json_array_append_new(launches, packed) != 0) {
            json_decref(launches);
            return NULL;
        }
    }
    return launches;
}

clpool_status clp_explain_print_json(const clp_explanation *found, clpool_error *error)
{
    const clp_recipe *recipe = found->recipe;
    char problem[CLPOOL_PROBLEM_TEXT_SIZE], variant[CLP_CHOICE_TEXT_SIZE];
    char device[CLP_DEVICE_NAME_SIZE], why[sizeof recipe->reason];
    clp_print(&found->layer->problem, &(clp_text){.data = problem, .size = sizeof problem});
    clp_choice_print(&recipe->choice, variant);
    clp_copy_printable(device, sizeof device, found->device);
    clp_copy_printable(why, sizeof why, recipe->reason);
    char *source = clp_source_of(recipe);
    json_t *object =
        json_pack("{ss ss ss ss ss sI sI sI sI so ss ss}", "problem", problem, "device", device,
                  "variant", variant, "choice", found->choice, "why", why, "input_bytes",
                  (json_int_t)clp_layer_bytes_moved(found->layer, false), "output_bytes",
                  (json_int_t)clp_layer_bytes_moved(found->layer, true), "scratch_bytes",
                  (json_int_t)recipe->scratch_bytes, "local_bytes", (json_int_t)recipe->local_bytes,
                  "launches", pack_launches(recipe), "options",
                  recipe->options ? recipe->options : "", "source", source);
    free(source);
    if (!object)
        return CLP_NO_MEMORY(error, "a line of JSON");
    json_dumpf(object, stdout, 0);
    putchar('\n');
    json_decref(object);
    return CLPOOL_OK;
}
