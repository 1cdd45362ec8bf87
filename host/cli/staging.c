#include "cli/staging.h"

#include "base/process.h"

#include <inttypes.h>
#include <string.h>

/* Gaps hold NaN or large integers, so that reading one spoils the result. */
#define FLOAT_GAP_BYTE 0xff
#define INTEGER_GAP_BYTE 0x7b

/* Drivers work on page-aligned host memory without a copy. */
static clpool_status allocate(uint64_t bytes, const char *tensor, void **memory,
                              clpool_error *error)
{
    if (bytes >= SIZE_MAX || !(*memory = clp_pages_allocate(bytes ? (size_t)bytes : 1)))
        return CLP_FAIL(error, CLPOOL_OUT_OF_MEMORY,
                        "out of memory: cannot allocate %" PRIu64 " bytes for the %s", bytes,
                        tensor);
    return CLPOOL_OK;
}

clpool_status clp_staged_make(const clp_tensor *tensor, void *mapped, clp_staged *staged,
                              clpool_error *error)
{
    *staged = (clp_staged){.dense = mapped, .is_mapped = mapped != NULL};
    if (!mapped)
        CLP_TRY(allocate((uint64_t)(tensor->elements * clp_type(tensor->type)->size), tensor->name,
                         &staged->dense, error));
    staged->origin = staged->dense;
    if (clp_tensor_is_dense(tensor))
        return CLPOOL_OK;
    CLP_TRY(allocate(clp_tensor_bytes(tensor), tensor->name, &staged->spread, error));
    staged->origin = (char *)staged->spread + clp_tensor_bytes_before(tensor);
    return CLPOOL_OK;
}

void clp_staged_free(clp_staged *staged)
{
    if (!staged->is_mapped)
        clp_pages_free(staged->dense);
    clp_pages_free(staged->spread);
}

static void copy_elements(const clp_tensor *tensor, const clp_staged *staged, bool packs)
{
    const int64_t size = clp_type(tensor->type)->size;
    const int64_t width = tensor->size[tensor->rank - 1], stride = tensor->stride[tensor->rank - 1];
    const int64_t run = stride == 1 ? width : 1;
    for (int64_t row = 0; row < tensor->elements; row += width) {
        const int64_t offset = clp_tensor_offset(tensor, row);
        for (int64_t at = 0; at < width; at += run) {
            char *dense = (char *)staged->dense + (row + at) * size;
            char *place = (char *)staged->origin + (offset + at * stride) * size;
            memcpy(packs ? dense : place, packs ? place : dense, (size_t)(run * size));
        }
    }
}

void clp_staged_spread(const clp_tensor *tensor, const clp_staged *staged)
{
    if (!staged->spread)
        return;
    memset(staged->spread,
           clp_type_in(tensor->type, CLP_FLOATS) ? FLOAT_GAP_BYTE : INTEGER_GAP_BYTE,
           clp_tensor_bytes(tensor));
    copy_elements(tensor, staged, false);
}

void clp_staged_pack(const clp_tensor *tensor, const clp_staged *staged)
{
    if (staged->spread)
        copy_elements(tensor, staged, true);
}
