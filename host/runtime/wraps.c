#include "runtime/wraps.h"

#include "runtime/driver_error.h"

#include <stdint.h>
#include <stdlib.h>

static bool meet(const clp_host_range *a, const clp_host_range *b)
{
    return (uintptr_t)a->start < (uintptr_t)b->start + b->size &&
           (uintptr_t)b->start < (uintptr_t)a->start + a->size;
}

/* One buffer will do for every run that only reads just this range. */
static bool can_share(const clp_host_range *a, const clp_host_range *b)
{
    return a->access & b->access & CL_MEM_READ_ONLY && a->start == b->start && a->size == b->size;
}

static clpool_status add(clp_wraps *wraps, cl_context context, clp_host_range range,
                         clp_wrap **wrap, clpool_error *error)
{
    clp_wrap *made = malloc(sizeof *made);
    if (!made)
        return CLP_NO_MEMORY(error, "a buffer's record");
    cl_int code;
    *made = (clp_wrap){.next = wraps->first, .range = range, .users = 1};
    made->buffer =
        clCreateBuffer(context, range.access | CL_MEM_USE_HOST_PTR, range.size, range.start, &code);
    if (code != CL_SUCCESS) {
        free(made);
        return clp_cl_status(code, "clCreateBuffer", error);
    }
    *wrap = wraps->first = made;
    return CLPOOL_OK;
}

clpool_status clp_wraps_borrow(clp_wraps *wraps, cl_context context, clp_host_range range,
                               clp_wrap **wrap, clpool_error *error)
{
    *wrap = NULL;
    clpool_status status = CLPOOL_OK;
    clp_mutex_lock(&wraps->lock);
    clp_wrap *other = wraps->first;
    while (other && !meet(&other->range, &range))
        other = other->next;
    if (!other) {
        status = add(wraps, context, range, wrap, error);
    } else if (can_share(&other->range, &range)) {
        other->users++;
        *wrap = other;
    }
    clp_mutex_unlock(&wraps->lock);
    return status;
}

void clp_wraps_give_back(clp_wraps *wraps, clp_wrap *wrap)
{
    clp_mutex_lock(&wraps->lock);
    if (--wrap->users == 0) {
        clp_wrap **link = &wraps->first;
        while (*link != wrap)
            link = &(*link)->next;
        *link = wrap->next;
        clReleaseMemObject(wrap->buffer);
        free(wrap);
    }
    clp_mutex_unlock(&wraps->lock);
}
