#include "plan_cache.h"

#include <stdlib.h>
#include <string.h>

static clpool_status make_plan(clpool_context *context, const clpool_problem *problem,
                               const char *text, clp_shared_plan **made, clpool_error *error)
{
    const size_t text_size = strlen(text) + 1;
    clp_shared_plan *shared = malloc(sizeof *shared + text_size);
    if (!shared) {
        *error = (clpool_error){CLPOOL_OUT_OF_MEMORY, "out of memory"};
        return error->status;
    }
    const clpool_status status = clpool_plan_create(context, problem, NULL, &shared->plan, error);
    if (status != CLPOOL_OK) {
        free(shared);
        return status;
    }
    atomic_init(&shared->holders, 1);
    memcpy(shared->problem, text, text_size);
    *made = shared;
    return CLPOOL_OK;
}

/* The place that holds the problem; failing that, the first free one or the last. */
static size_t find_place(const clp_plan_cache *cache, const char *text, bool *found)
{
    size_t place = 0;
    for (; place < CLP_CACHED_PLANS && cache->plans[place]; place++) {
        *found = strcmp(cache->plans[place]->problem, text) == 0;
        if (*found)
            return place;
    }
    return place < CLP_CACHED_PLANS ? place : CLP_CACHED_PLANS - 1;
}

clpool_status clp_plan_cache_get(clp_plan_cache *cache, clpool_context *context,
                                 const clpool_problem *problem, clp_shared_plan **shared,
                                 bool *is_new, clpool_error *error)
{
    char text[CLPOOL_PROBLEM_TEXT_SIZE];
    clpool_status status = clpool_problem_print(problem, text, sizeof text, error);
    if (status != CLPOOL_OK)
        return status;

    /* Planning under the lock lets threads that meet a new shape together share one plan. */
    clp_mutex_lock(&cache->lock);
    bool found = false;
    size_t place = find_place(cache, text, &found);
    clp_shared_plan *wanted = cache->plans[place];
    if (!found)
        status = make_plan(context, problem, text, &wanted, error);
    if (status == CLPOOL_OK) {
        if (!found)
            clp_shared_plan_release(cache->plans[place]);
        for (; place > 0; place--)
            cache->plans[place] = cache->plans[place - 1];
        cache->plans[0] = *shared = wanted;
        atomic_fetch_add(&wanted->holders, 1);
        *is_new = !found;
    }
    clp_mutex_unlock(&cache->lock);
    return status;
}

void clp_shared_plan_release(clp_shared_plan *shared)
{
    if (!shared || atomic_fetch_sub(&shared->holders, 1) > 1)
        return;
    clpool_plan_destroy(shared->plan);
    free(shared);
}

void clp_plan_cache_destroy(clp_plan_cache *cache)
{
    for (size_t i = 0; i < CLP_CACHED_PLANS; i++)
        clp_shared_plan_release(cache->plans[i]);
    clp_mutex_destroy(&cache->lock);
}
