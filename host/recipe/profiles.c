#include "recipe/profiles.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define UNITS ":units="
#define MOST_UNITS 65536

static const struct {
    const char *name;
    clp_device_facts facts;
} profiles[] = {
    {"h100",
     {.compute_units = 132,
      .sub_group_size = 32,
      .max_group = 1024,
      .local_bytes = 48 * 1024,
      .has_doubles = true,
      .local_is_dedicated = true,
      .divides_exactly = true}},
    {"rdna2",
     {.compute_units = 40,
      .sub_group_size = 32,
      .max_group = 256,
      .local_bytes = 64 * 1024,
      .has_doubles = true,
      .local_is_dedicated = true,
      .divides_exactly = true}},
    {"arc",
     {.compute_units = 512,
      .sub_group_size = 8,
      .max_group = 1024,
      .local_bytes = 64 * 1024,
      .local_is_dedicated = true,
      .divides_exactly = true}},
    {"adreno",
     {.compute_units = 4,
      .max_group = 1024,
      .local_bytes = 32 * 1024,
      .gpu_class = CLP_GPU_ADRENO,
      .local_is_dedicated = true}},
    {"mali",
     {.compute_units = 10, .max_group = 512, .local_bytes = 32 * 1024, .gpu_class = CLP_GPU_MALI}},
};

static clpool_status read_units(const char *text, int64_t *units, clpool_error *error)
{
    char *end = NULL;
    *units = clp_case_compare_start(text, UNITS, strlen(UNITS))
                 ? 0
                 : strtoll(text + strlen(UNITS), &end, 10);
    if (*units < 1 || *units > MOST_UNITS || *end)
        return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                        "a device's name may be followed by " UNITS
                        "N, with N from 1 to %d, and not by '%.80s'",
                        MOST_UNITS, text);
    return CLPOOL_OK;
}

clpool_status clp_profile_facts(const char *text, clp_device_facts *facts, clpool_error *error)
{
    const size_t length = strcspn(text, ":");
    char names[128];
    clp_text list = {.data = names, .size = sizeof names};
    for (size_t i = 0; i < CLP_COUNT_OF(profiles); i++) {
        if (strlen(profiles[i].name) == length &&
            !clp_case_compare_start(profiles[i].name, text, length)) {
            *facts = profiles[i].facts;
            return text[length] ? read_units(text + length, &facts->compute_units, error)
                                : CLPOOL_OK;
        }
        clp_text_add(&list, "%s%s", i ? ", " : "", profiles[i].name);
    }
    return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "unknown device '%.*s': choose from %s",
                    (int)clp_min((int64_t)length, 80), text, names);
}
