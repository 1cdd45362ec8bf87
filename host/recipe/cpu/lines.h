/* The variants that select and scan on a CPU. */
#ifndef CLP_CPU_LINES_H
#define CLP_CPU_LINES_H

#include "recipe/cpu/family.h"
#include "recipe/steps/lines.h"

extern const clp_variant clp_cpu_select, clp_cpu_sieve, clp_cpu_radix, clp_cpu_cumsum;

void clp_rank_cpu_selections(const clp_layer *layer, const clp_reduction *reduction,
                             clp_ranking *order);

/* Whether a lane for each line would leave most of a vector idle. */
static inline bool clp_cpu_has_few_lines(const clp_reduction *reduction)
{
    return !reduction->kept.axis[0].holds_batch && reduction->kept.axis[0].size < 8;
}

static inline void clp_cpu_launch_tasks(clp_draft *draft, const char *kernel, int64_t tasks,
                                        int64_t work_items)
{
    clp_add_launch(
        draft, (clp_launch){.kernel = kernel, .global = clp_min(tasks, work_items), .local = 1});
}

#endif
