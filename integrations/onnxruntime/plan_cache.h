/* One layer's most recently used plans. Any number of threads may share a cache. */
#ifndef CLP_ORT_PLAN_CACHE_H
#define CLP_ORT_PLAN_CACHE_H

#include "base/threads.h"

#include <clpool/plan.h>
#include <stdatomic.h>

#define CLP_CACHED_PLANS 16

typedef struct clp_shared_plan {
    clpool_plan *plan;
    atomic_size_t holders; /* the cache is one, so a plan outlives its eviction while it runs */
    char problem[];
} clp_shared_plan;

typedef struct clp_plan_cache {
    clp_mutex lock;
    clp_shared_plan *plans[CLP_CACHED_PLANS]; /* the latest first */
} clp_plan_cache;

#define CLP_EMPTY_PLAN_CACHE                                                                       \
    {                                                                                              \
        .lock = CLP_UNLOCKED_MUTEX                                                                 \
    }

/* The caller releases `shared`. `is_new` says that it was not in the cache. */
clpool_status clp_plan_cache_get(clp_plan_cache *cache, clpool_context *context,
                                 const clpool_problem *problem, clp_shared_plan **shared,
                                 bool *is_new, clpool_error *error);

/* NULL is ignored. */
void clp_shared_plan_release(clp_shared_plan *shared);

void clp_plan_cache_destroy(clp_plan_cache *cache);

#endif
