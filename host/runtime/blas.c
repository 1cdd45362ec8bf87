/* Runs a recipe's product through CLBlast. */
#include "base/process.h"
#include "base/system.h"
#include "runtime/context_state.h"
#include "runtime/driver_error.h"
#include "runtime/executor.h"

#include <inttypes.h>
#include <stdlib.h>

/* One batched GEMM saves a launch for each matrix, but uses a single row of each tile and takes far
 * longer to compile than GEMV. On a CPU that pays only for very many matrices. */
static bool prefers_gemm(const clp_product_shape *product, bool is_cpu)
{
    return product->inner > 1 && product->outer > (is_cpu ? 4096 : 8);
}

static double build_seconds(const clp_recipe *recipe, const clp_device_facts *facts)
{
    return facts->is_cpu && prefers_gemm(&recipe->product, true) ? 120 : 10;
}

static void describe(const clp_recipe *recipe, clp_text *text)
{
    clp_text_add(text, "CLBlast: %" PRId64 " x (%" PRId64 " by %" PRId64 ") times a vector",
                 recipe->product.outer, recipe->product.length, recipe->product.inner);
}

#ifdef CLP_HAVE_CLBLAST

#include <clblast_c.h>

/* CLBlast takes a buffer's first byte to be aligned for vectors of up to this size, which one that
 * wraps host memory need not be. */
#define VECTOR_BYTES 64

typedef CLBlastStatusCode gemv_function(CLBlastLayout, CLBlastTranspose, size_t, size_t, float,
                                        cl_mem, size_t, size_t, cl_mem, size_t, size_t, float,
                                        cl_mem, size_t, size_t, cl_command_queue *, cl_event *);
typedef CLBlastStatusCode batched_gemm_function(CLBlastLayout, CLBlastTranspose, CLBlastTranspose,
                                                size_t, size_t, size_t, float, cl_mem, size_t,
                                                size_t, size_t, cl_mem, size_t, size_t, size_t,
                                                float, cl_mem, size_t, size_t, size_t, size_t,
                                                cl_command_queue *, cl_event *);
typedef CLBlastStatusCode temporary_size_function(CLBlastLayout, CLBlastTranspose, CLBlastTranspose,
                                                  size_t, size_t, size_t, size_t, size_t, size_t,
                                                  size_t, size_t, size_t, cl_command_queue *,
                                                  size_t *);

/* Does not compile unless the header gives the function this type. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type takes none */
#define FIND(library, type, name)                                                                  \
    _Generic(&(name), type * : (type *)clp_library_function(library, #name))
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct clp_blas {
    gemv_function *gemv;
    batched_gemm_function *batched_gemm;
    temporary_size_function *gemm_temporary_size;
    cl_mem weights;
    float weight, scale;
    /* `matrices` of `outputs` sums each, of `length` terms that are adjacent if `along_rows`. */
    size_t matrices, outputs, length;
    bool along_rows;
    bool batched;
} clp_blas;

/* Offsets count floats. */
typedef struct operands {
    cl_command_queue queue;
    cl_mem input, output;
    size_t input_at, output_at;
    bool misaligned; /* the input buffer */
} operands;

/* Linking CLBlast would load the system's C++ library ahead of the driver, which may need a newer
 * one of its own. It is never unloaded, because it caches programs for the whole process. */
static clpool_status load(clp_blas *blas, clpool_error *error)
{
    char fault[512] = "it lacks a function";
    void *library =
        clp_library_load(clp_system.clblast_library, &(clp_text){fault, sizeof fault, 0});
    if (!library || !(blas->gemv = FIND(library, gemv_function, CLBlastSgemv)) ||
        !(blas->batched_gemm = FIND(library, batched_gemm_function, CLBlastSgemmStridedBatched)) ||
        !(blas->gemm_temporary_size =
              FIND(library, temporary_size_function, CLBlastSGemmTempBufferSize)))
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED, "cannot load CLBlast: %s", fault);
    return CLPOOL_OK;
}

static clpool_status blas_status(CLBlastStatusCode code, clpool_error *error)
{
    if (code == CLBlastSuccess)
        return CLPOOL_OK;
    if (code == CLBlastOpenCLBuildProgramFailure)
        return CLP_FAIL(error, CLPOOL_BUILD_FAILED, "CLBlast could not build its kernels");
    return clp_cl_status(code, "CLBlast", error);
}

static clpool_status fill(cl_command_queue queue, cl_mem buffer, float value, size_t at,
                          size_t count, cl_event *event, clpool_error *error)
{
    return CLP_CL(error, clEnqueueFillBuffer, queue, buffer, &value, sizeof value,
                  at * sizeof value, count * sizeof value, 0, NULL, event);
}

/* `count` sums of one matrix, from its sum `first`. */
static clpool_status multiply_part(const clp_blas *blas, operands on, size_t matrix, size_t first,
                                   size_t count, clpool_error *error)
{
    const bool along_rows = blas->along_rows;
    const size_t pitch = along_rows ? blas->length : blas->outputs;
    const size_t input_at =
        on.input_at + matrix * blas->outputs * blas->length + first * (along_rows ? pitch : 1);
    const size_t output_at = on.output_at + matrix * blas->outputs + first;
    return blas_status(
        blas->gemv(CLBlastLayoutRowMajor, along_rows ? CLBlastTransposeNo : CLBlastTransposeYes,
                   along_rows ? count : blas->length, along_rows ? blas->length : count,
                   blas->scale, on.input, input_at, pitch, blas->weights, 0, 1, 0, on.output,
                   output_at, 1, &on.queue, NULL),
        error);
}

/* GEMV reads vectors only at offset 0, and only for whole work-groups of sums. So neither the first
 * sum alone nor the rest do. */
static clpool_status multiply_one(const clp_blas *blas, operands on, size_t matrix,
                                  clpool_error *error)
{
    const size_t first = on.misaligned && !on.input_at && !matrix && blas->outputs > 1;
    if (first)
        CLP_TRY(multiply_part(blas, on, 0, 0, 1, error));
    return multiply_part(blas, on, matrix, first, blas->outputs - first, error);
}

static clpool_status multiply(const clp_blas *blas, operands on, size_t matrices,
                              clpool_error *error)
{
    const size_t n = blas->outputs, k = blas->length;
    if (blas->batched && !on.misaligned)
        return blas_status(
            blas->batched_gemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, 1, n,
                               k, blas->scale, blas->weights, 0, k, 0, on.input, on.input_at, n,
                               k * n, 0, on.output, on.output_at, n, n, matrices, &on.queue, NULL),
            error);
    for (size_t matrix = 0; matrix < matrices; matrix++)
        CLP_TRY(multiply_one(blas, on, matrix, error));
    return CLPOOL_OK;
}

