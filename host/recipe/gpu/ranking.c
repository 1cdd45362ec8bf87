/* Which variants suit a problem on a GPU. */
#include "recipe/gpu/lines.h"

#define MOST_FLAT_CHANNELS 32
/* Taps of a plane: in registers, and before a team shares a window. */
#define MOST_STRIP_TAPS 36
#define LEAST_TEAM_TAPS 32
/* Windows that hold each input element: before a strip's folds, a tile's overlap with its
 * neighbours, or a line's taps, cost more than a second pass. */
#define MOST_STRIP_COVERS 16
#define MOST_TILE_COVERS 256
#define MOST_LINE_COVERS 128
#define LEAST_WIDE_VECTORS 32
/* Of a window that one work-item folds from local memory, and of a row that is mostly edges.
 * Adaptive windows hardly overlap, so long ones leave a work-group few results. */
#define MOST_PLANE_TAPS 128
#define LONGEST_PLANE_ROW_BYTES 64
#define LONGEST_SHORT_ROW_BYTES 256
#define LEAST_CYCLES 64

/* Whether vectors along a row, whose offsets are multiples of `steps`, beat vectors of channels.
 * Half a vector of a longer pixel is left as it is: reshaping would cost more than it saves. */
static bool goes_along_rows(int64_t channels, int64_t steps, int64_t element_bytes)
{
    const int64_t widest = CLP_GPU_VECTOR_BYTES / element_bytes,
                  lanes = clp_dividing_lanes(channels, widest);
    return channels <= MOST_FLAT_CHANNELS && clp_dividing_lanes(steps, widest) > lanes &&
           (channels < widest || 2 * lanes < widest);
}

static void rank_flat_windows(const clp_geometry *geometry, int64_t element_bytes, double covers,
                              bool stages, clp_ranking *order)
{
    const clp_windows *windows = &geometry->windows;
    const clp_axis *width = &windows->axis[CLP_WIDTH];
    const int64_t pixel_bytes = windows->channels * element_bytes;
    if (!goes_along_rows(windows->channels,
                         width->input * windows->channels | clp_row_alignment(windows),
                         element_bytes))
        return;
    const bool is_wide = width->kernel * element_bytes >= 2 * CLP_GPU_VECTOR_BYTES &&
                         clp_product(geometry->most_elements, pixel_bytes) >=
                             LEAST_WIDE_VECTORS * CLP_GPU_VECTOR_BYTES;
    if (stages && covers <= MOST_LINE_COVERS && (covers > 4 || !is_wide))
        clp_prefer(order, &clp_gpu_lines, "with few channels, vectors run along the width");
    if (covers <= 4 && (is_wide || (stages && width->adaptive)))
        clp_prefer(order, &clp_gpu_wide, "windows are wide, so a team reads each along its rows");
}

/* Whether vectors of channels, and those along a row, would be short or mostly padding. */
static bool has_odd_rows(const clp_windows *windows, int64_t element_bytes)
{
    const int64_t pixel = windows->channels * element_bytes,
                  row = windows->axis[CLP_WIDTH].input * pixel;
    return pixel % CLP_GPU_VECTOR_BYTES &&
           (row % CLP_GPU_VECTOR_BYTES || row <= LONGEST_PLANE_ROW_BYTES ||
            windows->channels > MOST_FLAT_CHANNELS);
}

