/* The check of a driver's primitives at its first use. */
#ifndef CLP_FIRST_USE_H
#define CLP_FIRST_USE_H

#include "runtime/context.h"

/* Afterwards the context's facts distrust what its driver gets wrong. The verdict is kept with the
 * programs, so only a driver's first use runs the probe. A context that cannot compile, and finds
 * no verdict, is left as it is. Thread-safe. */
clpool_status clp_context_check_driver(clpool_context *context, clpool_error *error);

#endif
