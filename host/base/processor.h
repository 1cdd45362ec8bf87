/* What the host's processor can do, as each compiler asks it. */
#ifndef CLP_PROCESSOR_H
#define CLP_PROCESSOR_H

#include <stdbool.h>

#if defined(_WIN32) && defined(_M_X64)
#include <intrin.h>
#elif defined(__x86_64__)
#include <cpuid.h>
#endif

/* Leaf 7 has it in bit 10 of ECX. */
static inline bool clp_has_vpclmulqdq(void)
{
    unsigned words[4] = {0};
#if defined(_WIN32) && defined(_M_X64)
    __cpuidex((int *)words, 7, 0);
#elif defined(__x86_64__)
    __get_cpuid_count(7, 0, &words[0], &words[1], &words[2], &words[3]);
#endif
    return words[2] >> 10 & 1;
}

#endif
