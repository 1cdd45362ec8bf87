/* This process, its environment and its libraries, in posix/ and windows/. */
#ifndef CLP_PROCESS_H
#define CLP_PROCESS_H

#include "base/text.h"

#include <stdint.h>

int64_t clp_process_id(void);

/* Has `job` called in each child that this process forks. False without memory. */
bool clp_after_fork(void (*job)(void));

/* Adds the variable's value in UTF-8, or nothing if it is not set. */
void clp_environment_add(const char *name, clp_text *value);

/* Runs the job while no other thread does so, not even through another copy of this library. */
void clp_take_turn(void (*job)(void *user), void *user);

/* Memory that starts on a page, or NULL. */
void *clp_pages_allocate(size_t bytes);
void clp_pages_free(void *memory);

/* To be cast to its real type. */
typedef void (*clp_function)(void);

/* NULL adds the cause to `fault`. A library is never unloaded. */
void *clp_library_load(const char *name, clp_text *fault);

/* NULL if there is none. The library NULL stands for what the process's own calls would find. */
clp_function clp_library_function(void *library, const char *name);

#endif
