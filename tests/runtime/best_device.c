/* Prints the platform, driver version and name of the device that the tests will use. */
#include <clpool/clpool.h>
#include <stdio.h>

int main(void)
{
    clpool_context *context;
    clpool_device_info info = {.struct_size = sizeof info};
    clpool_error error;
    clpool_status status = clpool_context_create(NULL, &context, &error);
    if (status == CLPOOL_OK)
        status = clpool_context_describe(context, &info, &error);
    if (status == CLPOOL_OK)
        printf("%s, driver %s, %s\n", info.platform, info.driver, info.name);
    else
        fprintf(stderr, "best_device: %s\n", error.message);
    clpool_context_destroy(context);
    return status != CLPOOL_OK;
}
