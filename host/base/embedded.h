/* Files that scripts/embed.py builds into the library. Each table is in the order of its names, and
 * ends with a NULL one. */
#ifndef CLP_EMBEDDED_H
#define CLP_EMBEDDED_H

#include <stddef.h>

typedef struct clp_embedded {
    const char *name;
    const char *text;
} clp_embedded;

extern const clp_embedded clp_kernel_files[];
extern const size_t clp_kernel_files_count;

#endif
