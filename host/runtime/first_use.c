#include "runtime/first_use.h"

#include "base/arithmetic.h"
#include "recipe/probe.h"
#include "runtime/context_state.h"
#include "runtime/driver_error.h"

#include <stdlib.h>
#include <string.h>

typedef struct trial {
    clp_device_facts facts;
    clp_recipe recipe;
    bool is_lasting; /* nothing happened that might not happen again */
} trial;

static clpool_status launch(clpool_context *context, cl_kernel kernel, const cl_mem buffers[2],
                            clp_probe *probe, clpool_error *error)
{
    size_t most;
    CLP_TRY(CLP_CL(error, clGetKernelWorkGroupInfo, kernel, context->device.info.device,
                   CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL));
    const size_t items = CLP_PROBE_ITEMS;
    const size_t group = (size_t)clp_floor_pow2(
        clp_min(clp_min((int64_t)most, (int64_t)context->device.info.max_work_group_size),
                CLP_PROBE_ITEMS));
    for (cl_uint i = 0; i < 2; i++)
        CLP_TRY(CLP_CL(error, clSetKernelArg, kernel, i, sizeof(cl_mem), &buffers[i]));
    cl_command_queue queue;
    CLP_TRY(clp_context_borrow_queue(context, &queue, error));
    clpool_status status = CLP_CL(error, clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &items,
                                  &group, 0, NULL, NULL);
    if (status == CLPOOL_OK)
        status = CLP_CL(error, clEnqueueReadBuffer, queue, buffers[1], CL_TRUE, 0,
                        sizeof probe->answers, probe->answers, 0, NULL, NULL);
    return clp_context_finish_queue(context, queue, status, error);
}

static clpool_status run(clpool_context *context, cl_program program, const char *name,
                         clp_probe *probe, clpool_error *error)
{
    const clp_bytes contents[] = {{probe->questions, sizeof probe->questions},
                                  {probe->answers, sizeof probe->answers}};
    cl_mem buffers[2] = {0};
    cl_int code;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    CLP_TRY(clp_cl_status(code, "clCreateKernel", error));
    for (int i = 0; i < 2 && code == CL_SUCCESS; i++)
        buffers[i] = clCreateBuffer(context->opencl, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                    contents[i].size, (void *)contents[i].data, &code);
    clpool_status status = clp_cl_status(code, "clCreateBuffer", error);
    if (status == CLPOOL_OK)
        status = launch(context, kernel, buffers, probe, error);
    for (int i = 0; i < 2 && buffers[i]; i++)
        clReleaseMemObject(buffers[i]);
    clReleaseKernel(kernel);
    return status;
}

static clpool_status find_wrong(clpool_context *context, trial *test, unsigned *wrong,
                                clpool_error *error)
{
    clp_probe_recipe(&test->facts, &test->recipe);
    const clp_compiler compiler = {context->opencl, &context->device, NULL};
    const clp_program_text text = {.options = test->recipe.options, .recipe = &test->recipe};
    cl_program program;
    CLP_TRY(clp_compile_source(&compiler, &text, &program, error));
    clp_probe *probe = calloc(1, sizeof *probe);
    clpool_status status = probe ? CLPOOL_OK : CLP_NO_MEMORY(error, "the check of the driver");
    if (probe) {
        clp_probe_ask(probe);
        status = run(context, program, test->recipe.launches[0].kernel, probe, error);
    }
    if (status == CLPOOL_OK)
        *wrong = clp_probe_judge(&test->facts, probe);
    free(probe);
    clReleaseProgram(program);
    return status;
}

static void warn(const clpool_context *context, const char *finding, unsigned primitives)
{
    if (!primitives)
        return;
    char names[256];
    clp_primitives_print(primitives, &(clp_text){.data = names, .size = sizeof names});
    clp_log(&context->logger, CLPOOL_LOG_WARNING, "%s: %s", finding, names);
}

/* Each round distrusts one more, since one fault can spoil the answers of those built on it. If
 * the probe does not build or run, the vendor fragments go first, and then everything. */
static clpool_status try_primitives(clpool_context *context, trial *test, clpool_error *error)
{
    unsigned *distrusted = &test->facts.distrusted, wrong = 0, added;
    test->is_lasting = true;
    do {
        clpool_error fault;
        const clpool_status status = find_wrong(context, test, &wrong, &fault);
        if (status == CLPOOL_OUT_OF_MEMORY)
            return CLP_FAIL(error, status, "%s", fault.message);
        if (status == CLPOOL_OK) {
            added = wrong & ~*distrusted;
            added &= 0 - added;
        } else {
            clp_log(&context->logger, CLPOOL_LOG_INFO, "checking the driver: %s", fault.message);
            added = *distrusted & CLP_VENDOR_FRAGMENTS ? CLP_EVERY_PRIMITIVE & ~*distrusted
                                                       : CLP_VENDOR_FRAGMENTS;
            test->is_lasting &= status == CLPOOL_BUILD_FAILED && added;
            wrong = 0;
        }
        *distrusted |= added;
    } while (added);
    warn(context, "plans use portable forms of what this driver rejects or miscompiles",
         *distrusted);
    warn(context, "results may be wrong, so run `clpool check`: even the portable form fails for",
         wrong);
    test->is_lasting &= !wrong;
    return CLPOOL_OK;
}

static bool recall(clpool_context *context, XXH128_hash_t key, unsigned *distrusted)
{
    size_t size = 0;
    unsigned *verdict = clp_disk_cache_load(clp_programs_disk(context->programs), key, &size);
    const bool is_known = verdict && size == sizeof *verdict && *verdict <= CLP_EVERY_PRIMITIVE;
    if (is_known)
        *distrusted = *verdict;
    free(verdict);
    return is_known;
}

static clpool_status check(clpool_context *context, clpool_error *error)
{
    const clp_device *device = &context->device;
    const clp_disk_cache *disk = clp_programs_disk(context->programs);
    trial test = {.facts = device->facts};
    clp_probe_recipe(&test.facts, &test.recipe);
    const XXH128_hash_t key =
        clp_programs_key(context->programs, &(clp_program_text){.options = test.recipe.options,
                                                                .recipe = &test.recipe});
    if (recall(context, key, &test.facts.distrusted) || context->no_compile) {
        clp_context_take_verdict(context, test.facts.distrusted);
        return CLPOOL_OK;
    }
    /* Programs from the cache may still serve, and a build will say what stands in its way. */
    if (clp_driver_check_build(&device->driver, device->platform, device->version, NULL))
        return CLPOOL_OK;
    CLP_TRY(try_primitives(context, &test, error));
    if (test.is_lasting && clp_disk_cache_is_writable(disk))
        clp_disk_cache_store(disk, key, (clp_bytes){&test.facts.distrusted, sizeof(unsigned)});
    clp_context_take_verdict(context, test.facts.distrusted);
    return CLPOOL_OK;
}

clpool_status clp_context_check_driver(clpool_context *context, clpool_error *error)
{
    if (context->is_checked)
        return CLPOOL_OK;
    CLP_TRY(clp_context_check_process(context, error));
    clp_mutex_lock(&context->check_lock);
    const clpool_status status = context->is_checked ? CLPOOL_OK : check(context, error);
    clp_mutex_unlock(&context->check_lock);
    return status;
}
