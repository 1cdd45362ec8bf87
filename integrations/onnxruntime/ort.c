#include "ort.h"

#include <stdarg.h>
#include <stdio.h>

#define LINE_SIZE (2 * CLPOOL_MESSAGE_SIZE)

OrtStatus *clp_ort_fail(const clp_ort *ort, const char *format, ...)
{
    char message[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    /* Not ORT_EP_FAIL, which the Python package answers by running again on the CPU. */
    return ort->api->CreateStatus(ORT_FAIL, message);
}

OrtStatus *clp_ort_status(const clp_ort *ort, clpool_status status, const clpool_error *error)
{
    return status == CLPOOL_OK ? NULL : clp_ort_fail(ort, "%s", error->message);
}

bool clp_ort_succeeded(const clp_ort *ort, OrtStatus *status)
{
    if (!status)
        return true;
    ort->api->ReleaseStatus(status);
    return false;
}

void clp_ort_log(const clp_ort *ort, OrtLoggingLevel level, const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = ' ';
    clp_ort_succeeded(ort, ort->api->Logger_LogMessage(ort->logger, level, line,
                                                       CLP_ORT_PROVIDER_NAME, 0, "plugin"));
}
