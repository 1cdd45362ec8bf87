#include "base/system.h"

#include <sys/auxv.h>

#ifdef __LP64__
#define VENDOR "/vendor/lib64/"
#else
#define VENDOR "/vendor/lib/"
#endif

/* There is no loader: the vendor's library is the driver. An app may open it only by its bare name,
 * and a shell only by its path. */
const clp_system_facts clp_system = {
    .name = "Android",
    .home_variable = "HOME",
    .cache_folder = "/.cache",
    .data_folder = "/.local/share",
    .opencl_libraries = {"libOpenCL.so", "libGLES_mali.so", "libPVROCL.so", VENDOR "libOpenCL.so",
                         VENDOR "egl/libGLES_mali.so", VENDOR "libPVROCL.so"},
    .opencl_advice = "the device's maker must install one, and an app's manifest must have "
                     "<uses-native-library android:name=\"libOpenCL.so\" "
                     "android:required=\"false\"/>",
    .driver_advice = "install a driver from the device's maker",
    .clblast_library = "libclblast.so",
};

bool clp_is_privileged(void)
{
    return getauxval(AT_SECURE) != 0;
}