/* Powers need too many registers for a strip, and cost more than the loads that it would save. */
static void rank_windows(const clp_geometry *geometry, int64_t element_bytes, clp_gpu_traits traits,
                         bool takes_powers, clp_ranking *order)
{
    const clp_axis *height = &geometry->windows.axis[CLP_HEIGHT],
                   *width = &geometry->windows.axis[CLP_WIDTH];
    const double covers = clp_overlap(height) * clp_overlap(width);
    const bool stages = traits.stages,
               has_bytes = element_bytes == 1 && geometry->windows.channels > 1;
    if (stages && geometry->most_elements <= MOST_PLANE_TAPS / (width->adaptive ? 2 : 1) &&
        has_odd_rows(&geometry->windows, element_bytes))
        clp_prefer(order, &clp_gpu_planes, "rows are short or odd, so each lane takes an image");
    rank_flat_windows(geometry, element_bytes, covers, stages, order);
    const bool takes_two_passes =
        covers > MOST_STRIP_COVERS && (stages || geometry->windows.layout[CLP_DEPTH].exists);
    if (!takes_two_passes && clp_product(height->kernel, width->kernel) <=
                                 (has_bytes ? clp_gpu_byte_loads(traits) : MOST_STRIP_TAPS)) {
        if (!takes_powers)
            clp_prefer(order, &clp_gpu_strip, "windows are small, so their rows stay in registers");
    } else if (covers > 4) {
        if (stages && covers <= MOST_TILE_COVERS)
            clp_prefer(order, &clp_gpu_tile,
                       "large windows overlap, so tiles are folded in local memory");
        clp_prefer(order, &clp_gpu_two_pass,
                   "large windows overlap, so rows and columns are folded apart");
    }
    if (geometry->most_elements >= LEAST_TEAM_TAPS)
        clp_prefer(order, &clp_gpu_team, "windows are long, so a team shares each");
    clp_prefer(order, &clp_gpu_direct, "a work-item for each vector of the output");
}

static void rank_rows(const clp_reduction *reduction, int64_t element_bytes, bool stages,
                      clp_ranking *order)
{
    const int64_t bytes = reduction->count * element_bytes;
    /* Rows of several whole vectors need no reshaping, and would crowd local memory's banks. */
    const bool is_whole = bytes % CLP_GPU_VECTOR_BYTES == 0 && bytes > CLP_GPU_VECTOR_BYTES;
    if (stages && bytes <= LONGEST_SHORT_ROW_BYTES && !is_whole &&
        !reduction->reduced.axis[0].holds_batch)
        clp_prefer(order, &clp_gpu_short_rows, "rows are short, so many are read together");
    clp_prefer(order, &clp_gpu_rows, "the innermost axis is reduced");
}

/* Whether a pixel is not whole vectors, and a run of them repays folding the lanes at its end. A
 * pixel of over half a vector is quick to read alone. */
static bool has_long_runs(const clp_geometry *geometry, int64_t element_bytes)
{
    const int64_t channels = geometry->reduction.kept.axis[0].size,
                  widest = CLP_GPU_VECTOR_BYTES / element_bytes;
    return channels <= MOST_FLAT_CHANNELS && channels % widest &&
           geometry->most_elements >= (2 * channels > widest ? LEAST_CYCLES : 2) * widest;
}

void clp_rank_for_gpu(const clp_layer *layer, const clp_geometry *geometry,
                      const clp_device_facts *device, clp_ranking *order)
{
    const clp_reduction *reduction = &geometry->reduction;
    const int64_t element_bytes = clp_type(layer->problem.type)->size;
    const bool stages = clp_gpu_traits_of(device).stages;
    if (geometry->form == CLP_FORM_NORMALIZATION) {
        clp_prefer(order, &clp_gpu_normalize, "a team folds each row, and then maps it");
    } else if (geometry->form == CLP_FORM_SELECTION || geometry->form == CLP_FORM_SCAN) {
        clp_rank_gpu_lines(layer, geometry, order);
    } else if (geometry->form == CLP_FORM_GOING_BACK) {
        /* Its results are whole vectors however long a row is. */
        if (stages && goes_along_rows(geometry->windows.channels, 0, element_bytes))
            clp_prefer(order, &clp_gpu_gather_lines,
                       "with few channels, vectors run along the width");
        clp_prefer(order, &clp_gpu_gather, "a work-item for each vector of the output");
    } else if (geometry->form == CLP_FORM_WINDOWS) {
        rank_windows(geometry, element_bytes, clp_gpu_traits_of(device),
                     clp_scales_powers(layer, geometry), order);
    } else if (reduction->along_rows) {
        rank_rows(reduction, element_bytes, stages, order);
    } else {
        if (clp_reduces_pixels(reduction) && has_long_runs(geometry, element_bytes))
            clp_prefer(order, &clp_gpu_pixels,
                       "few channels are kept, so several pixels share a vector");
        clp_prefer(order, &clp_gpu_columns, "the innermost axis is kept");
    }
}
