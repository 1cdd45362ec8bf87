/* The end of a language model: sampling a token from 128,000 logits, with a temperature, top-k and
 * top-p. Three plans run on the engine's own queue, and only the few candidates come back. */
#include <clpool/clpool.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    VOCABULARY = 128000,
    TOP_K = 50,
    STEPS = 3
};

static const double temperature = 0.8, top_p = 0.9;

/* The plans' results, in one buffer. The scores turn into probabilities, and then into their sums.
 */
typedef struct candidates {
    float scores[TOP_K];
    int32_t tokens[TOP_K];
} candidates;

typedef struct sampler {
    clpool_plan *plans[STEPS];
    cl_mem results;
} sampler;

static clpool_error error;

static void require(bool holds, const char *message)
{
    if (!holds) {
        fprintf(stderr, "sample_token: %s\n", message);
        exit(EXIT_FAILURE);
    }
}

static void check(clpool_status status)
{
    require(status == CLPOOL_OK, error.message);
}

static void check_opencl(cl_int status)
{
    require(status == CL_SUCCESS, "an OpenCL call failed");
}

static sampler make_sampler(cl_context opencl)
{
    clpool_problem problems[STEPS] = {
        {.op = CLPOOL_OP_TOP_K,
         .shape = {VOCABULARY},
         .k = TOP_K,
         .indices = true,
         .index_type = CLPOOL_INDEX_S32},
        {.op = CLPOOL_OP_SOFTMAX, .shape = {TOP_K}, .beta = 1 / temperature},
        {.op = CLPOOL_OP_CUMSUM, .shape = {TOP_K}},
    };
    const clpool_context_options options = {.struct_size = sizeof options,
                                            .opencl_context = opencl};
    clpool_context *context;
    sampler made;
    check(clpool_context_create(&options, &context, &error));
    for (int step = 0; step < STEPS; step++) {
        problems[step].struct_size = sizeof(clpool_problem);
        problems[step].type = CLPOOL_TYPE_F32;
        problems[step].rank = 1;
        check(clpool_plan_create(context, &problems[step], NULL, &made.plans[step], &error));
    }
    clpool_context_destroy(context);
    cl_int status;
    made.results = clCreateBuffer(opencl, CL_MEM_READ_WRITE, sizeof(candidates), NULL, &status);
    check_opencl(status);
    return made;
}

/* `draw` is uniform from 0 to 1. The queue is in order, so each step follows the one before. */
static int32_t sample(const sampler *steps, cl_command_queue queue, cl_mem logits, double draw)
{
    for (int step = 0; step < STEPS; step++) {
        const clpool_enqueue_args args = {
            .struct_size = sizeof args,
            .queue = queue,
            .input = step == 0 ? logits : steps->results,
            .output = steps->results,
            .indices = step == 0 ? steps->results : NULL,
            .indices_offset = step == 0 ? offsetof(candidates, tokens) : 0,
        };
        check(clpool_plan_enqueue(steps->plans[step], &args, &error));
    }
    candidates best;
    check_opencl(
        clEnqueueReadBuffer(queue, steps->results, CL_TRUE, 0, sizeof best, &best, 0, NULL, NULL));

    /* Top-p keeps the fewest tokens whose probabilities reach p. */
    int last = 0, chosen = 0;
    while (last < TOP_K - 1 && best.scores[last] < top_p)
        last++;
    while (chosen < last && best.scores[chosen] <= draw * best.scores[last])
        chosen++;
    return best.tokens[chosen];
}

/* At this temperature, four tokens have the probabilities 0.5, 0.3, 0.15 and 0.05. */
static cl_mem make_logits(cl_context opencl)
{
    static float logits[VOCABULARY];
    for (int token = 0; token < VOCABULARY; token++)
        logits[token] = -30 - (float)(token * 37 % 101);
    logits[90210] = (float)(temperature * log(0.5));
    logits[7] = (float)(temperature * log(0.3));
    logits[127999] = (float)(temperature * log(0.15));
    logits[512] = (float)(temperature * log(0.05));
    cl_int status;
    cl_mem buffer = clCreateBuffer(opencl, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof logits,
                                   logits, &status);
    check_opencl(status);
    return buffer;
}

int main(void)
{
    clpool_device_info device = {.struct_size = sizeof device};
    check(clpool_device_describe(0, &device, &error));
    cl_int status;
    cl_context opencl = clCreateContext(NULL, 1, &device.device, NULL, NULL, &status);
    check_opencl(status);
    cl_command_queue queue = clCreateCommandQueue(opencl, device.device, 0, &status);
    check_opencl(status);
    cl_mem logits = make_logits(opencl);
    const sampler steps = make_sampler(opencl);

    /* Top-p leaves the first three, which divide the draws at 0.5 / 0.95 and 0.8 / 0.95. */
    const double draws[] = {0, 0.52, 0.53, 0.84, 0.85, 0.999};
    const int32_t expected[] = {90210, 90210, 7, 7, 127999, 127999};
    for (size_t i = 0; i < sizeof draws / sizeof *draws; i++) {
        const int32_t token = sample(&steps, queue, logits, draws[i]);
        printf("a draw of %g picks token %d\n", draws[i], token);
        require(token == expected[i], "that is the wrong token");
    }

    for (int step = 0; step < STEPS; step++)
        clpool_plan_destroy(steps.plans[step]);
    clReleaseMemObject(steps.results);
    clReleaseMemObject(logits);
    clReleaseCommandQueue(queue);
    clReleaseContext(opencl);
    return 0;
}
