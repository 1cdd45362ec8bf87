#include "harness.h"

#include "reference/reference.h"
#include "reference/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define TEMPORARY_FOLDER "."
#else
#define TEMPORARY_FOLDER "/tmp"
#endif

char test_folder[PATH_MAX / 2];

void record_warning(void *user, clpool_log_level level, const char *message)
{
    warnings *seen = user;
    if (level != CLPOOL_LOG_WARNING)
        return;
    seen->count++;
    snprintf(seen->last, sizeof seen->last, "%s", message);
}

static void make_folder(void)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(test_folder, sizeof test_folder, "%s/clpool-test-XXXXXX",
             temporary ? temporary : TEMPORARY_FOLDER);
    make_unique_folder(test_folder);
}

static void remove_folder(void)
{
    remove_whole_folder(test_folder);
}

TCase *add_folder_case(Suite *suite, const char *name)
{
    TCase *tests = add_case(suite, name);
    tcase_add_checked_fixture(tests, make_folder, remove_folder);
    return tests;
}

const char *in_test_folder(char path[PATH_MAX], const char *name)
{
    snprintf(path, PATH_MAX, "%s/%s", test_folder, name);
    return path;
}

#ifndef _WIN32
void use_only_pocl(const char *devices)
{
    const char *vendor = "/etc/OpenCL/vendors/pocl.icd";
    char folder[PATH_MAX], link[PATH_MAX];
    ck_assert_msg(access(vendor, R_OK) == 0, "this test needs Debian's pocl-opencl-icd");
    ck_assert_int_eq(mkdir(in_test_folder(folder, "vendors"), 0700), 0);
    ck_assert_int_eq(symlink(vendor, in_test_folder(link, "vendors/pocl.icd")), 0);
    setenv("OCL_ICD_VENDORS", folder, 1);
    unsetenv("OCL_ICD_FILENAMES");
    setenv("POCL_DEVICES", devices, 1);
}
#endif

static void reset_shim(void)
{
    shim = (shim_state){0};
}

__attribute__((constructor)) static void ask_for_resets(void)
{
    reset_for_test = reset_shim;
}

clpool_device_info device_at(size_t index)
{
    clpool_device_info info = {.struct_size = sizeof info};
    ASSERT_OK(clpool_device_describe(index, &info, &error));
    return info;
}

clpool_context *open_context(const clpool_context_options *options)
{
    clpool_context *context;
    ASSERT_OK(clpool_context_create(options ? options : CONTEXT_OPTIONS(.no_disk_cache = true),
                                    &context, &error));
    return context;
}

clpool_context_stats stats_of(const clpool_context *context)
{
    clpool_context_stats stats = {.struct_size = sizeof stats};
    ASSERT_OK(clpool_context_get_stats(context, &stats, &error));
    return stats;
}

clpool_problem problem_of(const char *text)
{
    clpool_problem problem = {.struct_size = sizeof problem};
    ASSERT_OK(clpool_problem_parse(text, &problem, &error));
    return problem;
}

clpool_plan *open_plan(clpool_context *context, const char *text, const char *variant)
{
    const clpool_problem problem = problem_of(text);
    clpool_plan *plan;
    ASSERT_OK(
        clpool_plan_create(context, &problem, PLAN_OPTIONS(.variant = variant), &plan, &error));
    return plan;
}

clpool_plan *open_scratch_plan(clpool_context *context, bool caller_scratch)
{
    const clpool_problem problem = problem_of(SPLIT_SUM);
    const clpool_plan_options *options =
        PLAN_OPTIONS(.variant = "gpu", .caller_scratch = caller_scratch);
    clpool_plan *plan;
    ASSERT_OK(clpool_plan_create(context, &problem, options, &plan, &error));
    ck_assert_msg(info_of(plan).scratch_bytes, "SPLIT_SUM is no longer split: make it longer");
    return plan;
}

clpool_plan_info info_of(const clpool_plan *plan)
{
    clpool_plan_info info = {.struct_size = sizeof info};
    ASSERT_OK(clpool_plan_describe(plan, &info, NULL, &error));
    return info;
}

cl_command_queue open_queue(const clpool_context *context, cl_command_queue_properties properties)
{
    cl_int code;
    cl_command_queue queue =
        clCreateCommandQueue(clpool_context_opencl_context(context),
                             clpool_context_opencl_device(context), properties, &code);
    ASSERT_CL(code);
    return queue;
}

