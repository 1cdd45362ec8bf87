/* NumPy's .npy files. */
#ifndef CLP_CLI_NPY_H
#define CLP_CLI_NPY_H

#include "base/arithmetic.h"
#include "base/error.h"

#include <clpool/problem.h>
#include <stdio.h>

#define CLP_NPY_MAX_HEADER 65535
/* Less data is read or written whole, in memory that a driver can use without a copy. */
#define CLP_NPY_LEAST_MAPPED ((size_t)16 << 20)
#define CLP_NPY_NATIVE_ORDER (clp_is_little_endian() ? '<' : '>')
#define CLP_BAD_FILE(error, ...) CLP_FAIL(error, CLPOOL_FILE_ERROR, __VA_ARGS__)

typedef struct clp_npy_header {
    clpool_type type;
    int32_t rank;
    int64_t shape[CLPOOL_MAX_RANK];
    bool fortran_order;
    bool swapped; /* not in this machine's byte order */
} clp_npy_header;

/* NumPy's code for a type, less the byte order: "f4". */
const char *clp_npy_type_code(clpool_type type);

/* Reads the Python dictionary that describes the array. */
clpool_status clp_npy_parse_header(const char *text, clp_npy_header *header, clpool_error *error);

/* Reads up to the data. A file that can seek is refused here if it is too short for its shape. */
clpool_status clp_npy_read_header(FILE *file, clp_npy_header *header, clpool_error *error);

size_t clp_npy_data_bytes(const clp_npy_header *header);

/* Fills `data` in C order and this machine's byte order. */
clpool_status clp_npy_read_data(FILE *file, const clp_npy_header *header, void *data,
                                clpool_error *error);

#define CLP_NPY_PREAMBLE_SIZE 512

/* All that comes before data in C order, in version 1.0. Returns its length. */
size_t clp_npy_preamble(const clp_npy_header *header, char preamble[CLP_NPY_PREAMBLE_SIZE]);

#endif
