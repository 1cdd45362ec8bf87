/* What PoCL needs of a process, so that it does not crash or hang. Only Linux is asked, in linux/.
 * Elsewhere no_hazards.c finds nothing amiss. */
#ifndef CLP_HAZARDS_H
#define CLP_HAZARDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether this process was forked, and no thread that starts in a library with this in its file's
 * name is running here. False where the system does not tell. */
bool clp_fork_left_threads_of(const char *library);

/* Bytes below the caller's frame. SIZE_MAX if it is not known, as on a coroutine's stack. */
size_t clp_stack_left(void);

bool clp_can_wait_for_children(void);

/* Why a few files, of `bytes` in all, could not be written in `folder`, were it made: an errno
 * value, or 0. */
int clp_folder_fault(const char *folder, uint64_t bytes);

/* PoCL leaves the search to the Clang inside it. `library` is any address within PoCL's library.
 * `device_version` names the target. */
bool clp_pocl_finds_linker(const void *library, const char *device_version);

/* For steady timings, in a program of our own. Call it before the driver loads. */
void clp_spread_pocl_workers(void);

#endif
