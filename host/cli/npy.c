#include "cli/npy.h"

#include "base/filesystem.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define MAGIC_SIZE (sizeof MAGIC - 1)
#define DATA_ALIGNMENT 64

size_t clp_npy_data_bytes(const clp_npy_header *header)
{
    size_t bytes = clpool_type_size(header->type);
    for (int i = 0; i < header->rank; i++)
        bytes *= (size_t)header->shape[i];
    return bytes;
}

static clpool_status read_exactly(FILE *file, void *data, size_t size, const char *part,
                                  clpool_error *error)
{
    if (fread(data, 1, size, file) == size)
        return CLPOOL_OK;
    if (ferror(file))
        return CLP_BAD_FILE(error, "%s", strerror(errno));
    return CLP_BAD_FILE(error, "it is truncated: it ends inside its %s", part);
}

static clpool_status read_magic(FILE *file, clpool_error *error)
{
    char magic[MAGIC_SIZE] = {0};
    const size_t count = fread(magic, 1, sizeof magic, file);
    if (ferror(file))
        return CLP_BAD_FILE(error, "%s", strerror(errno));
    if (count == 0)
        return CLP_BAD_FILE(error, "it is empty, not a .npy file");
    if (memcmp(magic, "PK", 2) == 0)
        return CLP_BAD_FILE(error, "it is a zip archive such as .npz, not a .npy file: write one "
                                   "array with np.save");
    if (memcmp(magic, MAGIC, sizeof magic) != 0)
        return CLP_BAD_FILE(error, "it is not a .npy file: write it with np.save");
    return CLPOOL_OK;
}

static clpool_status read_header_length(FILE *file, size_t *length, clpool_error *error)
{
    unsigned char version[2], bytes[4] = {0};
    CLP_TRY(read_exactly(file, version, sizeof version, "header", error));
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return CLP_BAD_FILE(error, "its .npy version is %d.%d; clpool reads 1.0, 2.0 and 3.0",
                            version[0], version[1]);
    CLP_TRY(read_exactly(file, bytes, version[0] == 1 ? 2 : 4, "header", error));
    *length = bytes[0] | (size_t)bytes[1] << 8 | (size_t)bytes[2] << 16 | (size_t)bytes[3] << 24;
    if (*length > CLP_NPY_MAX_HEADER)
        return CLP_BAD_FILE(error, "its header has %zu bytes, past the limit of %d", *length,
                            CLP_NPY_MAX_HEADER);
    return CLPOOL_OK;
}

/* Keeps a damaged shape from costing memory. A pipe has no size to check. */
static clpool_status check_data_length(FILE *file, size_t needed, clpool_error *error)
{
    const int64_t present = clp_bytes_left_in(file);
    if (present >= 0 && (uint64_t)present < needed)
        return CLP_BAD_FILE(error,
                            "it is truncated: its shape needs %zu bytes of data, not %" PRId64,
                            needed, present);
    return CLPOOL_OK;
}

clpool_status clp_npy_read_header(FILE *file, clp_npy_header *header, clpool_error *error)
{
    char text[CLP_NPY_MAX_HEADER + 1];
    size_t length;
    CLP_TRY(read_magic(file, error));
    CLP_TRY(read_header_length(file, &length, error));
    CLP_TRY(read_exactly(file, text, length, "header", error));
    text[length] = '\0';
    if (strlen(text) != length)
        return CLP_BAD_FILE(error, "its .npy header is damaged: it holds a zero byte");
    CLP_TRY(clp_npy_parse_header(text, header, error));
    return check_data_length(file, clp_npy_data_bytes(header), error);
}

/* Walks the file's order, first axis fastest, and keeps the matching place in C order. */
static clpool_status read_fortran_order(FILE *file, const clp_npy_header *header, char *data,
                                        clpool_error *error)
{
    const size_t size = clpool_type_size(header->type);
    size_t strides[CLPOOL_MAX_RANK], bytes = size, place = 0;
    int64_t position[CLPOOL_MAX_RANK] = {0};
    for (int axis = header->rank - 1; axis >= 0; axis--) {
        strides[axis] = bytes;
        bytes *= (size_t)header->shape[axis];
    }
    char chunk[1 << 14];
    for (size_t at = 0; at < bytes; at += size) {
        if (at % sizeof chunk == 0)
            CLP_TRY(read_exactly(file, chunk, bytes - at < sizeof chunk ? bytes - at : sizeof chunk,
                                 "data", error));
        memcpy(data + place, chunk + at % sizeof chunk, size);
        for (int axis = 0; axis < header->rank; axis++) {
            place += strides[axis];
            if (++position[axis] < header->shape[axis])
                break;
            place -= strides[axis] * (size_t)position[axis];
            position[axis] = 0;
        }
    }
    return CLPOOL_OK;
}

static void swap_bytes(char *data, size_t bytes, size_t size)
{
    for (char *element = data; element < data + bytes; element += size) {
        for (size_t low = 0, high = size - 1; low < high; low++, high--) {
            const char byte = element[low];
            element[low] = element[high];
            element[high] = byte;
        }
    }
}

clpool_status clp_npy_read_data(FILE *file, const clp_npy_header *header, void *data,
                                clpool_error *error)
{
    const size_t bytes = clp_npy_data_bytes(header);
    CLP_TRY(header->fortran_order ? read_fortran_order(file, header, data, error)
                                  : read_exactly(file, data, bytes, "data", error));
    if (header->swapped)
        swap_bytes(data, bytes, clpool_type_size(header->type));
    return CLPOOL_OK;
}

size_t clp_npy_preamble(const clp_npy_header *header, char preamble[CLP_NPY_PREAMBLE_SIZE])
{
    const size_t start = MAGIC_SIZE + 4;
    clp_text text = {.data = preamble + start, .size = CLP_NPY_PREAMBLE_SIZE - start};
    clp_text_add(&text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                 clpool_type_size(header->type) == 1 ? '|' : CLP_NPY_NATIVE_ORDER,
                 clp_npy_type_code(header->type));
    for (int i = 0; i < header->rank; i++)
        clp_text_add(&text, "%s%" PRId64, i ? ", " : "", header->shape[i]);
    clp_text_add(&text, "%s), }", header->rank == 1 ? "," : "");
    const size_t unpadded = start + text.length + 1;
    clp_text_add(&text, "%*s\n", (int)((0 - unpadded) % DATA_ALIGNMENT), "");

    const unsigned char version_and_length[] = {1, 0, text.length & 0xff, text.length >> 8};
    memcpy(preamble, MAGIC, MAGIC_SIZE);
    memcpy(preamble + MAGIC_SIZE, version_and_length, sizeof version_and_length);
    return start + text.length;
}
