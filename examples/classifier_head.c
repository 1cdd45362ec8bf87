/* A classifier's head on one queue: clpool's global average, then CLBlast's GEMM, which reads the
 * averages where clpool left them. The logits are checked against plain loops. */
#include <clpool/clpool.h>

#include <clblast_c.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    IMAGES = 4,
    SIDE = 7,
    CHANNELS = 256,
    CLASSES = 10
};

static float features[IMAGES][SIDE * SIDE][CHANNELS];
static float weights[CHANNELS][CLASSES];
static float bias[IMAGES][CLASSES]; /* the same row for each image */
static float logits[IMAGES][CLASSES];

static void require(bool holds, const char *message)
{
    if (holds)
        return;
    fprintf(stderr, "classifier_head: %s\n", message);
    exit(EXIT_FAILURE);
}

static void invent_model(void)
{
    for (int image = 0; image < IMAGES; image++)
        for (int pixel = 0; pixel < SIDE * SIDE; pixel++)
            for (int channel = 0; channel < CHANNELS; channel++)
                features[image][pixel][channel] =
                    (float)((channel * (image + 2) + pixel / 8) % 17) / 16;
    for (int label = 0; label < CLASSES; label++) {
        for (int channel = 0; channel < CHANNELS; channel++)
            weights[channel][label] = (float)((channel * (label + 1)) % 17 - 8) / 64;
        for (int image = 0; image < IMAGES; image++)
            bias[image][label] = (float)label / 10;
    }
}

static double expected_logit(int image, int label)
{
    double sum = 0;
    for (int pixel = 0; pixel < SIDE * SIDE; pixel++)
        for (int channel = 0; channel < CHANNELS; channel++)
            sum += (double)features[image][pixel][channel] * weights[channel][label];
    return sum / (SIDE * SIDE) + bias[image][label];
}

static cl_mem make_buffer(cl_context context, size_t bytes, void *contents)
{
    cl_mem buffer = clCreateBuffer(context, contents ? CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE,
                                   bytes, contents, NULL);
    require(buffer != NULL, "cannot make a buffer");
    return buffer;
}

static void run_head(cl_context context, cl_command_queue queue, clpool_plan *average)
{
    cl_mem input = make_buffer(context, sizeof features, features);
    cl_mem pooled = make_buffer(context, sizeof(float[IMAGES][CHANNELS]), NULL);
    cl_mem matrix = make_buffer(context, sizeof weights, weights);
    cl_mem output = make_buffer(context, sizeof bias, bias);

    clpool_error error;
    const clpool_enqueue_args args = {
        .struct_size = sizeof args, .queue = queue, .input = input, .output = pooled};
    require(clpool_plan_enqueue(average, &args, &error) == CLPOOL_OK, error.message);
    /* The queue is in order, so nothing is needed between the two. beta = 1 adds the bias. */
    require(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, IMAGES,
                         CLASSES, CHANNELS, 1, pooled, 0, CHANNELS, matrix, 0, CLASSES, 1, output,
                         0, CLASSES, &queue, NULL) == CLBlastSuccess,
            "CLBlast's GEMM failed");
    require(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof logits, logits, 0, NULL, NULL) ==
                CL_SUCCESS,
            "cannot read the logits");

    clReleaseMemObject(input);
    clReleaseMemObject(pooled);
    clReleaseMemObject(matrix);
    clReleaseMemObject(output);
}

static void check_logits(void)
{
    for (int image = 0; image < IMAGES; image++) {
        int best = 0;
        for (int label = 0; label < CLASSES; label++) {
            require(fabs(logits[image][label] - expected_logit(image, label)) <= 1e-4,
                    "a logit differs from the CPU's");
            if (logits[image][label] > logits[image][best])
                best = label;
        }
        printf("image %d: class %d, logit %.4f\n", image, best, logits[image][best]);
    }
    puts("Every logit is within 1e-4 of the CPU's.");
}

int main(void)
{
    const clpool_problem problem = {
        .struct_size = sizeof problem,
        .op = CLPOOL_OP_AVG_POOL,
        .type = CLPOOL_TYPE_F32,
        .rank = 4,
        .shape = {IMAGES, SIDE, SIDE, CHANNELS},
        .global = true,
    };
    clpool_error error;
    clpool_context *context;
    clpool_plan *average;
    require(clpool_context_create(NULL, &context, &error) == CLPOOL_OK, error.message);
    require(clpool_plan_create(context, &problem, NULL, &average, &error) == CLPOOL_OK,
            error.message);
    cl_context opencl = clpool_context_opencl_context(context);
    cl_command_queue queue =
        clCreateCommandQueue(opencl, clpool_context_opencl_device(context), 0, NULL);
    require(queue != NULL, "cannot make a queue");

    invent_model();
    run_head(opencl, queue, average);
    check_logits();

    CLBlastClearCache(); /* it holds a reference to the OpenCL context */
    clReleaseCommandQueue(queue);
    clpool_plan_destroy(average);
    clpool_context_destroy(context);
    return EXIT_SUCCESS;
}
