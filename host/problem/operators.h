/* The operator table: what each operator accepts and which kernel fragments compute it. */
#ifndef CLP_OPERATORS_H
#define CLP_OPERATORS_H

#include "problem/operands.h"

enum clp_operator_trait {
    CLP_POOLS = 1 << 0,
    CLP_AVERAGES = 1 << 1,    /* the result is divided by the count */
    CLP_GIVES_INDEX = 1 << 2, /* the output is a position */
    CLP_SEEKS_LEAST = 1 << 3,
    CLP_TAKES_CORRECTION = 1 << 4,
    CLP_NORMALIZES = 1 << 5, /* reduces, then maps each element: the output has the input's shape */
    CLP_GOES_BACK = 1 << 6,  /* from a pool's output to its input; also has CLP_POOLS */
    CLP_READS_INDICES = 1 << 7,
    CLP_WIDENS = 1 << 8,      /* turns any plain integers into wide ones, exactly or by wrapping */
    CLP_TAKES_PLAIN = 1 << 9, /* its integer results are never quantized */
    CLP_RANKS = 1 << 10,      /* the output has the first k of an axis, in order */
    CLP_INTERPOLATES = 1 << 11, /* the result lies between two neighbours in that order */
    CLP_SCANS = 1 << 12,        /* each result covers an axis up to its own element */
};

#define CLP_SELECTS (CLP_RANKS | CLP_INTERPOLATES)
#define CLP_TAKES_ONE_AXIS (CLP_GIVES_INDEX | CLP_RANKS | CLP_SCANS)
/* The output has a result for each element of the input, and so may lie over it. */
#define CLP_KEEPS_SHAPE (CLP_NORMALIZES | CLP_SCANS)
/* A row of the input gives a row of results, not a single one. */
#define CLP_GIVES_ROWS (CLP_KEEPS_SHAPE | CLP_RANKS)

/* What is carried from one element to the next: a file in kernels_cl/states/. */
typedef enum clp_state {
    CLP_STATE_SUM,
    CLP_STATE_PRODUCT,
    CLP_STATE_EXTREME,
    CLP_STATE_MOMENTS,
    CLP_STATE_EXPONENTIALS,
} clp_state;

typedef struct clp_operator {
    const char *name;
    unsigned types;    /* that it takes without an out_type */
    unsigned operands; /* a bit for each role that a key may ask for */
    unsigned traits;
    clp_state state;
    const char *fold; /* kernels_cl/operators/<fold>.cl; selecting and scanning have none */
} clp_operator;

/* NULL for an unknown value. Operators are numbered from 1 without gaps. */
const clp_operator *clp_operator_of(clpool_op op);

#endif
