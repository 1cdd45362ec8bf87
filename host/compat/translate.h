/* The steps that the frameworks' translations share. */
#ifndef CLP_TRANSLATE_H
#define CLP_TRANSLATE_H

#include "base/sized.h"
#include "problem/validate.h"

#include <clpool/compat.h>

/* Copies the caller's struct `theirs` into `ours`, a variable of the struct's `type`. */
#define CLP_READ(ours, theirs, type, error)                                                        \
    clp_sized_read(&(ours), sizeof(type), theirs, #type, error)

/* The same for a struct that ends in a reserved field, which counts as a newer release's. */
#define CLP_READ_TO_RESERVED(ours, theirs, type, error)                                            \
    clp_sized_read(&(ours), offsetof(type, reserved), theirs, #type, error)

#define CLP_SIGNED_WIDE (CLP_TYPE_BIT(S32) | CLP_TYPE_BIT(S64))

/* A framework's parameter, and whether the operator at hand has it. */
typedef struct clp_parameter {
    const char *name;
    bool given, allowed;
} clp_parameter;

/* Starts a problem with the input's type, shape and quantization. */
clpool_status clp_draft_start(const clpool_tensor *input, clpool_problem *draft,
                              clpool_error *error);

/* Validates the draft and hands it to the caller in canonical form. */
clpool_status clp_draft_finish(const clpool_problem *draft, clpool_problem *problem,
                               clpool_error *error);

/* In these, `who` names the framework's operator in the message. */
clpool_status clp_require_type(const char *who, const clpool_problem *draft, unsigned types,
                               clpool_error *error);
clpool_status clp_require_rank(const char *who, const clpool_problem *draft, int low, int high,
                               clpool_error *error);
clpool_status clp_require_known(const char *who, const clp_parameter *parameters, size_t count,
                                clpool_error *error);

clpool_status clp_require_within(const char *name, int64_t value, int64_t low, int64_t high,
                                 clpool_error *error);

/* Copies a list of exactly `count` values, each `low` or more. */
clpool_status clp_take_sizes(const char *name, clpool_list list, size_t count, int64_t low,
                             int64_t *sizes, clpool_error *error);

/* Reduces the listed axes, merging repeats: none, if the list is empty. */
clpool_status clp_take_axes(const char *name, clpool_list list, clpool_problem *draft,
                            clpool_error *error);
clpool_status clp_take_axes32(const int32_t *axes, size_t count, clpool_problem *draft,
                              clpool_error *error);

/* Reduces every axis from `first` to the last. */
void clp_take_last_axes(int first, clpool_problem *draft);

/* Turns the draft's shape from a pool's output into its input. `sizes` has the spatial sizes
 * wanted, or is NULL for those that the windows just cover. */
clpool_status clp_take_unpooled_sizes(const char *name, const int64_t *sizes, clpool_problem *draft,
                                      clpool_error *error);

/* A 2-D window as TensorFlow Lite and its relatives name it. */
typedef struct clp_filter {
    int32_t stride_width, stride_height;
    int32_t filter_width, filter_height;
} clp_filter;

/* Makes the draft an average, max or L2 pool on a tensor of rank 4 and one of `types`. */
clpool_status clp_take_filter(const char *who, clpool_op op, unsigned types, clp_filter filter,
                              clpool_problem *draft, clpool_error *error);

/* For operators that keep the input's quantization: the scales may be `slack` apart. The draft
 * takes the output's, from which an activation's codes follow. */
clpool_status clp_keep_quantization(const char *who, clp_quantization output, double slack,
                                    clpool_problem *draft, clpool_error *error);

/* Codes have no real value without one. */
clpool_status clp_require_scale(const char *who, const clpool_problem *draft, clpool_error *error);

/* Clamps to -limit and limit. */
void clp_clamp_symmetric(clpool_problem *draft, double limit);

#endif
