#include "runtime/blas.h"

#include "runtime/driver_error.h"

#ifdef CLP_HAVE_CLBLAST

#include <clblast_c.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>

struct clp_blas {
    __typeof__(CLBlastSgemv) *gemv;
    __typeof__(CLBlastSgemmStridedBatched) *batched_gemm;
    __typeof__(CLBlastSGemmTempBufferSize) *gemm_temporary_size;
    cl_mem ones;
    float scale;
    /* `matrices` of `outputs` sums each, of `length` terms that are adjacent if `along_rows`. */
    size_t matrices, outputs, length;
    bool along_rows;
    bool batched;
};

/* Offsets count floats. */
typedef struct operands {
    cl_command_queue queue;
    cl_mem input, output;
    size_t input_at, output_at;
} operands;

/* Linking CLBlast would load the system's C++ library ahead of the driver, which may need a newer
 * one of its own. It is never unloaded, because it caches programs for the whole process. */
static clpool_status load(clp_blas *blas, clpool_error *error)
{
    void *library = dlopen("libclblast.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library || !(*(void **)&blas->gemv = dlsym(library, "CLBlastSgemv")) ||
        !(*(void **)&blas->batched_gemm = dlsym(library, "CLBlastSgemmStridedBatched")) ||
        !(*(void **)&blas->gemm_temporary_size = dlsym(library, "CLBlastSGemmTempBufferSize")))
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED, "cannot load CLBlast: %s", dlerror());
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
                          size_t count, clpool_error *error)
{
    return CLP_CL(error, clEnqueueFillBuffer, queue, buffer, &value, sizeof value,
                  at * sizeof value, count * sizeof value, 0, NULL, NULL);
}

static clpool_status multiply_one(const clp_blas *blas, operands on, size_t matrix,
                                  clpool_error *error)
{
    const size_t rows = blas->along_rows ? blas->outputs : blas->length;
    const size_t columns = blas->along_rows ? blas->length : blas->outputs;
    return blas_status(blas->gemv(CLBlastLayoutRowMajor,
                                  blas->along_rows ? CLBlastTransposeNo : CLBlastTransposeYes, rows,
                                  columns, blas->scale, on.input,
                                  on.input_at + matrix * rows * columns, columns, blas->ones, 0, 1,
                                  0, on.output, on.output_at + matrix * blas->outputs, 1, &on.queue,
                                  NULL),
                       error);
}

static clpool_status multiply(const clp_blas *blas, operands on, size_t matrices,
                              clpool_error *error)
{
    const size_t n = blas->outputs, k = blas->length;
    if (blas->batched)
        return blas_status(
            blas->batched_gemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, 1, n,
                               k, blas->scale, blas->ones, 0, k, 0, on.input, on.input_at, n, k * n,
                               0, on.output, on.output_at, n, n, matrices, &on.queue, NULL),
            error);
    for (size_t matrix = 0; matrix < matrices; matrix++)
        CLP_TRY(multiply_one(blas, on, matrix, error));
    return CLPOOL_OK;
}

static clpool_status choose_routine(clp_blas *blas, const clp_product_shape *product,
                                    cl_command_queue queue, clpool_error *error)
{
    cl_device_id device;
    cl_device_type type;
    CLP_TRY(CLP_CL(error, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                   &device, NULL));
    CLP_TRY(CLP_CL(error, clGetDeviceInfo, device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    if (!clp_blas_prefers_gemm(product, !(type & CL_DEVICE_TYPE_GPU)))
        return CLPOOL_OK;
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
    CLP_TRY(fill(queue, *buffer, value, 0, count, error));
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
    return CLPOOL_OK;
}

static clpool_status prepare(clp_blas *blas, cl_context context, cl_command_queue queue,
                             clpool_error *error)
{
    CLP_TRY(make_filled(context, queue, 1, blas->length, &blas->ones, error));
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

clpool_status clp_blas_create(cl_context context, cl_command_queue queue,
                              const clp_product_shape *product, clp_blas **blas,
                              clpool_error *error)
{
    *blas = NULL;
    const uint64_t elements = (uint64_t)(product->outer * product->length * product->inner);
    if (elements == 0)
        return CLP_FAIL(error, CLPOOL_UNSUPPORTED, "CLBlast takes no empty matrix");
    CLP_TRY(check_reach(0, elements, error));
    clp_blas *made = malloc(sizeof *made);
    if (!made)
        return CLP_NO_MEMORY(error, "a CLBlast plan");
    const bool along_rows = product->inner == 1;
    *made = (clp_blas){
        .scale = product->scale,
        .matrices = along_rows ? 1 : (size_t)product->outer,
        .outputs = (size_t)(along_rows ? product->outer : product->inner),
        .length = (size_t)product->length,
        .along_rows = along_rows,
    };
    clpool_status status = load(made, error);
    if (status == CLPOOL_OK)
        status = choose_routine(made, product, queue, error);
    if (status == CLPOOL_OK)
        status = prepare(made, context, queue, error);
    if (status == CLPOOL_OK)
        *blas = made;
    else
        clp_blas_destroy(made);
    return status;
}

clpool_status clp_blas_enqueue(clp_blas *blas, const clpool_enqueue_args *args, clpool_error *error)
{
    const operands on = {args->queue, args->input, args->output, args->input_offset / sizeof(float),
                         args->output_offset / sizeof(float)};
    const size_t outputs = blas->matrices * blas->outputs;
    CLP_TRY(check_reach(on.input_at, outputs * blas->length, error));
    CLP_TRY(check_reach(on.output_at, outputs, error));

    /* CLBlast takes no wait list, so barriers order the steps on an out-of-order queue. */
    if (args->wait_count)
        CLP_TRY(CLP_CL(error, clEnqueueBarrierWithWaitList, on.queue, (cl_uint)args->wait_count,
                       args->wait_list, NULL));
    /* It multiplies the old output by beta = 0, which would keep a NaN. */
    CLP_TRY(fill(on.queue, on.output, 0, on.output_at, outputs, error));
    CLP_TRY(CLP_CL(error, clEnqueueBarrierWithWaitList, on.queue, 0, NULL, NULL));
    CLP_TRY(multiply(blas, on, blas->matrices, error));
    if (!args->event)
        return CLPOOL_OK;
    return CLP_CL(error, clEnqueueMarkerWithWaitList, on.queue, 0, NULL, args->event);
}

void clp_blas_destroy(clp_blas *blas)
{
    if (blas && blas->ones)
        clReleaseMemObject(blas->ones);
    free(blas);
}

#else

static clpool_status refuse(clpool_error *error)
{
    return CLP_FAIL(error, CLPOOL_UNSUPPORTED, "this clpool was built without CLBlast");
}

clpool_status clp_blas_create(cl_context context, cl_command_queue queue,
                              const clp_product_shape *product, clp_blas **blas,
                              clpool_error *error)
{
    (void)context, (void)queue, (void)product;
    *blas = NULL;
    return refuse(error);
}

clpool_status clp_blas_enqueue(clp_blas *blas, const clpool_enqueue_args *args, clpool_error *error)
{
    (void)blas, (void)args;
    return refuse(error);
}

void clp_blas_destroy(clp_blas *blas)
{
    (void)blas;
}

#endif
