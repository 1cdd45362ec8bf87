/* Inputs and outputs that are images. `./dev drivers` runs this on other drivers too. */
#include "problem/images.h"
#include "harness.h"
#include "reference/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An image with a copy on the host. */
typedef struct picture {
    cl_mem image;
    size_t region[3], bytes;
    char *data;
} picture;

static picture make_picture(const clpool_context *context, clpool_type type, int64_t width,
                            int64_t height)
{
    picture made = {.region = {(size_t)width, (size_t)height, 1},
                    .bytes = (size_t)(width * height * 4 * clp_type(type)->size)};
    const cl_image_format format = {CL_RGBA, type == CLPOOL_TYPE_F16 ? CL_HALF_FLOAT : CL_FLOAT};
    const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = made.region[0],
                                 .image_height = made.region[1]};
    cl_int code;
    made.image = clCreateImage(clpool_context_opencl_context(context), CL_MEM_READ_WRITE, &format,
                               &shape, NULL, &code);
    ASSERT_CL(code);
    made.data = memset(malloc(made.bytes), POISON, made.bytes);
    return made;
}

static void free_picture(picture *it)
{
    clReleaseMemObject(it->image);
    free(it->data);
}

/* A side that is no image goes through a buffer of the same bytes. */
static void run_on(clpool_context *context, const clpool_problem *problem, picture *sides,
                   unsigned images, uint64_t offset)
{
    static const size_t corner[3];
    clpool_plan *plan;
    ASSERT_OK(clpool_plan_create(
        context, problem, PLAN_OPTIONS(.input_is_image = images & 1, .output_is_image = images & 2),
        &plan, &error));
    cl_command_queue queue = open_queue(context, 0);
    cl_mem objects[2];
    for (int i = 0; i < 2; i++) {
        objects[i] = images >> i & 1 ? sides[i].image
                                     : open_buffer(context, CL_MEM_COPY_HOST_PTR, sides[i].bytes,
                                                   sides[i].data);
        ASSERT_CL(clEnqueueWriteImage(queue, sides[i].image, CL_TRUE, corner, sides[i].region, 0, 0,
                                      sides[i].data, 0, NULL, NULL));
    }
    const clpool_enqueue_args args = {.struct_size = sizeof args,
                                      .queue = queue,
                                      .input = objects[0],
                                      .input_offset = offset,
                                      .output = objects[1],
                                      .output_offset = offset};
    ASSERT_OK(clpool_plan_enqueue(plan, &args, &error));
    if (images & 2)
        ASSERT_CL(clEnqueueReadImage(queue, objects[1], CL_TRUE, corner, sides[1].region, 0, 0,
                                     sides[1].data, 0, NULL, NULL));
    else
        ASSERT_CL(clEnqueueReadBuffer(queue, objects[1], CL_TRUE, 0, sides[1].bytes, sides[1].data,
                                      0, NULL, NULL));
    for (int i = 0; i < 2; i++)
        if (objects[i] != sides[i].image)
            clReleaseMemObject(objects[i]);
    clReleaseCommandQueue(queue);
    clpool_plan_destroy(plan);
}

typedef enum engine {
    LITERT,
    MNN,
    TVM
} engine;

enum {
    N = 2,
    S = 3
};

/* As the engines work them out, apart from any stride. */
static void find_pixel(engine whose, const int64_t *size, const int64_t *at, int64_t *x, int64_t *y)
{
    const int64_t n = at[0], h = at[1], w = at[2], s = at[3], height = size[1], width = size[2];
    *x = whose == LITERT ? w * N + n : whose == MNN ? s * width + w : w;
    *y = whose == LITERT ? h * S + s : whose == MNN ? n * height + h : (n * S + s) * height + h;
}

static picture picture_for(const clpool_context *context, engine whose, const clp_tensor *dense)
{
    int64_t x, y;
    find_pixel(whose, dense->size,
               (int64_t[]){N - 1, dense->size[1] - 1, dense->size[2] - 1, S - 1}, &x, &y);
    return make_picture(context, dense->type, x + 1, y + 1);
}

static void copy_pixels(engine whose, const clp_tensor *dense, char *values, picture *it,
                        bool packs)
{
    const size_t bytes = (size_t)clp_pixel_bytes(dense);
    const int64_t height = dense->size[1], width = dense->size[2];
    for (int64_t p = 0; p < dense->elements / 4; p++, values += bytes) {
        int64_t x, y;
        find_pixel(
            whose, dense->size,
            (int64_t[]){p / S / width / height, p / S / width % height, p / S % width, p % S}, &x,
            &y);
        char *pixel = it->data + ((size_t)y * it->region[0] + (size_t)x) * bytes;
        memcpy(packs ? pixel : values, packs ? values : pixel, bytes);
    }
}