static clpool_status choose_routine(clp_blas *blas, cl_command_queue queue, clpool_error *error)
{
    /* Past a size that depends on the device, GEMM allocates padded copies in every call. */
    const size_t n = blas->outputs, k = blas->length;
    size_t temporary_bytes = 0;
    CLP_TRY(blas_status(blas->gemm_temporary_size(CLBlastLayoutRowMajor, CLBlastTransposeNo,
                                                  CLBlastTransposeNo, 1, n, k, 0, k, 0, n, 0, n,
                                                  &queue, &temporary_bytes),
                        error));
    blas->batched = temporary_bytes == 0;
    return CLPOOL_OK;
}

static clpool_status make_filled(cl_context context, cl_command_queue queue, float value,
                                 size_t count, cl_mem *buffer, clpool_error *error)
{
    cl_int code;
    *buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, count * sizeof value, NULL, &code);
    CLP_TRY(clp_cl_status(code, "clCreateBuffer", error));
    CLP_TRY(fill(queue, *buffer, value, 0, count, NULL, error));
    return CLP_CL(error, clFinish, queue);
}

/* Drivers compile again for each kernel and launch size, and GEMV has one kernel for an input at
 * offset 0 and another for the rest. The caller releases the buffers in `on`. */
static clpool_status warm(const clp_blas *blas, cl_context context, operands *on,
                          clpool_error *error)
{
    const size_t matrices = blas->batched ? blas->matrices : 1;
    const size_t outputs = matrices * blas->outputs;
    CLP_TRY(make_filled(context, on->queue, 0, outputs * blas->length + 1, &on->input, error));
    CLP_TRY(make_filled(context, on->queue, 0, outputs, &on->output, error));
    for (on->input_at = 0; on->input_at < 2; on->input_at++) {
        CLP_TRY(multiply(blas, *on, matrices, error));
        CLP_TRY(CLP_CL(error, clFinish, on->queue));
    }
    /* What a misaligned input gets in GEMM's place. */
    on->input_at = 1;
    return blas->batched ? multiply_one(blas, *on, 0, error) : CLPOOL_OK;
}

static clpool_status make_ready(clp_blas *blas, cl_context context, cl_command_queue queue,
                                clpool_error *error)
{
    CLP_TRY(make_filled(context, queue, blas->weight, blas->length, &blas->weights, error));
    operands on = {.queue = queue};
    const clpool_status status = warm(blas, context, &on, error);
    if (on.input)
        clReleaseMemObject(on.input);
    if (on.output)
        clReleaseMemObject(on.output);
    return status;
}