cl_mem open_buffer(const clpool_context *context, cl_mem_flags flags, size_t size, void *host)
{
    cl_int code;
    cl_mem buffer =
        clCreateBuffer(clpool_context_opencl_context(context), flags, size, host, &code);
    ASSERT_CL(code);
    return buffer;
}

cl_mem open_sub_buffer(cl_mem parent, size_t origin, size_t size)
{
    cl_int code;
    cl_mem buffer = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                      &(cl_buffer_region){origin, size}, &code);
    ASSERT_CL(code);
    shim.live_objects++;
    return buffer;
}

cl_event open_gate(const clpool_context *context)
{
    cl_int code;
    cl_event gate = clCreateUserEvent(clpool_context_opencl_context(context), &code);
    ASSERT_CL(code);
    shim.live_objects++;
    return gate;
}

cl_int state_of(cl_event event)
{
    cl_int state;
    ASSERT_CL(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    return state;
}

static void *poisoned(size_t size)
{
    if (!size)
        return NULL;
    void *memory = malloc(size);
    ck_assert_ptr_nonnull(memory);
    return memset(memory, POISON, size);
}

host_tensors make_host_tensors(const clpool_plan *plan, uint64_t seed)
{
    const clp_layer *layer = clp_plan_layer(plan);
    const host_tensors tensors = {*layer, poisoned(layer->info.input_bytes),
                                  poisoned(layer->info.output_bytes),
                                  poisoned(layer->info.indices_bytes)};
    clp_sample_tensor(layer, CLP_INPUT, seed, tensors.input);
    return tensors;
}

void assert_correct(const host_tensors *tensors)
{
    ASSERT_OK(clpool_verify(&tensors->layer.problem, tensors->input, tensors->output,
                            tensors->indices, NULL, &error));
}

void free_host_tensors(host_tensors *tensors)
{
    free(tensors->input);
    free(tensors->output);
    free(tensors->indices);
}

void assert_runs(clpool_plan *plan)
{
    host_tensors tensors = make_host_tensors(plan, 1);
    ASSERT_OK(clpool_plan_run(plan, tensors.input, tensors.output, tensors.indices, &error));
    assert_correct(&tensors);
    free_host_tensors(&tensors);
}

static cl_mem copy_to_device(const clpool_context *context, void *host, size_t size)
{
    return size ? open_buffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size, host) : NULL;
}

job open_job(const clpool_context *context, const clpool_plan *plan, uint64_t seed,
             cl_command_queue_properties properties)
{
    job work = {.host = make_host_tensors(plan, seed)};
    const clpool_problem_info *info = &work.host.layer.info;
    work.args = (clpool_enqueue_args){
        .struct_size = sizeof work.args,
        .queue = open_queue(context, properties),
        .input = copy_to_device(context, work.host.input, info->input_bytes),
        .output = copy_to_device(context, work.host.output, info->output_bytes),
        .indices = copy_to_device(context, work.host.indices, info->indices_bytes),
    };
    return work;
}

void assert_job_correct(job *work)
{
    const clpool_enqueue_args *args = &work->args;
    const clpool_problem_info *info = &work->host.layer.info;
    ASSERT_CL(clFinish(args->queue));
    ASSERT_CL(clEnqueueReadBuffer(args->queue, args->output, CL_TRUE, args->output_offset,
                                  info->output_bytes, work->host.output, 0, NULL, NULL));
    if (info->indices_bytes)
        ASSERT_CL(clEnqueueReadBuffer(args->queue, args->indices, CL_TRUE, args->indices_offset,
                                      info->indices_bytes, work->host.indices, 0, NULL, NULL));
    assert_correct(&work->host);
}

void close_job(job *work)
{
    ASSERT_CL(clFinish(work->args.queue));
    cl_mem buffers[] = {work->args.input, work->args.output, work->args.indices,
                        work->args.scratch};
    for (size_t i = 0; i < sizeof buffers / sizeof(cl_mem); i++)
        if (buffers[i])
            ASSERT_CL(clReleaseMemObject(buffers[i]));
    ASSERT_CL(clReleaseCommandQueue(work->args.queue));
    free_host_tensors(&work->host);
}
