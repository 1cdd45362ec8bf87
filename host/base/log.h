/* Lines for the caller's log function. */
#ifndef CLP_LOG_H
#define CLP_LOG_H

#include "base/compiler.h"

#include <clpool/log.h>

typedef struct clp_logger {
    clpool_log_fn write; /* may be NULL */
    void *user;
} clp_logger;

void clp_log(const clp_logger *logger, clpool_log_level level, const char *format, ...)
    CLP_PRINTF(3, 4);

#endif
