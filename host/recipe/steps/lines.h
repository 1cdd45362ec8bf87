/* What the variants that select and scan share: see kernels_cl/lines/lines.cl. They settle the
 * direction, the fold, the lanes and `several`, in that order, before they compose. */
#ifndef CLP_LINES_H
#define CLP_LINES_H

#include "recipe/steps/ranking.h"

/* Who takes a slot of lines: one of `block` teams in a work-group. */
typedef struct clp_crew {
    int64_t team, block;
    int64_t slot_lines;
    int64_t local_works; /* that the skeleton needs besides the room for exchanges */
} clp_crew;

/* lines.c */
int64_t clp_line_steps(const clp_draft *draft);
int64_t clp_line_slots(const clp_draft *draft, int64_t slot_lines);
/* Cuts each line into about so many pieces of whole granules. */
void clp_cut_lines(clp_draft *draft, int64_t pieces, int64_t granule);
void clp_use_scratch(clp_draft *draft, int64_t works);
/* Adds all that comes before the operator's own fragments. */
clpool_status clp_compose_lines(clp_draft *draft, clp_crew crew, clpool_error *error);

/* selection.c */
#define CLP_DIGIT_BINS 256
/* Keys are 16 bits if `may_be_narrow`, and if that holds the elements and their positions. */
void clp_fold_keys(clp_draft *draft, bool may_be_narrow);
/* Whether a pass for each of top_k's results is still few, or the line is short. */
bool clp_has_few_ranks(const clp_layer *layer, const clp_reduction *reduction);
/* The local WORKs that a team needs to sort top_k's results. */
int64_t clp_sorting_works(const clp_draft *draft, int64_t team);
/* Each adds that skeleton and all before it. */
clpool_status clp_compose_passes(clp_draft *draft, clp_crew crew, int digit_bits,
                                 clpool_error *error);
clpool_status clp_compose_sieve(clp_draft *draft, int64_t lists, clpool_error *error);
clpool_status clp_compose_radix(clp_draft *draft, int64_t team, clpool_error *error);

/* The kernels of a skeleton that selects, in order. All but the last have a task for each piece. */
typedef struct clp_stage {
    const char *kernel, *aligned_kernel;
    int64_t tasks;
} clp_stage;

#define CLP_STAGE(name, tasks) ((clp_stage){name, name "_aligned", tasks})
int clp_selection_stages(const clp_draft *draft, int64_t slots, clp_stage stages[CLP_MAX_LAUNCHES]);

/* running.c */
void clp_fold_running(clp_draft *draft);
/* Bytes in a kernel's carry_t. */
int64_t clp_carry_bytes(const clp_draft *draft);
/* The first piece of a line is `shortfall` steps shorter than the others. */
clpool_status clp_compose_running(clp_draft *draft, clp_crew crew, int64_t shortfall,
                                  clpool_error *error);

#endif
