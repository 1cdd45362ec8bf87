/* Any tuning file is refused or read, and each entry gives a launchable recipe or is passed over.
 */
#include "base/error.h"
#include "database/document.h"
#include "database/lookup.h"
#include "fuzz.h"

#define NO_ENTRIES ""

static const clp_device_identity device = {.name = "Device", .driver = "1"};

static const clp_device_facts all_facts[] = {
    {.is_cpu = true, .compute_units = 2, .max_group = 4096, .local_bytes = 1 << 19},
    {.compute_units = 80, .max_group = 1024, .local_bytes = 1 << 15, .local_is_dedicated = true},
    {.compute_units = 1, .max_group = 7, .local_bytes = 1 << 12},
};

static void check_recipe(const clp_recipe *recipe, const clp_device_facts *facts)
{
    REQUIRE(recipe->scratch_bytes >= 0 && recipe->local_bytes <= facts->local_bytes);
    for (int i = 0; i < recipe->launch_count; i++) {
        const clp_launch *launch = &recipe->launches[i];
        REQUIRE(launch->local >= 1 && launch->local <= facts->max_group);
        REQUIRE(launch->global >= 1 && launch->global % launch->local == 0);
    }
}

/* At the entry's own batch and at the next, which may borrow its choice. */
static void look_up(clp_tuning *tuning, const json_t *entry, const clp_device_facts *facts)
{
    clp_layer layer;
    clpool_status status = clp_entry_layer(entry, &layer, NULL);
    for (int batch = 0; batch < 2 && status == CLPOOL_OK; batch++) {
        clp_recipe recipe;
        if (clp_tuning_find(tuning, &layer, facts, &recipe) == CLP_TUNED_BY_USER)
            check_recipe(&recipe, facts);
        layer.problem.shape[0]++;
        status = clp_layer_make(&layer.problem, &layer, NULL);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    json_t *document;
    clpool_error error;
    if (clp_document_parse(text, size, "input", &document, &error) != CLPOOL_OK) {
        REQUIRE(error.status == CLPOOL_FILE_ERROR);
        return 0;
    }
    clp_tuning *tuning;
    REQUIRE(clp_tuning_load_text(text, size, NO_ENTRIES, &device, &(clp_logger){0}, &tuning,
                                 NULL) == CLPOOL_OK);
    const json_t *entries = clp_document_entries(document);
    for (size_t i = 0; i < json_array_size(entries); i++)
        for (size_t kind = 0; kind < CLP_COUNT_OF(all_facts); kind++)
            look_up(tuning, json_array_get(entries, i), &all_facts[kind]);
    clp_tuning_close(tuning);
    json_decref(document);
    return 0;
}
