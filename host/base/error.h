/* Filling in the caller's clpool_error. */
#ifndef CLP_ERROR_H
#define CLP_ERROR_H

#include "base/compiler.h"

#include <clpool/status.h>

void clp_set_error(clpool_error *error, clpool_status status, const char *format, ...)
    CLP_PRINTF(3, 4);

/* Evaluates to the status. A macro, so that static analysis sees which one. */
#define CLP_FAIL(error, status, ...) (clp_set_error(error, status, __VA_ARGS__), (status))

#define CLP_NO_MEMORY(error, what)                                                                 \
    CLP_FAIL(error, CLPOOL_OUT_OF_MEMORY, "out of host memory for %s", what)

/* Returns from the calling function if the call fails. */
#define CLP_TRY(call)                                                                              \
    do {                                                                                           \
        const clpool_status tried = (call);                                                        \
        if (tried != CLPOOL_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

#define CLP_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
