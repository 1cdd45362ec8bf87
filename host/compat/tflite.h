/* TensorFlow Lite's pooling rules, on which Samsung ONE builds. */
#ifndef CLP_COMPAT_TFLITE_H
#define CLP_COMPAT_TFLITE_H

#include "compat/translate.h"

clpool_status clp_draft_tflite_pool(const char *who, const clpool_tflite_pool *pool,
                                    const clpool_tensor *input, clpool_problem *draft,
                                    clpool_error *error);

#endif
