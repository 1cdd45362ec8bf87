/* What the shim's two halves share. */
#ifndef TEST_WRAP_H
#define TEST_WRAP_H

#include "shim.h"

/* Declares real_NAME, and begins the function that the linker puts in its place. The includer
 * defines PREFIX, which the linker sees before each name. */
#define WRAP(type, name, ...)                                                                      \
    type real_##name(__VA_ARGS__) __asm__("__real_" PREFIX #name);                                 \
    type shim_##name(__VA_ARGS__) __asm__("__wrap_" PREFIX #name);                                 \
    type shim_##name(__VA_ARGS__)

static inline bool shim_counts_down(int *remaining, const char *function)
{
    if (!*remaining || --*remaining)
        return false;
    shim.failed = function;
    return true;
}

#endif
