/* The problem that a group's attributes make with its operands. */
#ifndef CLP_ORT_PROBLEM_H
#define CLP_ORT_PROBLEM_H

#include "attributes.h"
#include "merged_axes.h"

typedef struct clp_posed {
    clpool_problem problem;
    clp_merging merging;
    bool splits_channels; /* so the problem's shape is not the result's */
    unsigned empty_axes;  /* as in small_input.h */
} clp_posed;

/* For a run. `operands` is by role, NULL where absent. */
OrtStatus *clp_problem_pose(const clp_ort *ort, const clp_attributes *attributes,
                            const OrtValue *const *operands, clp_posed *posed);

/* The shape that the model expects of what the problem, or a reduction of its axes, gives. */
clp_any_tensor clp_result_shape(const clp_posed *posed, const clpool_problem_info *info);

/* The problem before any run, with stand-ins for what is still open. `exact` says that nothing
 * was. */
OrtStatus *clp_problem_foresee(const clp_ort *ort, const clp_attributes *attributes,
                               const clp_group *group, clpool_problem *problem, bool *exact);

#endif
