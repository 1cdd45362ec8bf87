#include "base/system.h"

const clp_system_facts clp_system = {
    .name = "Windows",
    .home_variable = "LOCALAPPDATA",
    .cache_folder = "",
    .data_folder = "",
    .opencl_libraries = {"OpenCL.dll"},
    .opencl_advice = "install the graphics driver from your GPU's maker, or Microsoft's OpenCL "
                     "Compatibility Pack",
    .driver_advice =
        "install a driver from your GPU's maker, or Microsoft's OpenCL Compatibility Pack",
    .clblast_library = "clblast.dll",
};

bool clp_is_privileged(void)
{
    return false;
}
