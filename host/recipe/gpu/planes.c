/* Windows with an image in each lane: kernels_cl/gpu/planes.cl */
#include "recipe/gpu/family.h"

#define MOST_COPIES 8
#define MOST_ROWS 4
#define LONGEST_SHARED_WINDOW 7
#define GROUP_STEP 32
/* Windows in a band's span, below which its overlap with the next band wastes too many loads. */
#define LEAST_SPANS_IN_A_ROOM 3

/* Whole images, or else a band of one along its outermost axis. */
typedef struct chunk {
    int64_t images, slices, span;
} chunk;

static int outermost_axis(const clp_windows *windows)
{
    int axis = CLP_DEPTH;
    while (!windows->layout[axis].exists && axis < CLP_WIDTH)
        axis++;
    return axis;
}

/* The elements in an image, or 0 unless the images are one dense run and no window has gaps. */
static int64_t dense_image(const clp_windows *windows)
{
    int64_t elements = windows->channels;
    if (windows->outer.rank > 1 || (elements > 1 && windows->step[CLP_INPUT] != 1))
        return 0;
    for (int i = CLP_WIDTH; i >= 0; i--) {
        const clp_axis *axis = &windows->axis[i];
        if (axis->dilation > 1 ||
            (axis->input > 1 && windows->layout[i].pitch[CLP_INPUT] != elements))
            return 0;
        elements *= axis->input;
    }
    return windows->outer.axis[0].stride[CLP_INPUT] == elements ? elements : 0;
}

/* The most that fits in a room of so many elements. A band's slices are a multiple of `granule`,
 * and there are none if nothing fits. */
static chunk chunk_in(const clp_windows *windows, int64_t image, int64_t room, int64_t granule)
{
    const clp_axis *axis = &windows->axis[outermost_axis(windows)];
    const int64_t slice = image / axis->input;
    if (image <= room)
        return (chunk){room / image, axis->output, room / image * image};
    const int64_t stride = axis->adaptive ? clp_ceil_div(axis->input, axis->output) : axis->stride;
    const int64_t spare = room / slice - axis->kernel;
    if (spare < (granule - 1) * stride)
        return (chunk){0};
    const int64_t slices =
        clp_even_part(clp_ceil_div(axis->output, granule), (spare / stride + 1) / granule) *
        granule;
    return (chunk){1, slices, ((slices - 1) * stride + axis->kernel) * slice};
}

/* Makes the channels an outer axis, and gives each lane `apart` images in a row. */
static void put_images_in_lanes(clp_windows *windows, int64_t lanes, int64_t apart)
{
    clp_dimension images = windows->outer.axis[0], channels = {.size = windows->channels};
    for (int kind = 0; kind < CLP_STRIDE_KINDS; kind++) {
        channels.stride[kind] = windows->step[kind];
        windows->step[kind] = images.stride[kind] * apart;
    }
    images.size = apart;
    windows->outer.rank = 0;
    clp_axes_add(&windows->outer, channels);
    windows->outer.axis[windows->outer.rank++] = images;
    windows->images = apart * windows->channels;
    windows->channels = lanes;
}

/* A larger work-group has more room: twice the usual where bands would be thin, and the most that
 * the device allows where none would fit. */
static int64_t usual_group(const clp_draft *draft, int64_t copies)
{
    const clp_windows *windows = &draft->geometry.windows;
    const clp_axis *axis = &windows->axis[outermost_axis(windows)];
    const clp_device_facts *device = draft->device;
    const int64_t bytes_each = copies * CLP_GPU_VECTOR_BYTES,
                  usual = clp_gpu_usual_group(draft, bytes_each),
                  slice = dense_image(windows) / axis->input;
    const int64_t allowed = clp_min(device->max_group, (device->local_bytes - 1) / bytes_each);
    const int64_t largest = clp_max(clp_min(allowed, 3 * usual) / GROUP_STEP * GROUP_STEP, usual);
    if (clp_min(axis->input, LEAST_SPANS_IN_A_ROOM * axis->kernel) * slice + draft->lanes <=
        copies * usual)
        return usual;
    const bool fits =
        clp_min(axis->input, axis->kernel) * slice + draft->lanes <= copies * 2 * usual;
    return fits ? clp_min(2 * usual, largest) : largest;
}

