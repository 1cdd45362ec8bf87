/* A layer as the kernels see it: either sliding windows, or a reduction over merged axes. */
#ifndef CLP_GEOMETRY_H
#define CLP_GEOMETRY_H

#include "arguments.h"
#include "problem/layer.h"

enum {
    CLP_DEPTH,
    CLP_HEIGHT,
    CLP_WIDTH
};

/* [images][D][H][W][channels]. An NCHW tensor is images of one channel. */
typedef struct clp_windows {
    int64_t images, channels, in_pitch, out_pitch;
    clp_axis axis[CLPOOL_MAX_SPATIAL]; /* without the taps that no window uses */
} clp_windows;

/* Innermost first. There is always at least one. */
typedef struct clp_merged_axes {
    int rank;
    int64_t size[CLP_MERGED_AXES], stride[CLP_MERGED_AXES];
    /* What the innermost size is for a batch of one, and whether the batch multiplies it. */
    int64_t unit;
    bool innermost_varies;
} clp_merged_axes;

typedef struct clp_reduction {
    clp_merged_axes kept, reduced;
    bool along_rows; /* the reduced innermost axis is contiguous; else the kept one is */
    int64_t outputs, count;
} clp_reduction;

typedef struct clp_geometry {
    bool reduces;
    clp_windows windows;
    clp_reduction reduction;
    /* Upper bounds on the elements behind one output, and on its divisor. They are the same for
     * batches 1 to 64, so that what is compiled from them is too. */
    int64_t most_elements, most_counted;
    int64_t counted; /* reductions */
    bool counts_padding;
} clp_geometry;

clp_geometry clp_geometry_of(const clp_layer *layer);

/* Input elements from the start of `outputs` neighbouring windows to their end. */
static inline int64_t clp_axis_span(const clp_axis *axis, int64_t outputs)
{
    return (outputs - 1) * axis->stride + (axis->kernel - 1) * axis->dilation + 1;
}

#endif
