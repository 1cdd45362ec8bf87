#include "options.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#define PREFIX "ep." CLP_ORT_PROVIDER_NAME "."

static bool is_either(const char *value, const char *one, const char *other)
{
    return strcasecmp(value, one) == 0 || strcasecmp(value, other) == 0;
}

static OrtStatus *read_option(const clp_ort *ort, const char *key, const char *value,
                              clp_provider_options *options)
{
    if (strcmp(key, "device") == 0) {
        /* The command's two words for the best device. */
        options->device = !*value || is_either(value, "auto", "opencl") ? NULL : value;
    } else if (strcmp(key, "tuning_file") == 0) {
        options->tuning_file = *value ? value : NULL;
        if (*value && access(value, F_OK) != 0)
            clp_ort_log(ort, ORT_LOGGING_LEVEL_WARNING, "there is no tuning file '%s'", value);
    } else if (strcmp(key, "verify") == 0) {
        options->verify = is_either(value, "1", "true");
        if (!options->verify && !is_either(value, "0", "false"))
            return clp_ort_fail(ort, "clpool's option 'verify' is '%s': give 0 or 1", value);
    } else {
        return clp_ort_fail(ort, "clpool has no option '%s': it has device, tuning_file and verify",
                            key);
    }
    return NULL;
}

OrtStatus *clp_provider_options_read(const clp_ort *ort, const OrtKeyValuePairs *entries,
                                     clp_provider_options *options)
{
    const char *const *keys, *const *values;
    size_t count;
    *options = (clp_provider_options){0};
    ort->api->GetKeyValuePairs(entries, &keys, &values, &count);
    for (size_t i = 0; i < count; i++)
        if (strncmp(keys[i], PREFIX, strlen(PREFIX)) == 0)
            CLP_ORT_TRY(read_option(ort, keys[i] + strlen(PREFIX), values[i], options));
    return NULL;
}
