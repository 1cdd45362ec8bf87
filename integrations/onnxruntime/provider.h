/* The execution provider of one session: its options, its device and the nodes that it claims. */
#ifndef CLP_ORT_PROVIDER_H
#define CLP_ORT_PROVIDER_H

#include "ort.h"

#include <clpool/context.h>

typedef struct clp_provider {
    OrtEp interface;
    clp_ort ort;
    clpool_context *context;
    bool verify;
} clp_provider;

OrtStatus *clp_provider_create(const clp_ort *ort, const OrtSessionOptions *options,
                               OrtEp **interface);

/* NULL is ignored. */
void clp_provider_destroy(OrtEp *interface);

#endif
