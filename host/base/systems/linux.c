#include "base/system.h"

#include <sys/auxv.h>

const clp_system_facts clp_system = {
    .name = "Linux",
    .home_variable = "HOME",
    .cache_folder = "/.cache",
    .data_folder = "/.local/share",
    .opencl_libraries = {"libOpenCL.so.1", "libOpenCL.so"},
    .honours_preloads = true,
    .opencl_advice = "install an ICD loader (ocl-icd-libopencl1 or ocl-icd) and your GPU's OpenCL "
                     "driver, or PoCL for the CPU",
    .driver_advice = "install a driver: your GPU's, or PoCL for the CPU",
    .clblast_library = "libclblast.so.1",
};

bool clp_is_privileged(void)
{
    return getauxval(AT_SECURE) != 0;
}
