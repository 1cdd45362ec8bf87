#include "base/hazards.h"

bool clp_fork_left_threads_of(const char *library)
{
    (void)library;
    return false;
}

size_t clp_stack_left(void)
{
    return SIZE_MAX;
}

bool clp_can_wait_for_children(void)
{
    return true;
}

int clp_folder_fault(const char *folder, uint64_t bytes)
{
    (void)folder, (void)bytes;
    return 0;
}

bool clp_pocl_finds_linker(const void *library, const char *device_version)
{
    (void)library, (void)device_version;
    return true;
}

void clp_spread_pocl_workers(void)
{
}