/* The manual's table, for a shape of N x S x H x W x 4. */
static void add_strides(clp_text *text, const char *key, engine whose, const clp_tensor *dense)
{
    const int h = (int)dense->size[1], w = (int)dense->size[2];
    const int strides[][4] = {[LITERT] = {1, w * N, S * w * N, N},
                              [MNN] = {h * S * w, w, S * w, 1},
                              [TVM] = {S * h * w, h * w, w, 1}};
    const int *its = strides[whose];
    clp_text_add(text, " %s=%d,%d,%d,%d,1", key, 4 * its[0], 4 * its[1], 4 * its[2], 4 * its[3]);
}

static const struct {
    const char *start, *dense, *sliced;
} layers[] = {
    {"avg_pool type=f16", "kernel=3 stride=2 pad=same", "kernel=1x3x3 stride=1x2x2 pad=same"},
    {"mean type=f32", "axes=1,2 keep_dims=1", "axes=2,3 keep_dims=1"},
};

START_TEST(each_engines_layout_gives_the_dense_result)
{
    const engine whose = (engine)(_i % 3);
    char line[256];
    snprintf(line, sizeof line, "%s shape=%dx7x9x%d %s", layers[_i / 3].start, N, 4 * S,
             layers[_i / 3].dense);
    clp_layer dense;
    ASSERT_OK(clp_layer_parse(line, &dense, &error));
    const clp_tensor *input = &dense.tensors[CLP_INPUT], *output = &dense.tensors[CLP_OUTPUT];
    clp_text text = {.data = line, .size = sizeof line};
    clp_text_add(&text, "%s shape=%dx%dx7x9x4 %s", layers[_i / 3].start, N, S,
                 layers[_i / 3].sliced);
    add_strides(&text, "in_strides", whose, input);
    add_strides(&text, "out_strides", whose, output);
    const clpool_problem sliced = problem_of(line);

    clpool_context *context = open_context(NULL);
    picture sides[] = {picture_for(context, whose, input), picture_for(context, whose, output)};
    char *values = malloc(dense.info.input_bytes), *results = malloc(dense.info.output_bytes);
    clp_sample_tensor(&dense, CLP_INPUT, (uint64_t)_i, values);
    copy_pixels(whose, input, values, &sides[0], true);
    run_on(context, &sliced, sides, 3, 0);
    copy_pixels(whose, output, results, &sides[1], false);
    ASSERT_OK(clpool_verify(&dense.problem, values, results, NULL, NULL, &error));
    free(values), free(results);
    free_picture(&sides[0]), free_picture(&sides[1]);
    clpool_context_destroy(context);
}
END_TEST

/* Bit 0 makes the input an image, and bit 1 the output. */
static const struct {
    const char *problem;
    unsigned images;
    double scale;
} views[] = {
    /* Channels that leave part of a pixel, and squares that overflow. */
    {"l2_pool type=f32 shape=2x5x6x3 kernel=2 in_pitch=4 out_pitch=8", 3, 1e30},
    /* Across the channels, into pixels that four tasks share. */
    {"std type=f32 shape=2x7x10 axes=0,2 in_strides=84,12,1", 3, 1e-30},
    /* Windows along the adjacent axis. */
    {"max_pool type=f16 shape=1x2x5x12 layout=nchw kernel=3 out_strides=8,4,4,1 stride=3x4", 3, 1},
    {"min_pool type=f16 shape=1x4x5x8 kernel=2", 2, 1},
    {"argmax type=f16 shape=3x2x9x4 axes=2", 1, 1},
};

static void assert_the_rest_is_kept(const clp_tensor *output, const picture *it, size_t offset)
{
    const size_t size = (size_t)clp_type(output->type)->size, count = it->bytes / size;
    char *wanted = memset(malloc(it->bytes), POISON, it->bytes);
    for (int round = 0; round < 2; round++) {
        for (int64_t i = 0; i < output->elements; i++) {
            const size_t at = offset / size + (size_t)clp_tensor_offset(output, i);
            if (round == 0)
                memset(wanted + at / 4 * 4 * size, 0, 4 * size);
            else
                memcpy(wanted + at * size, it->data + at * size, size);
        }
    }
    ck_assert_mem_eq(it->data, wanted, count * size);
    free(wanted);
}

