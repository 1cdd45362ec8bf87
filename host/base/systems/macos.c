#include "base/system.h"

#include <unistd.h>

const clp_system_facts clp_system = {
    .name = "macOS",
    .home_variable = "HOME",
    .cache_folder = "/Library/Caches",
    .data_folder = "/Library/Application Support",
    .opencl_libraries = {"/System/Library/Frameworks/OpenCL.framework/OpenCL", "libOpenCL.1.dylib"},
    .opencl_advice = "where macOS has no OpenCL framework, install an ICD loader and PoCL",
    .driver_advice = "install a driver, such as PoCL",
    .clblast_library = "libclblast.1.dylib",
};

bool clp_is_privileged(void)
{
    return issetugid() != 0;
}
