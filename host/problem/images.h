/* Tensors that lie in images, as pixels of four elements. */
#ifndef CLP_IMAGES_H
#define CLP_IMAGES_H

#include "problem/layer.h"

#define CLP_PIXEL_ELEMENTS 4

/* Makes the input or the output an image, unless its type, strides or operator rule that out. */
clpool_status clp_layer_use_image(clp_layer *layer, clp_role role, clpool_error *error);

static inline bool clp_layer_has_images(const clp_layer *layer)
{
    return layer->tensors[CLP_INPUT].is_image || layer->tensors[CLP_OUTPUT].is_image;
}

/* The last axis whose elements are neighbours in memory, or -1. */
int clp_adjacent_axis(const clp_tensor *tensor);

static inline int64_t clp_pixel_bytes(const clp_tensor *tensor)
{
    return CLP_PIXEL_ELEMENTS * clp_type(tensor->type)->size;
}

#endif
