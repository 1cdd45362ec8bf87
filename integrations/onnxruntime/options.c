#include "options.h"

#include "base/filesystem.h"
#include "base/text.h"
#include "group.h"

#include <string.h>

#define PREFIX "ep." CLP_ORT_PROVIDER_NAME "."
#define SEPARATORS ", \t\r\n"

static bool is_either(const char *value, const char *one, const char *other)
{
    return clp_case_compare(value, one) == 0 || clp_case_compare(value, other) == 0;
}

/* 0 for an unknown name. */
static uint64_t operator_bit(const char *name, size_t length)
{
    for (size_t i = 0; clp_group_operator(i); i++)
        if (strlen(clp_group_operator(i)) == length &&
            clp_case_compare_start(name, clp_group_operator(i), length) == 0)
            return UINT64_C(1) << i;
    return 0;
}

bool clp_operators_include(uint64_t operators, const char *op_type)
{
    return operators & operator_bit(op_type, strlen(op_type));
}

/* Names with a minus are taken from the others, or from all if there are no others. */
static OrtStatus *read_operators(const clp_ort *ort, const char *list, uint64_t *operators)
{
    uint64_t wanted = 0, unwanted = 0;
    for (list += strspn(list, SEPARATORS); *list; list += strspn(list, SEPARATORS)) {
        const bool excludes = *list == '-';
        list += excludes;
        const size_t length = strcspn(list, SEPARATORS);
        const uint64_t bit = operator_bit(list, length);
        if (!bit)
            return clp_ort_fail(ort,
                                "clpool's option 'operators' has '%.*s', which it never claims: "
                                "give ONNX's names, as in MaxPool,Softmax",
                                (int)length, list);
        *(excludes ? &unwanted : &wanted) |= bit;
        list += length;
    }
    *operators = (wanted ? wanted : UINT64_MAX) & ~unwanted;
    return NULL;
}

static OrtStatus *read_option(const clp_ort *ort, const char *key, const char *value,
                              clp_provider_options *options)
{
    if (strcmp(key, "device") == 0) {
        /* The command's two words for the best device. */
        options->device = !*value || is_either(value, "auto", "opencl") ? NULL : value;
    } else if (strcmp(key, "tuning_file") == 0) {
        options->tuning_file = *value ? value : NULL;
        if (*value && !clp_facts_of_path(value, &(clp_file_facts){0}))
            clp_ort_log(ort, ORT_LOGGING_LEVEL_WARNING, "there is no tuning file '%s'", value);
    } else if (strcmp(key, "operators") == 0) {
        return read_operators(ort, value, &options->operators);
    } else if (strcmp(key, "verify") == 0) {
        options->verify = is_either(value, "1", "true");
        if (!options->verify && !is_either(value, "0", "false"))
            return clp_ort_fail(ort, "clpool's option 'verify' is '%s': give 0 or 1", value);
    } else {
        return clp_ort_fail(
            ort, "clpool has no option '%s': it has device, operators, tuning_file and verify",
            key);
    }
    return NULL;
}

OrtStatus *clp_provider_options_read(const clp_ort *ort, const OrtKeyValuePairs *entries,
                                     clp_provider_options *options)
{
    const char *const *keys, *const *values;
    size_t count;
    *options = (clp_provider_options){.operators = UINT64_MAX};
    ort->api->GetKeyValuePairs(entries, &keys, &values, &count);
    for (size_t i = 0; i < count; i++)
        if (strncmp(keys[i], PREFIX, strlen(PREFIX)) == 0)
            CLP_ORT_TRY(read_option(ort, keys[i] + strlen(PREFIX), values[i], options));
    return NULL;
}
