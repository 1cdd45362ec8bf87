#include "runtime/device_list.h"

#include "base/process.h"
#include "base/system.h"
#include "base/text.h"
#include "runtime/driver_error.h"

#include <CL/cl_ext.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PLATFORMS 64
/* Longer numbers are parts of names, such as 4090. */
#define INDEX_DIGITS 2

typedef struct device_list {
    cl_device_id *ids;
    size_t count;
    clpool_status status;
    clpool_error *error;
    clpool_error absence; /* why a platform has no device, if one has none and that is known */
} device_list;

static clpool_status add_devices(cl_platform_id platform, device_list *list, clpool_error *error)
{
    char name[1024] = "";
    CLP_TRY(
        CLP_CL(error, clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL));
    CLP_TRY(clp_driver_check_start(name, error));
    cl_uint added = 0;
    const cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &added);
    if (code == CL_DEVICE_NOT_FOUND || (code == CL_SUCCESS && !added)) {
        clp_driver_explain_absence(name, &list->absence);
        return CLPOOL_OK;
    }
    CLP_TRY(clp_cl_status(code, "clGetDeviceIDs", error));
    cl_device_id *grown = realloc(list->ids, (list->count + added) * sizeof(cl_device_id));
    if (!grown)
        return CLP_NO_MEMORY(error, "the list of devices");
    list->ids = grown;
    CLP_TRY(CLP_CL(error, clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, added, grown + list->count,
                   NULL));
    list->count += added;
    return CLPOOL_OK;
}

static clpool_status add_platforms(device_list *list, clpool_error *error)
{
    if (clp_opencl_absence()) {
        clp_set_error(&list->absence, CLPOOL_NO_DEVICE, "%s", clp_opencl_absence());
        return CLPOOL_OK;
    }
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    const cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    if (code == CL_PLATFORM_NOT_FOUND_KHR)
        return CLPOOL_OK;
    CLP_TRY(clp_cl_status(code, "clGetPlatformIDs", error));

    /* One broken driver must not hide the devices of the others. */
    clpool_error failure = {.status = CLPOOL_OK};
    for (cl_uint i = 0; i < platform_count && i < MAX_PLATFORMS; i++)
        add_devices(platforms[i], list, &failure);
    if (failure.status == CLPOOL_OK || list->count)
        return CLPOOL_OK;
    return CLP_FAIL(error, failure.status, "%s", failure.message);
}

static void fill_list(void *user)
{
    device_list *list = user;
    list->status = add_platforms(list, list->error);
}

/* While one thread starts PoCL 3, the others are handed half-made devices, so listings take turns.
 * The caller frees the ids, after a failure too. */
static clpool_status list_devices(device_list *list, clpool_error *error)
{
    *list = (device_list){.error = error};
    clp_take_turn(fill_list, list);
    return list->status;
}

clpool_status clp_device_count(size_t *count, clpool_error *error)
{
    device_list list;
    const clpool_status status = list_devices(&list, error);
    *count = list.count;
    free(list.ids);
    return status;
}

static clpool_status query_at(const device_list *list, size_t index, clp_device *device,
                              clpool_error *error)
{
    if (index >= list->count)
        return CLP_FAIL(error, CLPOOL_NO_DEVICE,
                        "there is no OpenCL device %zu: the drivers list %zu%s%s", index,
                        list->count, list->absence.status ? ". " : "", list->absence.message);
    clp_device_query(list->ids[index], device, NULL);
    return CLPOOL_OK;
}

clpool_status clp_device_at(size_t index, clp_device *device, clpool_error *error)
{
    device_list list;
    clpool_status status = list_devices(&list, error);
    if (status == CLPOOL_OK)
        status = query_at(&list, index, device, error);
    free(list.ids);
    return status;
}

/* A GPU with its own memory, then any GPU, then a CPU; among equals, the most compute units. */
static uint64_t merit(const clpool_device_info *info)
{
    const uint64_t discrete = info->kind == CLPOOL_DEVICE_GPU && !info->shares_host_memory;
    return ((uint64_t)info->kind + discrete) << 32 | info->compute_units;
}

static clpool_status refuse_unusable(const clpool_device_info *info, clpool_status status,
                                     clpool_error *error)
{
    return CLP_FAIL(error, status, "%s cannot be used: %s",
                    info->name[0] ? info->name : "an OpenCL device", info->unusable);
}

static clpool_status refuse_absent(const device_list *list, const char *part, const char *names,
                                   clpool_error *error)
{
    const char *absence = list->absence.message;
    if (!list->count)
        return CLP_FAIL(error, CLPOOL_NO_DEVICE, "no OpenCL device was found: %s",
                        absence[0] ? absence : clp_system.driver_advice);
    return CLP_FAIL(error, CLPOOL_NO_DEVICE,
                    "no OpenCL device has '%.256s' in its name; the drivers list %s%s%s", part,
                    names, absence[0] ? ". " : "", absence);
}

static clpool_status best_named(const device_list *list, const char *part, const clp_logger *logger,
                                clp_device *best, clpool_error *error)
{
    char names[1024] = "";
    clp_text listed = {.data = names, .size = sizeof names};
    clpool_error refusal = {.status = CLPOOL_OK};
    bool found = false;
    for (size_t i = 0; i < list->count; i++) {
        clp_device device;
        const clpool_status asked = clp_device_query(list->ids[i], &device, NULL);
        clp_text_add(&listed, "%s%s", i ? ", " : "", device.info.name);
        if (!clp_case_find(device.info.name, part))
            continue;
        if (device.info.unusable[0]) {
            refuse_unusable(&device.info, asked ? asked : CLPOOL_NO_DEVICE, &refusal);
            clp_log(logger, asked ? CLPOOL_LOG_WARNING : CLPOOL_LOG_INFO, "%s", refusal.message);
        } else if (!found || merit(&device.info) > merit(&best->info)) {
            *best = device;
            found = true;
        }
    }
    if (found)
        return CLPOOL_OK;
    if (refusal.status == CLPOOL_OK)
        return refuse_absent(list, part, names, error);
    return CLP_FAIL(error, refusal.status, "%s%s%s", refusal.message,
                    list->absence.status ? ". " : "", list->absence.message);
}

static clpool_status select_in(const device_list *list, const char *wanted,
                               const clp_logger *logger, clp_device *device, clpool_error *error)
{
    const size_t digits = strspn(wanted, "0123456789");
    if (!digits || digits > INDEX_DIGITS || wanted[digits])
        return best_named(list, wanted, logger, device, error);
    CLP_TRY(query_at(list, strtoul(wanted, NULL, 10), device, error));
    return device->info.unusable[0] ? refuse_unusable(&device->info, CLPOOL_NO_DEVICE, error)
                                    : CLPOOL_OK;
}

clpool_status clp_device_select(const char *wanted, const clp_logger *logger, clp_device *device,
                                clpool_error *error)
{
    device_list list;
    clpool_status status = list_devices(&list, error);
    if (status == CLPOOL_OK)
        status = select_in(&list, wanted ? wanted : "", logger, device, error);
    free(list.ids);
    return status;
}