/* Rows whose windows share most of their taps are made together, as far as the registers allow. */
static int64_t usual_rows(const clp_draft *draft, clp_part part)
{
    const clp_axis *height = &draft->geometry.windows.axis[CLP_HEIGHT];
    if (height->adaptive || height->stride > 1 || height->kernel < 3 ||
        height->kernel > LONGEST_SHARED_WINDOW)
        return 1;
    return clp_limit(clp_gpu_traits_of(draft->device).register_bytes / 4 / part.register_bytes, 1,
                     MOST_ROWS);
}

static clpool_status plan(clp_draft *draft, clpool_error *error)
{
    clp_windows *windows = &draft->geometry.windows;
    const int64_t image = dense_image(windows), images = windows->images;
    clp_fold_for_chain(draft, draft->geometry.most_elements);
    draft->lanes = CLP_GPU_VECTOR_BYTES / draft->element_bytes;
    if (image < 2 || images < draft->lanes)
        return CLP_DECLINE(error, "it takes %" PRId64 " or more dense images, and no dilation",
                           draft->lanes);
    if (clp_gpu_lanes(draft) < draft->lanes)
        return CLP_DECLINE(error, "a whole vector's accumulator is too large");
    CLP_TRY(clp_gpu_alignment(draft, true, error));
    CLP_TRY(clp_gpu_unroll(draft, MOST_COPIES, MOST_COPIES, error));
    const int64_t copies = draft->several;
    const int64_t group = clp_knob_or(draft, CLP_KNOB_GROUP, usual_group(draft, copies));
    if (group % draft->lanes)
        return CLP_DECLINE(error, "%" PRId64 " lanes do not divide the work-group", draft->lanes);
    /* A lane may start anywhere in a vector. */
    const int64_t room = copies * group - (draft->lanes - 1);
    const clp_part part = clp_gpu_part(draft, draft->geometry.most_elements);
    const bool has_row_bands = outermost_axis(windows) == CLP_HEIGHT;
    int64_t rows = usual_rows(draft, part);
    if (has_row_bands && !chunk_in(windows, image, room, rows).slices)
        rows = 1;
    const int64_t granule = has_row_bands ? rows : 1;
    const chunk most = chunk_in(windows, image, room, granule);
    if (!most.slices)
        return CLP_DECLINE(error, "a row of windows does not fit in local memory");
    CLP_TRY(clp_gpu_use_group(draft, group, error));
    CLP_TRY(clp_use_local(
        draft, clp_ceil_div((copies * group + 1) * CLP_GPU_VECTOR_BYTES, clp_acc_bytes(draft)),
        error));

    const int64_t apart = clp_ceil_div(images, draft->lanes), each = clp_min(most.images, apart);
    const int64_t slices = windows->axis[outermost_axis(windows)].output,
                  chunks = clp_ceil_div(slices, most.slices),
                  down = clp_ceil_div(windows->axis[CLP_HEIGHT].output, rows);
    const int64_t tiles = windows->axis[CLP_DEPTH].output * down * windows->axis[CLP_WIDTH].output *
                          windows->channels;
    clp_define(draft, "TILE_H", rows);
    clp_define_divisor_if(draft, "TILES_DOWN", down, windows->layout[CLP_HEIGHT].exists);
    clp_define(draft, "PIXEL", windows->channels);
    clp_define(draft, "COPIES", copies);
    clp_define_size(draft, "SPAN", clp_min(most.span, each * image));
    clp_define_size(draft, "ELEMENTS", images * image);
    clp_define_size(draft, "ALL_IMAGES", images);
    clp_define_size(draft, "IMAGES_EACH", each);
    clp_define_size(draft, "IMAGE_TILES", tiles);
    clp_define_size(draft, "TILES_EACH",
                    each * clp_ceil_div(most.slices, granule) *
                        (tiles / clp_ceil_div(slices, granule)));
    clp_define_divisor(draft, "IMAGES_APART", apart);
    clp_define_divisor(draft, "CHUNKS", chunks);
    put_images_in_lanes(windows, draft->lanes, apart);
    draft->several = 1;
    clp_compose_windows(draft);
    clp_gpu_compose(draft, part);
    clp_add_source(draft, "gpu", "neighbours");
    clp_add_source(draft, "gpu", "planes");
    CLP_GPU_LAUNCH(draft, "pool", clp_ceil_div(apart, each) * chunks, group);
    return CLPOOL_OK;
}

static const clp_knob_range knobs[] = {
    CLP_GPU_GROUP,
    CLP_GPU_UNROLL,
    CLP_GPU_ALIGNED,
    CLP_FIXED_SIZES,
};

const clp_variant clp_gpu_planes = {
    .name = "gpu_planes", .family = CLP_FAMILY_GPU, CLP_KNOBS(knobs), .plan = plan};
