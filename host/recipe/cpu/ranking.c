/* Which variants suit a problem on a CPU. */
#include "recipe/cpu/lines.h"

/* Under these, the work of starting a row shows. */
#define SHORT_IMAGE_ROW 64
#define SHORT_CHANNEL_ROW_BYTES 96
#define SHORT_IMAGE_ROW_BYTES 160
#define SHORT_TINY_ROW_BYTES 255
#define SHORT_REDUCED_ROW 64
#define SHORT_PLAIN_ROW_BYTES 128
/* Fewer images or rows than this leave most of a vector idle. */
#define LEAST_BUSY_LANES 8
/* In elements. Idle lanes cost a small image little, and starting a strip costs a tiny one much. */
#define SMALL_IMAGE 1024
#define TINY_IMAGE 256

static bool has_short_rows(const clp_windows *windows, int64_t element_bytes)
{
    const clp_axis *axis = windows->axis;
    const int64_t row = axis[CLP_WIDTH].input * windows->channels;
    const int64_t image = row * axis[CLP_HEIGHT].input * axis[CLP_DEPTH].input;
    if (windows->images < LEAST_BUSY_LANES && image > SMALL_IMAGE)
        return false;
    if (axis[CLP_WIDTH].adaptive)
        return axis[CLP_WIDTH].kernel * windows->channels <= SHORT_IMAGE_ROW;
    if (image <= TINY_IMAGE)
        return row * element_bytes <= SHORT_TINY_ROW_BYTES;
    return row <= SHORT_IMAGE_ROW && row * element_bytes <= SHORT_IMAGE_ROW_BYTES &&
           axis[CLP_WIDTH].input * element_bytes <= SHORT_CHANNEL_ROW_BYTES;
}

static void rank_windows(const clp_layer *layer, const clp_windows *windows, clp_ranking *order)
{
    const int64_t element_bytes = clp_type(layer->problem.type)->size;
    const double down = clp_overlap(&windows->axis[CLP_HEIGHT]);
    const double across = clp_overlap(&windows->axis[CLP_WIDTH]);
    /* Sums of bytes are twice as wide, so a vector holds half as many. */
    const int64_t most_channels = element_bytes > 1                   ? 31 / element_bytes
                                  : layer->op->state == CLP_STATE_SUM ? 16
                                                                      : 31;
    const bool few_channels =
        windows->channels <= most_channels && clp_rows_are_flat(windows, CLP_INPUT);
    if (down > 3 && down * clp_overlap(&windows->axis[CLP_DEPTH]) > 7)
        clp_prefer(order, &clp_cpu_scan, "tall windows overlap, so each row is folded only twice");
    if (windows->channels < 8 && !layer->problem.has_mask && has_short_rows(windows, element_bytes))
        clp_prefer(order, &clp_cpu_planes,
                   "rows are short, so a vector takes one pixel of many images");
    if (few_channels)
        clp_prefer(order, &clp_cpu_separable, "with few channels, vectors run across the width");
    else if (down * across > 9)
        clp_prefer(order, &clp_cpu_separable,
                   "windows overlap, so rows and columns are folded apart");
    clp_prefer(order, &clp_cpu_direct, "vectors of channels, straight from each window");
}

static bool is_short_run(const clp_layer *layer, int64_t length, const clp_device_facts *device)
{
    if (layer->problem.has_mask)
        return length <= CLP_CPU_SHORT_MASKED_ROW;
    if (!device->has_narrow_vectors)
        return length <= SHORT_REDUCED_ROW;
    /* Transposing costs more in narrow registers, and a state of one number is cheap to pair up. */
    const bool is_plain =
        (layer->op->state == CLP_STATE_SUM || layer->op->state == CLP_STATE_EXTREME) &&
        !layer->problem.indices && !clp_layer_is(layer, CLP_GIVES_INDEX);
    return length < SHORT_REDUCED_ROW &&
           (!is_plain || length * clp_type(layer->problem.type)->size < SHORT_PLAIN_ROW_BYTES);
}

static void rank_reductions(const clp_layer *layer, const clp_reduction *reduction,
                            const clp_device_facts *device, clp_ranking *order)
{
    const clp_dimension *column = &reduction->kept.axis[0], *run = &reduction->reduced.axis[0];
    if (reduction->along_rows) {
        if (!run->holds_batch && is_short_run(layer, run->size, device) &&
            (column->holds_batch || column->size >= LEAST_BUSY_LANES))
            clp_prefer(order, &clp_cpu_short_rows,
                       "rows are short, so a vector takes one position of many");
        clp_prefer(order, &clp_cpu_rows, "the innermost axis is reduced");
        return;
    }
    if ((run->holds_batch || run->size >= 32) && !column->holds_batch &&
        column->size * clp_type(layer->problem.type)->size <= 32)
        clp_prefer(order, &clp_cpu_pixels,
                   "few channels are kept, so several pixels share a vector");
    clp_prefer(order, &clp_cpu_columns, "the innermost axis is kept");
}

void clp_rank_for_cpu(const clp_layer *layer, const clp_geometry *geometry,
                      const clp_device_facts *device, clp_ranking *order)
{
    switch (geometry->form) {
    case CLP_FORM_WINDOWS:
        rank_windows(layer, &geometry->windows, order);
        break;
    case CLP_FORM_REDUCTION:
        rank_reductions(layer, &geometry->reduction, device, order);
        break;
    case CLP_FORM_NORMALIZATION:
        clp_prefer(order, &clp_cpu_normalize, "a few rows are folded, and mapped from the cache");
        break;
    case CLP_FORM_GOING_BACK:
        if (layer->problem.op == CLPOOL_OP_MAX_UNPOOL)
            clp_prefer(order, &clp_cpu_scatter, "each value goes where its index points");
        if (geometry->windows.channels < 16)
            clp_prefer(order, &clp_cpu_gather_lines,
                       "with few channels, vectors run across the width");
        clp_prefer(order, &clp_cpu_gather, "vectors of channels, straight from each window");
        break;
    case CLP_FORM_SELECTION:
        clp_rank_cpu_selections(layer, &geometry->reduction, order);
        break;
    case CLP_FORM_SCAN:
        clp_prefer(order, &clp_cpu_cumsum, "vectors along each row, or a lane for each column");
        break;
    }
}
