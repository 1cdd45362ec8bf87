/* What `stat` tells of a file. */
#ifndef CLP_POSIX_FACTS_H
#define CLP_POSIX_FACTS_H

#include "base/filesystem.h"

#include <sys/stat.h>

/* Always true, to end a chain of calls. */
static inline bool clp_facts_from(const struct stat *found, clp_file_facts *facts)
{
#ifdef __APPLE__
    const struct timespec changed = found->st_mtimespec;
#else
    const struct timespec changed = found->st_mtim;
#endif
    *facts = (clp_file_facts){
        .is_regular = S_ISREG(found->st_mode),
        .is_folder = S_ISDIR(found->st_mode),
        .size = (uint64_t)found->st_size,
        .changed_ns = (int64_t)((uint64_t)changed.tv_sec * 1000000000 + (uint64_t)changed.tv_nsec),
    };
    return true;
}

#endif
