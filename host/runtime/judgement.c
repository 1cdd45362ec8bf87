/* From a driver's answers to the facts that planning uses, and whether clpool can run there. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/processor.h"
#include "base/text.h"
#include "runtime/device.h"

#include <string.h>

#define NVIDIA_VENDOR_ID 0x10de
#define AMD_VENDOR_ID 0x1002
#define WARP 32
/* The most that a kernel takes: the arguments, and a pointer for each operand. */
#define PARAMETER_BYTES (sizeof(clp_arguments) + CLP_ROLE_COUNT * sizeof(cl_ulong))

_Static_assert(PARAMETER_BYTES <= 1024, "OpenCL's full profile promises no more");

/* The text is "OpenCL 1.1 ..." or "OpenCL C 1.1 ...". */
static bool is_before_1_2(const char *version)
{
    const char *number = version + strcspn(version, "0123456789");
    return strncmp(number, "1.0", 3) == 0 || strncmp(number, "1.1", 3) == 0;
}

static void find_fault(const clp_device *device, clp_text *reason)
{
    const clp_raw_properties *raw = &device->raw;
    if (!raw->available)
        clp_text_add(reason, "its driver says that it is not available");
    else if (!raw->compiles)
        clp_text_add(reason, "it has no compiler");
    else if (is_before_1_2(raw->language) || is_before_1_2(device->version))
        clp_text_add(reason, "it has only %.100s, and clpool needs 1.2",
                     is_before_1_2(raw->language) ? raw->language : device->version);
    else if (!raw->has_int64)
        clp_text_add(reason, "its embedded profile has no 64-bit integers (long)");
    else if (raw->max_parameters < PARAMETER_BYTES)
        clp_text_add(reason, "its kernels take %zu bytes of arguments, and clpool passes up to %zu",
                     raw->max_parameters, PARAMETER_BYTES);
    else if (!(raw->floats & CL_FP_ROUND_TO_NEAREST))
        clp_text_add(reason, "its floats round toward zero, not to nearest");
    else if (!(raw->floats & CL_FP_INF_NAN))
        clp_text_add(reason, "its floats have no infinity or NaN");
    else if ((raw->little_endian != CL_FALSE) != clp_is_little_endian())
        clp_text_add(reason, "its byte order is not the host's");
    else if (clp_driver_lost_workers(&device->driver))
        clp_text_add(reason, "this process was forked after PoCL had started, and PoCL's threads "
                             "stayed behind: fork before any OpenCL call, or exec a new program");
}

static clp_gpu_class gpu_class_of(const clpool_device_info *info)
{
    if (info->kind != CLPOOL_DEVICE_GPU)
        return CLP_GPU_DESKTOP;
    if (clp_case_find(info->name, "adreno") || clp_case_find(info->vendor, "qualcomm"))
        return CLP_GPU_ADRENO;
    if (clp_case_find(info->name, "mali") || clp_case_compare(info->vendor, "arm") == 0)
        return CLP_GPU_MALI;
    return info->shares_host_memory ? CLP_GPU_INTEGRATED : CLP_GPU_DESKTOP;
}

/* Khronos's own sub-groups need OpenCL C 2.0, so kernels shuffle in each maker's way, which only
 * that maker's compiler knows. */
static int64_t least_sub_group(const clpool_device_info *info, const clp_raw_properties *raw)
{
    const bool on_nvidia = raw->vendor_id == NVIDIA_VENDOR_ID && strstr(info->platform, "NVIDIA");
    const bool on_amd = raw->vendor_id == AMD_VENDOR_ID && raw->has_amd_wavefronts;
    if (info->kind == CLPOOL_DEVICE_GPU && (on_nvidia || on_amd))
        return WARP;
    int64_t least = (int64_t)raw->sub_group_sizes[0];
    for (size_t i = 1; i < CLP_COUNT_OF(raw->sub_group_sizes) && raw->sub_group_sizes[i]; i++)
        least = clp_min(least, (int64_t)raw->sub_group_sizes[i]);
    return least;
}

/* Ice Lake and Zen 3 are the first of their lines with VPCLMULQDQ. */
static clp_cpu_class cpu_class_of(const clpool_device_info *info)
{
    const bool is_recent = clp_has_vpclmulqdq();
    if (strcmp(info->vendor, "AuthenticAMD") == 0)
        return is_recent ? CLP_CPU_FROM_ZEN_3 : CLP_CPU_EARLIER_AMD;
    return is_recent && strcmp(info->vendor, "GenuineIntel") == 0 ? CLP_CPU_FROM_ICE_LAKE
                                                                  : CLP_CPU_OTHER;
}

void clp_device_judge(clp_device *device, const char *failure)
{
    clpool_device_info *info = &device->info;
    const clp_raw_properties *raw = &device->raw;
    /* A simulator claims every type, and is taken for a GPU. */
    info->kind = raw->type & CL_DEVICE_TYPE_GPU   ? CLPOOL_DEVICE_GPU
                 : raw->type & CL_DEVICE_TYPE_CPU ? CLPOOL_DEVICE_CPU
                                                  : CLPOOL_DEVICE_OTHER;
    info->max_work_group_size =
        raw->max_group < raw->max_items[0] ? raw->max_group : raw->max_items[0];
    info->shares_host_memory = raw->unified != CL_FALSE;
    device->driver = clp_driver_of(info, device->platform_version);
    device->facts = (clp_device_facts){
        .is_cpu = info->kind == CLPOOL_DEVICE_CPU,
        .cpu_class = cpu_class_of(info),
        .has_narrow_vectors = info->kind == CLPOOL_DEVICE_CPU && raw->vector_floats < 16,
        .gpu_class = gpu_class_of(info),
        .compute_units = clp_max(info->compute_units, 1),
        .max_group = (int64_t)info->max_work_group_size,
        .sub_group_size = least_sub_group(info, raw),
        .local_bytes = (int64_t)info->local_bytes,
        .local_is_dedicated = raw->local_type == CL_LOCAL,
        .has_doubles = info->has_doubles,
        .divides_exactly = (raw->floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
    };
    clp_driver_amend_facts(info, &device->facts);
    clp_text reason = {.data = info->unusable, .size = sizeof info->unusable};
    if (failure)
        clp_text_add(&reason, "%s", failure);
    else
        find_fault(device, &reason);
}
