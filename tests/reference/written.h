/* Problems with their tensors written out as text. */
#ifndef TEST_WRITTEN_H
#define TEST_WRITTEN_H

#include "base/error.h"
#include "reference/reference.h"
#include "support/suite.h"

/* Tensors are numbers with spaces between them, in memory order; "7*300" is 300 sevens. */
typedef struct written_case {
    const char *problem;
    const char *input;
    const char *output;
    const char *indices;
    const char *mask, *weight, *bias, *residual, *shift, *sum;
} written_case;

#define CASE(text, in, out)                                                                        \
    {                                                                                              \
        .problem = (text), .input = (in), .output = (out)                                          \
    }
#define CASE_WITH(text, in, out, ...)                                                              \
    {                                                                                              \
        .problem = (text), .input = (in), .output = (out), __VA_ARGS__                             \
    }

typedef struct loaded_case {
    clp_layer layer;
    void *memory[CLP_SCRATCH]; /* first bytes */
    clpool_tensors tensors;
} loaded_case;

loaded_case load_case(const written_case *written);
/* Sample values in what the problem reads, and zeros in what it writes. */
loaded_case sample_case(const char *problem);
void free_case(loaded_case *loaded);

void add_absence_tests(TCase *tests);
void add_fusion_tests(TCase *tests);
void add_format_tests(TCase *tests);
void add_verify_tests(TCase *tests);
void add_bound_tests(TCase *tests);

#endif
