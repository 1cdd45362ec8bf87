/* Any text is refused with a message, or prints and parses back to itself and, if small, runs. */
#include "fuzz.h"
#include "problem/language.h"
#include "reference/reference.h"
#include "reference/sample.h"

#include <string.h>

#define SMALL_BYTES 512

static void check_round_trip(const clp_layer *layer)
{
    char line[CLPOOL_PROBLEM_TEXT_SIZE];
    clpool_problem again = {.struct_size = sizeof again};
    REQUIRE(clpool_problem_print(&layer->problem, line, sizeof line, NULL) == CLPOOL_OK);
    REQUIRE(clpool_problem_parse(line, &again, NULL) == CLPOOL_OK);
    REQUIRE(memcmp((const char *)&again, (const char *)&layer->problem, sizeof again) == 0);
}

/* Exact allocations, so that the sanitizer holds the reported sizes to account. */
static void check_reference(const clp_layer *layer)
{
    void *input = malloc(layer->info.input_bytes);
    void *output = malloc(layer->info.output_bytes);
    void *indices = layer->problem.indices ? malloc(layer->info.indices_bytes) : NULL;
    clp_sample_input(layer, 1, input);
    clp_reference_run(layer, input, output, indices);
    REQUIRE(clp_verify(layer, input, output, indices, NULL, NULL) == CLPOOL_OK);
    free(input);
    free(output);
    free(indices);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    clp_layer layer;
    clpool_error error;
    if (clp_layer_parse(text, &layer, &error) == CLPOOL_OK) {
        check_round_trip(&layer);
        if (layer.info.input_bytes <= SMALL_BYTES && layer.info.output_bytes <= SMALL_BYTES)
            check_reference(&layer);
    } else {
        REQUIRE(error.status == CLPOOL_INVALID_PROBLEM && error.message[0]);
    }
    free(text);
    return 0;
}
