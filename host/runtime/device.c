/* Asking the driver. judgement.c says what its answers mean. */
#include "runtime/device.h"

#include "runtime/driver_error.h"

#include <CL/cl_ext.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_PROPERTY 1024

/* Some drivers pad names with spaces. */
static void copy_trimmed(char *copy, size_t size, const char *text)
{
    text += strspn(text, " ");
    size_t length = strnlen(text, size - 1);
    while (length && text[length - 1] == ' ')
        length--;
    memcpy(copy, text, length);
    copy[length] = '\0';
}

static clpool_status query_names(clp_device *device, clpool_error *error)
{
    clpool_device_info *info = &device->info;
    clp_raw_properties *raw = &device->raw;
    CLP_TRY(CLP_CL(error, clGetDeviceInfo, info->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                   &device->platform, NULL));
    const struct {
        bool of_platform;
        cl_uint property;
        char *text;
        size_t size;
    } names[] = {
        {false, CL_DEVICE_NAME, info->name, sizeof info->name},
        {false, CL_DEVICE_VENDOR, info->vendor, sizeof info->vendor},
        {false, CL_DRIVER_VERSION, info->driver, sizeof info->driver},
        {true, CL_PLATFORM_NAME, info->platform, sizeof info->platform},
        {true, CL_PLATFORM_VERSION, device->platform_version, sizeof device->platform_version},
        {false, CL_DEVICE_VERSION, device->version, sizeof device->version},
        {false, CL_DEVICE_PROFILE, raw->profile, sizeof raw->profile},
        {false, CL_DEVICE_OPENCL_C_VERSION, raw->language, sizeof raw->language},
    };
    for (size_t i = 0; i < CLP_COUNT_OF(names); i++) {
        char text[LONGEST_PROPERTY + 1] = "";
        CLP_TRY(names[i].of_platform ? CLP_CL(error, clGetPlatformInfo, device->platform,
                                              names[i].property, LONGEST_PROPERTY, text, NULL)
                                     : CLP_CL(error, clGetDeviceInfo, info->device,
                                              names[i].property, LONGEST_PROPERTY, text, NULL));
        copy_trimmed(names[i].text, names[i].size, text);
    }
    return CLPOOL_OK;
}

static clpool_status query_numbers(clp_device *device, clpool_error *error)
{
    clpool_device_info *info = &device->info;
    clp_raw_properties *raw = &device->raw;
    const struct {
        cl_device_info property;
        void *value;
        size_t size;
    } numbers[] = {
        {CL_DEVICE_TYPE, &raw->type, sizeof raw->type},
        {CL_DEVICE_MAX_COMPUTE_UNITS, &info->compute_units, sizeof(cl_uint)},
        {CL_DEVICE_LOCAL_MEM_SIZE, &info->local_bytes, sizeof(cl_ulong)},
        {CL_DEVICE_GLOBAL_MEM_SIZE, &info->global_bytes, sizeof(cl_ulong)},
        {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, &info->cache_bytes, sizeof(cl_ulong)},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, &info->max_allocation_bytes, sizeof(cl_ulong)},
        {CL_DEVICE_VENDOR_ID, &raw->vendor_id, sizeof raw->vendor_id},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, &raw->max_group, sizeof raw->max_group},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, raw->max_items, sizeof raw->max_items},
        {CL_DEVICE_MAX_PARAMETER_SIZE, &raw->max_parameters, sizeof raw->max_parameters},
        {CL_DEVICE_LOCAL_MEM_TYPE, &raw->local_type, sizeof raw->local_type},
        {CL_DEVICE_SINGLE_FP_CONFIG, &raw->floats, sizeof raw->floats},
        {CL_DEVICE_HOST_UNIFIED_MEMORY, &raw->unified, sizeof raw->unified},
        {CL_DEVICE_AVAILABLE, &raw->available, sizeof raw->available},
        {CL_DEVICE_COMPILER_AVAILABLE, &raw->compiles, sizeof raw->compiles},
        {CL_DEVICE_ENDIAN_LITTLE, &raw->little_endian, sizeof raw->little_endian},
    };
    for (size_t i = 0; i < CLP_COUNT_OF(numbers); i++)
        CLP_TRY(CLP_CL(error, clGetDeviceInfo, info->device, numbers[i].property, numbers[i].size,
                       numbers[i].value, NULL));
    /* Only speed depends on it, so a driver need not answer. */
    clGetDeviceInfo(info->device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof raw->vector_floats,
                    &raw->vector_floats, NULL);
    return CLPOOL_OK;
}

static bool has_word(const char *words, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static clpool_status query_extensions(clpool_device_info *info, clp_raw_properties *raw,
                                      clpool_error *error)
{
    size_t size = 0;
    CLP_TRY(CLP_CL(error, clGetDeviceInfo, info->device, CL_DEVICE_EXTENSIONS, 0, NULL, &size));
    char *names = calloc(size + 1, 1);
    if (!names)
        return CLP_NO_MEMORY(error, "the device's extensions");
    const clpool_status status =
        CLP_CL(error, clGetDeviceInfo, info->device, CL_DEVICE_EXTENSIONS, size, names, NULL);
    info->has_doubles = has_word(names, "cl_khr_fp64");
    raw->has_int64 =
        strcmp(raw->profile, "EMBEDDED_PROFILE") != 0 || has_word(names, "cles_khr_int64");
    raw->has_amd_wavefronts = has_word(names, "cl_amd_device_attribute_query");
    const bool has_intel_sub_groups =
        has_word(names, "cl_intel_subgroups") && has_word(names, "cl_intel_required_subgroup_size");
    free(names);
    if (status != CLPOOL_OK || !has_intel_sub_groups)
        return status;
    CLP_TRY(CLP_CL(error, clGetDeviceInfo, info->device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, 0, NULL,
                   &size));
    /* PoCL 7 lists every size from 1 to 4,096, which promises a kernel nothing. */
    if (size > sizeof raw->sub_group_sizes)
        return CLPOOL_OK;
    return CLP_CL(error, clGetDeviceInfo, info->device, CL_DEVICE_SUB_GROUP_SIZES_INTEL,
                  sizeof raw->sub_group_sizes, raw->sub_group_sizes, NULL);
}

static clpool_status query(clp_device *device, clpool_error *error)
{
    CLP_TRY(query_names(device, error));
    CLP_TRY(query_numbers(device, error));
    return query_extensions(&device->info, &device->raw, error);
}

clpool_status clp_device_query(cl_device_id id, clp_device *device, clpool_error *error)
{
    *device = (clp_device){.info = {.struct_size = sizeof device->info, .device = id}};
    clpool_error failure;
    const clpool_status status = query(device, &failure);
    clp_device_judge(device, status == CLPOOL_OK ? NULL : failure.message);
    return status == CLPOOL_OK ? CLPOOL_OK : CLP_FAIL(error, status, "%s", failure.message);
}
