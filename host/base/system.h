/* Where each system keeps things. Each has a file in systems/. */
#ifndef CLP_SYSTEM_H
#define CLP_SYSTEM_H

#include <stdbool.h>

#define CLP_MOST_OPENCL_LIBRARIES 8

typedef struct clp_system_facts {
    const char *name;
    /* The user's folders lie at these paths below the one that the variable names. */
    const char *home_variable, *cache_folder, *data_folder;
    /* The first that loads and has OpenCL is used. */
    const char *opencl_libraries[CLP_MOST_OPENCL_LIBRARIES];
    /* An OpenCL function that the process already has, as from LD_PRELOAD, comes before those. */
    bool honours_preloads;
    const char *opencl_advice, *driver_advice; /* what to do without a library, or a device */
    const char *clblast_library;
} clp_system_facts;

extern const clp_system_facts clp_system;

/* Whether the process has privileges that whoever set its environment lacks. */
bool clp_is_privileged(void);

#endif
