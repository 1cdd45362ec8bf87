#include "runtime/drivers.h"

#include "base/error.h"
#include "base/files.h"
#include "base/hazards.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define POCL_WIDEST_GRID 65534
/* PoCL 3.1 needs about 80 KiB to build a small kernel, and nearly as much to start. */
#define POCL_LEAST_STACK (96 << 10)
/* Room for the files of one build. */
#define POCL_LEAST_SPACE (UINT64_C(4) << 20)
#define POCL_ADVICE "set POCL_CACHE_DIR to a writable folder with free space"

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool clp_platform_is_pocl(const char *platform_name)
{
    return strcmp(platform_name, "Portable Computing Language") == 0;
}

/* Also under Zink, whose name holds that of its Vulkan device. */
static bool is_llvmpipe(const clpool_device_info *info)
{
    return strstr(info->name, "llvmpipe") != NULL;
}

/* The version is like "OpenCL 3.0 PoCL 3.1+debian ...". After release 7, PoCL can be built to link
 * within the process. In 7, the environment can give it another Clang, or a linker by name. */
static bool pocl_needs_ld(const char *platform_version)
{
    const char *name = clp_case_find(platform_version, "pocl ");
    const long release = name ? strtol(name + strlen("pocl "), NULL, 10) : 0;
    return release < 7 ||
           (release == 7 && !getenv("POCL_PATH_CLANG") && !getenv("POCL_ARGS_CLANG"));
}

clp_driver clp_driver_of(const clpool_device_info *info, const char *platform_version)
{
    if (!clp_platform_is_pocl(info->platform))
        return (clp_driver){.loads_while_idle = is_llvmpipe(info)};
    if (info->kind != CLPOOL_DEVICE_CPU)
        return (clp_driver){.builds_in_folder = true, .needs_deep_stack = true};
    /* Later releases renamed the devices. */
    const bool has_no_thread =
        starts_with(info->name, "basic") || starts_with(info->name, "cpu-minimal");
    return (clp_driver){
        .widest_grid = POCL_WIDEST_GRID,
        .options = "-DHIDES_GROUP_SIZE",
        .builds_in_folder = true,
        .runs_linker = true,
        .needs_ld = pocl_needs_ld(platform_version),
        .needs_deep_stack = true,
        .worker_library = has_no_thread ? NULL : "libpocl",
        .survives_fork = has_no_thread,
        .works_in_place = info->shares_host_memory,
        .fetches_in_order = true,
    };
}

void clp_driver_amend_facts(const clpool_device_info *info, clp_device_facts *facts)
{
    /* llvmpipe ends a work-item's loops after 65,535 turns, which a CPU kernel soon takes. */
    facts->is_cpu &= !is_llvmpipe(info);
    facts->crashes_on_long16 = strstr(info->platform, "rusticl") != NULL;
    facts->is_pocl = clp_platform_is_pocl(info->platform);
}

bool clp_driver_lost_workers(const clp_driver *driver)
{
    return driver->worker_library && clp_fork_left_threads_of(driver->worker_library);
}

static void name_pocl_folder(char folder[CLP_PATH_SIZE])
{
    const char *chosen = getenv("POCL_CACHE_DIR"), *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen)
        snprintf(folder, CLP_PATH_SIZE, "%s", chosen);
    else if (cache && cache[0])
        snprintf(folder, CLP_PATH_SIZE, "%s/pocl", cache);
    else if (home)
        snprintf(folder, CLP_PATH_SIZE, "%s/.cache/pocl", home);
    else
        snprintf(folder, CLP_PATH_SIZE, "/tmp/pocl");
}

static clpool_status check_pocl_folder(clpool_status failure, clpool_error *error)
{
    char folder[CLP_PATH_SIZE];
    name_pocl_folder(folder);
    const int cause = clp_folder_fault(folder, POCL_LEAST_SPACE);
    if (!cause)
        return CLPOOL_OK;
    return CLP_FAIL(error, failure, "PoCL cannot write its cache in %.1024s (%s): " POCL_ADVICE,
                    folder, strerror(cause));
}

static clpool_status check_stack(clpool_error *error)
{
    const size_t left = clp_stack_left();
    if (left >= POCL_LEAST_STACK)
        return CLPOOL_OK;
    return CLP_FAIL(error, CLPOOL_OUT_OF_MEMORY,
                    "this thread has %zu KiB of stack left, on which PoCL would crash: give it "
                    "256 KiB or more",
                    left >> 10);
}

clpool_status clp_driver_check_start(const char *platform_name, clpool_error *error)
{
    return clp_platform_is_pocl(platform_name) ? check_stack(error) : CLPOOL_OK;
}

clpool_status clp_driver_check_load(const clp_driver *driver, clpool_error *error)
{
    if (driver->needs_deep_stack)
        CLP_TRY(check_stack(error));
    return driver->builds_in_folder ? check_pocl_folder(CLPOOL_BUILD_FAILED, error) : CLPOOL_OK;
}

clpool_status clp_driver_check_build(const clp_driver *driver, cl_platform_id platform,
                                     const char *device_version, clpool_error *error)
{
    CLP_TRY(clp_driver_check_load(driver, error));
    if (driver->runs_linker && !clp_can_wait_for_children())
        return CLP_FAIL(error, CLPOOL_BUILD_FAILED,
                        "PoCL cannot wait for its linker while SIGCHLD is ignored: restore that "
                        "signal's default action");
    /* PoCL's platform is a static object, so its handle is an address within the library. */
    if (driver->needs_ld && !clp_pocl_finds_linker(platform, device_version))
        return CLP_FAIL(error, CLPOOL_BUILD_FAILED,
                        "PoCL needs the linker, ld, which is not on PATH: install binutils, or add "
                        "its folder to PATH");
    return CLPOOL_OK;
}

clpool_status clp_driver_explain_absence(const char *platform_name, clpool_error *error)
{
    if (!clp_platform_is_pocl(platform_name))
        return CLPOOL_OK;
    CLP_TRY(check_pocl_folder(CLPOOL_NO_DEVICE, error));
    char folder[CLP_PATH_SIZE];
    name_pocl_folder(folder);
    return CLP_FAIL(error, CLPOOL_NO_DEVICE,
                    "PoCL is installed but offers no device. Check POCL_DEVICES, and if it cannot "
                    "write its cache in %.1024s, " POCL_ADVICE,
                    folder);
}

void clp_driver_explain_build(const clp_driver *driver, clp_text *message)
{
    if (!driver->builds_in_folder)
        return;
    char folder[CLP_PATH_SIZE];
    name_pocl_folder(folder);
    clp_text_add(message, "\nIf PoCL cannot write its cache in %.512s, " POCL_ADVICE, folder);
}