START_TEST(an_image_of_any_width_is_read_as_a_buffer)
{
    const size_t offset = 48;
    clp_layer layer;
    ASSERT_OK(clp_layer_parse(views[_i].problem, &layer, &error));
    const clp_tensor *input = &layer.tensors[CLP_INPUT], *output = &layer.tensors[CLP_OUTPUT];
    clpool_context *context = open_context(NULL);
    picture sides[] = {
        make_picture(context, input->type, 7, 12),
        make_picture(context, output->type == CLPOOL_TYPE_F16 ? output->type : CLPOOL_TYPE_F32, 5,
                     9)};
    for (int64_t i = 0; i < input->elements; i++)
        clp_store_real(input->type, sides[0].data + offset, clp_tensor_offset(input, i),
                       (double)(i * 37 % 101 - 50) * views[_i].scale);
    run_on(context, &layer.problem, sides, views[_i].images, offset);
    ASSERT_OK(clpool_verify(&layer.problem, sides[0].data + offset, sides[1].data + offset, NULL,
                            NULL, &error));
    if (views[_i].images & 2)
        assert_the_rest_is_kept(output, &sides[1], offset);
    free_picture(&sides[0]), free_picture(&sides[1]);
    clpool_context_destroy(context);
}
END_TEST

static const struct {
    const char *problem, *variant, *words;
    clpool_status status;
} unfit[] = {
    {"max_pool type=u8 shape=1x4x4x4 kernel=2", NULL, "f32 or f16", CLPOOL_INVALID_ARGUMENT},
    {"max_pool type=f32 shape=1x4x4x3 kernel=2", NULL, "stride of 3", CLPOOL_INVALID_ARGUMENT},
    {"softmax type=f32 shape=4x4 axes=1", NULL, "softmax takes no images", CLPOOL_UNSUPPORTED},
    {SMALL_POOL, "gpu_strip", "takes no images", CLPOOL_UNSUPPORTED},
};

START_TEST(a_problem_that_no_image_can_hold_is_refused)
{
    clpool_context *context = open_context(NULL);
    const clpool_problem problem = problem_of(unfit[_i].problem);
    clpool_plan *plan;
    ASSERT_FAILS(
        clpool_plan_create(context, &problem,
                           PLAN_OPTIONS(.input_is_image = true, .variant = unfit[_i].variant),
                           &plan, &error),
        unfit[_i].status, unfit[_i].words);
    clpool_context_destroy(context);
}
END_TEST

START_TEST(the_wrong_object_is_refused)
{
    clpool_context *context = open_context(NULL);
    const clpool_problem problem = problem_of(views[0].problem);
    clpool_plan *plan;
    ASSERT_OK(clpool_plan_create(context, &problem,
                                 PLAN_OPTIONS(.input_is_image = true, .output_is_image = true),
                                 &plan, &error));
    picture fit = make_picture(context, CLPOOL_TYPE_F32, 16, 16),
            halves = make_picture(context, CLPOOL_TYPE_F16, 16, 16),
            small = make_picture(context, CLPOOL_TYPE_F32, 59, 1);
    cl_mem buffer = open_buffer(context, 0, fit.bytes, NULL);
    const struct {
        cl_mem input;
        uint64_t offset;
        const char *words;
    } wrong[] = {
        {buffer, 0, "not a 2-D image"}, {halves.image, 0, "CL_FLOAT"},
        {small.image, 0, "too small"},  {fit.image, 4, "16-byte pixels"},
        {fit.image, 2048, "shares"},
    };
    clpool_enqueue_args args = {sizeof args, open_queue(context, 0), .output = fit.image};
    for (size_t i = 0; i < CLP_COUNT_OF(wrong); i++) {
        args.input = wrong[i].input, args.input_offset = wrong[i].offset;
        ASSERT_FAILS(clpool_plan_enqueue(plan, &args, &error), CLPOOL_INVALID_ARGUMENT,
                     wrong[i].words);
    }
    ASSERT_FAILS(clpool_plan_run(plan, fit.data, halves.data, NULL, &error),
                 CLPOOL_INVALID_ARGUMENT, "host memory");
    clReleaseCommandQueue(args.queue);
    clReleaseMemObject(buffer);
    free_picture(&fit), free_picture(&halves), free_picture(&small);
    clpool_plan_destroy(plan);
    clpool_context_destroy(context);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("images");
    TCase *tests = add_case(suite, "images");
    tcase_add_loop_test(tests, each_engines_layout_gives_the_dense_result, 0,
                        3 * CLP_COUNT_OF(layers));
    tcase_add_loop_test(tests, an_image_of_any_width_is_read_as_a_buffer, 0, CLP_COUNT_OF(views));
    tcase_add_loop_test(tests, a_problem_that_no_image_can_hold_is_refused, 0, CLP_COUNT_OF(unfit));
    tcase_add_test(tests, the_wrong_object_is_refused);
    return suite;
}
