/* clpool inside an engine that has its own OpenCL context and queue, and keeps its tensors in one
 * buffer: plan once, then enqueue for each frame. */
#include <clpool/clpool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 56,
    CHANNELS = 32,
    FRAMES = 3
};

static uint8_t input[SIDE * SIDE * CHANNELS], output[SIDE / 2 * (SIDE / 2) * CHANNELS];
static clpool_error error;

static void check(clpool_status status)
{
    if (status != CLPOOL_OK) {
        fprintf(stderr, "%s: %s\n", clpool_status_name(status), error.message);
        exit(EXIT_FAILURE);
    }
}

static void check_opencl(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", status);
        exit(EXIT_FAILURE);
    }
}

static clpool_plan *make_plan(cl_context opencl, const clpool_problem *problem)
{
    const clpool_context_options options = {.struct_size = sizeof options,
                                            .opencl_context = opencl};
    clpool_context *context;
    clpool_plan *plan;
    check(clpool_context_create(&options, &context, &error));
    check(clpool_plan_create(context, problem, NULL, &plan, &error));
    /* The plan keeps it alive. An engine would keep it too, so that its layers share programs. */
    clpool_context_destroy(context);
    return plan;
}

/* Events order the three steps, so this is right on an out-of-order queue as well. */
static void run_frame(clpool_plan *plan, cl_command_queue queue, cl_mem arena)
{
    cl_event uploaded, pooled;
    const clpool_enqueue_args args = {
        .struct_size = sizeof args,
        .queue = queue,
        .input = arena,
        .output = arena,
        .output_offset = sizeof input,
        .wait_list = &uploaded,
        .wait_count = 1,
        .event = &pooled,
    };
    check_opencl(
        clEnqueueWriteBuffer(queue, arena, CL_FALSE, 0, sizeof input, input, 0, NULL, &uploaded));
    check(clpool_plan_enqueue(plan, &args, &error));
    check_opencl(clEnqueueReadBuffer(queue, arena, CL_TRUE, sizeof input, sizeof output, output, 1,
                                     &pooled, NULL));
    clReleaseEvent(uploaded);
    clReleaseEvent(pooled);
}

int main(void)
{
    const clpool_problem problem = {
        .struct_size = sizeof problem,
        .op = CLPOOL_OP_MAX_POOL,
        .type = CLPOOL_TYPE_U8,
        .rank = 4,
        .shape = {1, SIDE, SIDE, CHANNELS},
        .kernel = {3, 3},
        .stride = {2, 2},
        .pad = CLPOOL_PAD_SAME,
    };
    clpool_device_info device = {.struct_size = sizeof device};
    check(clpool_device_describe(0, &device, &error));

    cl_int status;
    cl_context opencl = clCreateContext(NULL, 1, &device.device, NULL, NULL, &status);
    check_opencl(status);
    cl_command_queue queue = clCreateCommandQueue(opencl, device.device, 0, &status);
    check_opencl(status);
    cl_mem arena =
        clCreateBuffer(opencl, CL_MEM_READ_WRITE, sizeof input + sizeof output, NULL, &status);
    check_opencl(status);

    clpool_plan *plan = make_plan(opencl, &problem);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        for (size_t i = 0; i < sizeof input; i++)
            input[i] = (uint8_t)((i + frame) * 37 % 251);
        run_frame(plan, queue, arena);
        check(clpool_verify(&problem, input, output, NULL, NULL, &error));
    }
    printf("%d frames pooled and verified on %s\n", FRAMES, device.name);

    clpool_plan_destroy(plan);
    clReleaseMemObject(arena);
    clReleaseCommandQueue(queue);
    clReleaseContext(opencl);
    return 0;
}
