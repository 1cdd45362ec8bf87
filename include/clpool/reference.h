/* The CPU reference, which defines every result, and the comparison against it.
 * These functions need no OpenCL driver and may be called from any thread. Tensors are host memory
 * of the sizes that clpool_problem_check reports; a pointer names the element whose indices are
 * all 0, and may be NULL where its size is 0. */
#ifndef CLPOOL_REFERENCE_H
#define CLPOOL_REFERENCE_H

#include <clpool/problem.h>

CLPOOL_API clpool_status clpool_reference(const clpool_problem *problem, const void *input,
                                          void *output, void *indices, clpool_error *error);

/* The same for any problem, such as one with a mask or a weight. A normalization's output may be
 * its input, if the two have the same type and strides. No other tensors may overlap. */
CLPOOL_API clpool_status clpool_reference_tensors(const clpool_problem *problem,
                                                  const clpool_tensors *tensors,
                                                  clpool_error *error);

/* The caller sets struct_size. */
typedef struct clpool_verify_report {
    size_t struct_size;
    uint64_t compared;
    uint64_t mismatches;
    uint64_t first_mismatch; /* flat position in the dense output */
    /* Results outside their bound that pass only because the device may take a subnormal input for
     * 0. They are not mismatches. */
    uint64_t excused;
} clpool_verify_report;

/* Compares a result with the reference: integers and indices exactly, floats within the bound in
 * docs/semantics.md. Returns CLPOOL_MISMATCH, with the first difference in the message, if any
 * element is wrong. The report may be NULL. */
CLPOOL_API clpool_status clpool_verify(const clpool_problem *problem, const void *input,
                                       const void *output, const void *indices,
                                       clpool_verify_report *report, clpool_error *error);

/* The same for any problem. It writes to no tensor. After a run in place, it needs a copy
 * of the input as it was. */
CLPOOL_API clpool_status clpool_verify_tensors(const clpool_problem *problem,
                                               const clpool_tensors *tensors,
                                               clpool_verify_report *report, clpool_error *error);

#endif
