/* What the library's other parts may ask of a context. Thread-safe. */
#ifndef CLP_CONTEXT_H
#define CLP_CONTEXT_H

#include "base/log.h"
#include "database/identity.h"
#include "recipe/recipe.h"

#include <clpool/plan.h>

/* These live as long as the context. The facts include the limits in its options, and if the driver
 * has been checked by now, what it gets wrong. */
const clp_device_facts *clp_context_facts(const clpool_context *context);
const clpool_device_info *clp_context_device(const clpool_context *context);
const clp_logger *clp_context_logger(const clpool_context *context);

/* Takes the place of the check in first_use.h, once. */
void clp_context_take_verdict(clpool_context *context, unsigned distrusted);

/* What the context's tuning entries are filed under. */
clp_device_identity clp_context_identity(const clpool_context *context);

/* The options' tuning_file: NULL for the default. */
const char *clp_context_tuning_file(const clpool_context *context);

/* Later plans see the tuning file as it is now. Does nothing under no_tuning. */
clpool_status clp_context_reload_tuning(clpool_context *context, clpool_error *error);

/* The program that the strings make when joined, through the context's caches. `options` may be
 * NULL. The caller releases the program. */
clpool_status clp_context_program(clpool_context *context, const char *const *sources, int count,
                                  const char *options, cl_program *handle, clpool_error *error);

#endif