static clpool_status check_reach(uint64_t at, uint64_t count, clpool_error *error)
{
    if (at + count < INT32_MAX)
        return CLPOOL_OK;
    return CLP_FAIL(error, CLPOOL_UNSUPPORTED,
                    "CLBlast's 32-bit indices do not reach element %" PRIu64 " of a buffer",
                    at + count);
}

static clpool_status prepare(clpool_context *context, const clp_layer *layer,
                             const clp_recipe *recipe, clp_device_facts *facts,
                             clp_prepared *prepared, clpool_error *error)
{
    const clp_product_shape *product = &recipe->product;
    CLP_TRY(check_reach(0, layer->info.input_elements, error));
    if (context->no_compile)
        return CLP_FAIL(error, CLPOOL_NOT_COMPILED,
                        "compiling is turned off, and CLBlast compiles in every process");
    CLP_TRY(clp_driver_check_build(&context->device.driver, context->device.platform,
                                   context->device.version, error));
    clp_blas *blas = prepared->state = malloc(sizeof *blas);
    if (!blas)
        return CLP_NO_MEMORY(error, "a CLBlast plan");
    const bool along_rows = product->inner == 1;
    *blas = (clp_blas){
        .weight = product->weight,
        .scale = product->scale,
        .matrices = along_rows ? 1 : (size_t)product->outer,
        .outputs = (size_t)(along_rows ? product->outer : product->inner),
        .length = (size_t)product->length,
        .along_rows = along_rows,
    };
    CLP_TRY(load(blas, error));
    cl_command_queue queue;
    CLP_TRY(clp_context_borrow_queue(context, &queue, error));
    clpool_status status =
        prefers_gemm(product, facts->is_cpu) ? choose_routine(blas, queue, error) : CLPOOL_OK;
    if (status == CLPOOL_OK)
        status = make_ready(blas, context->opencl, queue, error);
    return clp_context_finish_queue(context, queue, status, error);
}

static clpool_status enqueue(void *state, const clp_recipe *recipe, const clp_submission *work,
                             clp_launched *launched, clpool_error *error)
{
    (void)recipe;
    const clp_blas *blas = state;
    const clp_binding *binding = work->binding;
    const operands on = {
        .queue = work->queue,
        .input = binding->buffers[CLP_INPUT],
        .output = binding->buffers[CLP_OUTPUT],
        .input_at = binding->offsets[CLP_INPUT] / sizeof(float),
        .output_at = binding->offsets[CLP_OUTPUT] / sizeof(float),
        .misaligned = binding->input_buffer_bits % VECTOR_BYTES != 0,
    };
    const size_t outputs = blas->matrices * blas->outputs;
    CLP_TRY(check_reach(on.input_at, outputs * blas->length, error));
    CLP_TRY(check_reach(on.output_at, outputs, error));

    /* CLBlast takes no wait list, so barriers order the steps on an out-of-order queue. */
    if (work->waits.count)
        CLP_TRY(CLP_CL(error, clEnqueueBarrierWithWaitList, on.queue, (cl_uint)work->waits.count,
                       work->waits.events, NULL));
    /* It multiplies the old output by beta = 0, which would keep a NaN. */
    CLP_TRY(fill(on.queue, on.output, 0, on.output_at, outputs, &launched->events[0], error));
    launched->count = 1;
    CLP_TRY(CLP_CL(error, clEnqueueBarrierWithWaitList, on.queue, 0, NULL, NULL));
    CLP_TRY(multiply(blas, on, blas->matrices, error));
    if (!work->wants_events)
        return CLPOOL_OK;
    CLP_TRY(CLP_CL(error, clEnqueueMarkerWithWaitList, on.queue, 0, NULL, &launched->events[1]));
    launched->count = 2;
    return CLPOOL_OK;
}

static void release(void *state)
{
    const clp_blas *blas = state;
    if (blas && blas->weights)
        clReleaseMemObject(blas->weights);
    free(state);
}

const clp_executor clp_blas_executor = {prepare, enqueue, release, describe, build_seconds};

#else

static clpool_status refuse(clpool_context *context, const clp_layer *layer,
                            const clp_recipe *recipe, clp_device_facts *facts,
                            clp_prepared *prepared, clpool_error *error)
{
    (void)context, (void)layer, (void)recipe, (void)facts, (void)prepared;
    return CLP_FAIL(error, CLPOOL_UNSUPPORTED, "this clpool was built without CLBlast");
}

const clp_executor clp_blas_executor = {
    .prepare = refuse, .release = free, .describe = describe, .build_seconds = build_seconds};

#endif
