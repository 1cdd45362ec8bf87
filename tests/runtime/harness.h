/* What the runtime's tests share. Every function asserts that it worked. */
#ifndef TEST_HARNESS_H
#define TEST_HARNESS_H

#include "base/error.h"
#include "runtime/opencl.h"
#include "runtime/plan.h"
#include "shim.h"
#include "support/suite.h"

#include <clpool/clpool.h>
#include <limits.h>

/* Compiling dominates these tests, so they keep to a few problems. */
#define SMALL_POOL "max_pool type=f32 shape=2x8x8x16 kernel=2x2"
#define SLICED_POOL                                                                                \
    "max_pool type=f32 shape=2x6x6x8 kernel=3x3 stride=1 pad=same in_pitch=24 out_pitch=24"
#define INDEXED_POOL "max_pool type=f32 shape=1x4x4x4 kernel=2x2 indices=1"
#define EMPTY_POOL "max_pool type=f32 shape=0x8x8x16 kernel=2x2"
/* As "gpu" plans it, it takes two launches with scratch between them. */
#define SPLIT_SUM "sum type=s32 shape=131072"
#define POISON 0xa5

#define ASSERT_CL(call) ck_assert_int_eq((call), CL_SUCCESS)
#define CONTEXT_OPTIONS(...)                                                                       \
    (&(clpool_context_options){.struct_size = sizeof(clpool_context_options), __VA_ARGS__})
#define PLAN_OPTIONS(...)                                                                          \
    (&(clpool_plan_options){.struct_size = sizeof(clpool_plan_options), __VA_ARGS__})

/* For clpool_context_options.log_user, beside record_warning. */
typedef struct warnings {
    int count;
    char last[CLPOOL_MESSAGE_SIZE];
} warnings;

void record_warning(void *user, clpool_log_level level, const char *message);

/* An empty folder for the running test; add_folder_case removes it afterwards. */
extern char test_folder[PATH_MAX / 2];
TCase *add_folder_case(Suite *suite, const char *name);
const char *in_test_folder(char path[PATH_MAX], const char *name);

/* Before any OpenCL call: hides every driver but PoCL, and gives it these POCL_DEVICES. */
void use_only_pocl(const char *devices);
clpool_device_info device_at(size_t index);

/* With no options it has no disk cache, for which PoCL would compile each program twice. */
clpool_context *open_context(const clpool_context_options *options);
clpool_context_stats stats_of(const clpool_context *context);
clpool_problem problem_of(const char *text);
clpool_plan *open_plan(clpool_context *context, const char *text, const char *variant);
clpool_plan *open_scratch_plan(clpool_context *context, bool caller_scratch);
clpool_plan_info info_of(const clpool_plan *plan);

cl_command_queue open_queue(const clpool_context *context, cl_command_queue_properties properties);
cl_mem open_buffer(const clpool_context *context, cl_mem_flags flags, size_t size, void *host);
cl_mem open_sub_buffer(cl_mem parent, size_t origin, size_t size);
/* A user event that holds commands back until it is given a status. */
cl_event open_gate(const clpool_context *context);
cl_int state_of(cl_event event);

/* A plan's tensors on the host: seeded input, poisoned results. */
typedef struct host_tensors {
    clp_layer layer;
    void *input, *output, *indices;
} host_tensors;

host_tensors make_host_tensors(const clpool_plan *plan, uint64_t seed);
void assert_correct(const host_tensors *tensors);
void free_host_tensors(host_tensors *tensors);

/* Runs on host memory, and compares with the reference. */
void assert_runs(clpool_plan *plan);

/* The same tensors on the device too, with a queue of their own. `args` is ready to enqueue. */
typedef struct job {
    host_tensors host;
    clpool_enqueue_args args;
} job;

job open_job(const clpool_context *context, const clpool_plan *plan, uint64_t seed,
             cl_command_queue_properties properties);
/* Waits for the queue, and compares with the reference. */
void assert_job_correct(job *work);
void close_job(job *work);

#endif
