/* The runtime's function table, log and errors. The plug-in links no ONNX Runtime library. */
#ifndef CLP_ORT_H
#define CLP_ORT_H

#include "base/compiler.h"

#include <clpool/status.h>
#include <onnxruntime_c_api.h>

/* Asked for whatever the headers' version, so that one build serves 1.23 and everything after. */
#define CLP_ORT_API_VERSION 23
#define CLP_ORT_PROVIDER_NAME "clpool"

typedef struct clp_ort {
    const OrtApi *api;
    const OrtLogger *logger;
    const char *version; /* of the runtime that is running, as "1.23.2" */
} clp_ort;

#define CLP_ORT_TRY(call)                                                                          \
    do {                                                                                           \
        OrtStatus *const failure_ = (call);                                                        \
        if (failure_)                                                                              \
            return failure_;                                                                       \
    } while (0)

/* The owner of an interface that the runtime hands back. */
#define CLP_ORT_OWNER(type, interface) ((type *)(void *)(interface))

OrtStatus *clp_ort_fail(const clp_ort *ort, const char *format, ...)
    CLP_PRINTF(2, 3) CLP_NEVER_NULL;

/* NULL for CLPOOL_OK, else the message in `error`. */
OrtStatus *clp_ort_status(const clp_ort *ort, clpool_status status, const clpool_error *error);

/* Releases the status, and says whether it was a success. */
bool clp_ort_succeeded(const clp_ort *ort, OrtStatus *status);

/* Writes one line, whatever characters a model's names hold. */
void clp_ort_log(const clp_ort *ort, OrtLoggingLevel level, const char *format, ...)
    CLP_PRINTF(3, 4);

#endif
