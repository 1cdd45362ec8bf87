#include "wrap.h"

#include <errno.h>
#include <stdlib.h>

#define PREFIX ""

/* Memory that libc hands out is freed through the shim too, so only these pointers count. */
static PER_THREAD void *tracked[1 << 16];

static void *track(void *memory)
{
    if (memory && shim.tracks_allocations) {
        if ((size_t)shim.live_allocations == sizeof tracked / sizeof(void *))
            abort();
        tracked[shim.live_allocations++] = memory;
    }
    return memory;
}

static void forget(const void *memory)
{
    for (long i = shim.live_allocations - 1; i >= 0; i--) {
        if (tracked[i] == memory) {
            tracked[i] = tracked[--shim.live_allocations];
            return;
        }
    }
}

static bool fails(const char *function)
{
    if (!shim_counts_down(&shim.failing_allocation, function))
        return false;
    errno = ENOMEM;
    return true;
}

WRAP(void *, malloc, size_t size)
{
    return fails("malloc") ? NULL : track(real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return fails("calloc") ? NULL : track(real_calloc(count, size));
}

WRAP(char *, strdup, const char *text)
{
    return fails("strdup") ? NULL : track(real_strdup(text));
}

WRAP(void *, realloc, void *memory, size_t size)
{
    if (fails("realloc"))
        return NULL;
    forget(memory);
    return track(real_realloc(memory, size));
}

WRAP(void, free, void *memory)
{
    forget(memory);
    real_free(memory);
}
