/* The definition of every result, in plain loops, and the comparison against it. */
#ifndef CLP_REFERENCE_H
#define CLP_REFERENCE_H

#include "reference/expected.h"

#include <clpool/reference.h>

/* Refuses a host pointer that is NULL where its tensor has bytes, or is misaligned. */
clpool_status clp_check_tensors(const clp_layer *layer, const clpool_tensors *tensors,
                                clpool_error *error);

/* Refuses an unpooling's index that names no result. A device ignores one, and so does verifying.
 */
clpool_status clp_check_indices(const clp_layer *layer, const clpool_tensors *tensors,
                                clpool_error *error);

clpool_status clp_reference_tensors(const clp_layer *layer, const clpool_tensors *tensors,
                                    clpool_error *error);

/* The report may be NULL. */
clpool_status clp_verify_tensors(const clp_layer *layer, const clpool_tensors *tensors,
                                 clpool_verify_report *report, clpool_error *error);

/* The reference's answers, kept for comparing many results on one input. They are worked out a
 * little at a time, so that a caller can stop when its time is up. */
typedef struct clp_answers {
    const clp_layer *layer;
    clpool_tensors tensors;
    int64_t known; /* results */
    bool lacks_memory;
    int64_t turn, run_count, run_step;
    clp_expected *values;
    int64_t *companions;
} clp_answers;

/* Knows no answer yet. The layer and the tensors that it reads must stay as they are. */
clpool_status clp_answers_begin(const clp_layer *layer, const clpool_tensors *tensors,
                                clp_answers *answers, clpool_error *error);
/* Works for a few milliseconds, or for one task if that is longer. The answers known are spread
 * over the output, and soon include both of its ends. Returns false once all are known, or if
 * memory ran out, which comparing then reports. */
bool clp_answers_extend(clp_answers *answers);
/* Compares the results in its tensors, where their answers are known. */
clpool_status clp_answers_compare(const clp_answers *answers, clpool_error *error);
void clp_answers_free(clp_answers *answers);

#endif
