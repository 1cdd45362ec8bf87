/* Where PoCL would hang, abort or give no cause, clpool gives an error. */
#include "base/hazards.h"
#include "harness.h"

#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

/* This takes the place of the C library's, so that a disk can be full. */
static bool disk_is_full;

int statvfs(const char *restrict file, struct statvfs *restrict buf)
{
    (void)file;
    const fsblkcnt_t free_blocks = disk_is_full ? 1 : 1 << 20;
    *buf = (struct statvfs){
        .f_frsize = 4096, .f_blocks = 1 << 20, .f_bfree = free_blocks, .f_bavail = free_blocks};
    return 0;
}

static clpool_status plan_cold(clpool_error *error)
{
    const clpool_problem problem = problem_of(SMALL_POOL);
    clpool_context *context;
    CLP_TRY(clpool_context_create(CONTEXT_OPTIONS(.no_disk_cache = true), &context, error));
    clpool_plan *plan;
    const clpool_status status = clpool_plan_create(context, &problem, NULL, &plan, error);
    clpool_plan_destroy(plan);
    clpool_context_destroy(context);
    return status;
}

static const char *const folders[][2] = {
    {"POCL_CACHE_DIR", "/dev/null/x ("},
    {"XDG_CACHE_HOME", "/dev/null/x/pocl ("},
    {"HOME", "/dev/null/x/.cache/pocl ("},
};

START_TEST(a_folder_that_cannot_be_made_is_named)
{
    use_only_pocl("pthread");
    for (size_t i = 0; i < CLP_COUNT_OF(folders); i++)
        unsetenv(folders[i][0]);
    setenv(folders[_i][0], "/dev/null/x", 1);
    ASSERT_FAILS(plan_cold(&error), CLPOOL_NO_DEVICE, folders[_i][1]);
    ASSERT_FAILS(plan_cold(&error), CLPOOL_NO_DEVICE, "POCL_CACHE_DIR");
}
END_TEST

START_TEST(a_full_folder_is_named)
{
    use_only_pocl("pthread");
    setenv("POCL_CACHE_DIR", test_folder, 1);
    disk_is_full = true;
    ASSERT_FAILS(plan_cold(&error), CLPOOL_BUILD_FAILED, test_folder);
    ASSERT_FAILS(plan_cold(&error), CLPOOL_BUILD_FAILED, "No space left");
    ck_assert_int_eq(shim.builds, 0);
}
END_TEST

START_TEST(a_linker_that_cannot_run_is_an_error)
{
    use_only_pocl("pthread");
    setenv("POCL_CACHE_DIR", test_folder, 1);
    signal(SIGCHLD, SIG_IGN);
    ASSERT_FAILS(plan_cold(&error), CLPOOL_BUILD_FAILED, "SIGCHLD");
    signal(SIGCHLD, SIG_DFL);
    setenv("PATH", test_folder, 1);
    ASSERT_FAILS(plan_cold(&error), CLPOOL_BUILD_FAILED, "not on PATH");
}
END_TEST

static const char *const releases_that_need_ld[] = {
    "OpenCL 1.2 pocl 1.8 Release, LLVM 11.1.0, RELOC, SLEEF",
    "OpenCL 3.0 PoCL 3.0-rc2  Linux, Release, RELOC, LLVM 14.0.6, SLEEF, DISTRO",
    "OpenCL 3.0 PoCL 7.1  Linux, Release, RELOC, SPIR-V, LLVM 19.1.7",
};

START_TEST(a_missing_linker_is_an_error_whoever_built_pocl)
{
    use_only_pocl("pthread");
    setenv("POCL_CACHE_DIR", test_folder, 1);
    setenv("PATH", test_folder, 1);
    shim.platform_version = releases_that_need_ld[_i];
    ASSERT_FAILS(plan_cold(&error), CLPOOL_BUILD_FAILED, "not on PATH");
    ck_assert_int_eq(shim.builds, 0);
}
END_TEST

static void add_linker(const char *name)
{
    char path[PATH_MAX];
    ck_assert_int_eq(symlink("/usr/bin/ld", in_test_folder(path, name)), 0);
}

START_TEST(a_linker_where_clang_also_looks_is_used)
{
    use_only_pocl("pthread");
    setenv("POCL_CACHE_DIR", test_folder, 1);
    setenv("PATH", "/dev/null", 1);
    setenv("COMPILER_PATH", test_folder, 1);
    add_linker("riscv64-conda-linux-gnu-ld");
    ASSERT_FAILS(plan_cold(&error), CLPOOL_BUILD_FAILED, "not on PATH");
    add_linker("ld");
    ASSERT_OK(plan_cold(&error));
}
END_TEST

/* This program stands in for a PoCL whose Clang lies in the working folder, as conda-forge's lies
 * in its own prefix. */
START_TEST(a_linker_beside_pocls_clang_counts_if_it_is_for_the_target)
{
    static const char constants[] = "\0/proc/self/cwd/bin/clang";
    const char *version = "OpenCL 3.0 PoCL HSTR: cpu-x86_64-conda-linux-gnu-haswell";
    setenv("PATH", "/dev/null", 1);
    ck_assert(chdir(test_folder) == 0 && mkdir("bin", 0700) == 0 && mkdir("bin/ld", 0700) == 0);
    add_linker("bin/x86_64-unknown-linux-gnu-ld");
    ck_assert(!clp_pocl_finds_linker(constants, version));
    add_linker("bin/x86_64-conda-linux-gnu-ld");
    ck_assert(clp_pocl_finds_linker(constants, version));
}
END_TEST

/* The shim's thread-local data would not fit in a thread that is made this small. */
static void *plan_on_what_is_left(void *error)
{
    volatile char *used = alloca(clp_stack_left() - (56 << 10));
    used[0] = (char)plan_cold(error);
    return NULL;
}

START_TEST(a_small_stack_is_an_error)
{
    use_only_pocl("pthread");
    pthread_t thread;
    clpool_error error = {0};
    ck_assert_int_eq(pthread_create(&thread, NULL, plan_on_what_is_left, &error), 0);
    pthread_join(thread, NULL);
    ck_assert_msg(strstr(error.message, "KiB of stack"), "%s", error.message);
}
END_TEST

static bool blames_fork(clpool_status status, const clpool_error *error)
{
    return status == CLPOOL_NO_DEVICE && strstr(error->message, "forked");
}

/* Check's assertions do not work here. Returns the number of the first call that went wrong. */
static int use_after_fork(clpool_context *context, clpool_plan *plan, const job *work)
{
    alarm(20);
    clpool_error error;
    clpool_plan *second;
    clpool_context *fresh;
    if (!blames_fork(clpool_context_create(NULL, &fresh, &error), &error))
        return 1;
    if (!blames_fork(clpool_plan_create(context, &work->host.layer.problem, NULL, &second, &error),
                     &error))
        return 2;
    if (!blames_fork(clpool_plan_enqueue(plan, &work->args, &error), &error))
        return 3;
    if (!blames_fork(clpool_plan_run(plan, work->host.input, work->host.output, NULL, &error),
                     &error))
        return 4;
    clpool_plan_destroy(plan);
    clpool_context_destroy(context);
    return 0;
}

static int run_after_fork(clpool_context *context, clpool_plan *plan, const job *work)
{
    (void)context;
    return clpool_plan_run(plan, work->host.input, work->host.output, NULL, NULL) != CLPOOL_OK;
}

static void assert_child_succeeds(pid_t child)
{
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_msg(status == 0, "the child ended with %#x", (unsigned)status);
}

START_TEST(a_forked_child_gets_an_error_unless_the_device_has_no_threads)
{
    use_only_pocl(_i ? "basic" : "pthread");
    clpool_context *context = open_context(NULL);
    clpool_plan *plan = open_plan(context, SMALL_POOL, NULL);
    job work = open_job(context, plan, 1, 0);
    const pid_t child = fork();
    if (child == 0)
        _exit((_i ? run_after_fork : use_after_fork)(context, plan, &work));
    assert_child_succeeds(child);
    assert_runs(plan);
    close_job(&work);
    clpool_plan_destroy(plan);
    clpool_context_destroy(context);
}
END_TEST

/* As another library would. */
static cl_device_id start_driver(void)
{
    cl_platform_id platform;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    return device;
}

#define CHILDS_THREADS 8

static struct {
    pthread_barrier_t all_are_here;
    cl_device_id adopted;
    _Atomic int worked, blamed_fork;
} crowd;

static void *make_context_in_crowd(void *unused)
{
    clpool_context *context;
    clpool_error error;
    pthread_barrier_wait(&crowd.all_are_here);
    const clpool_status status =
        clpool_context_create(CONTEXT_OPTIONS(.opencl_device = crowd.adopted), &context, &error);
    crowd.worked += status == CLPOOL_OK;
    crowd.blamed_fork += blames_fork(status, &error);
    pthread_barrier_wait(&crowd.all_are_here);
    clpool_context_destroy(context);
    return unused;
}

static void make_contexts_in_crowd(void)
{
    alarm(60);
    pthread_t threads[CHILDS_THREADS];
    pthread_barrier_init(&crowd.all_are_here, NULL, CHILDS_THREADS);
    for (int i = 0; i < CHILDS_THREADS; i++)
        pthread_create(&threads[i], NULL, make_context_in_crowd, NULL);
    for (int i = 0; i < CHILDS_THREADS; i++)
        pthread_join(threads[i], NULL);
}

START_TEST(a_child_with_more_threads_than_pocl_is_refused_only_if_the_parent_started_it)
{
    const bool parent_starts = _i & 2, adopts = _i & 1;
    use_only_pocl("pthread");
    setenv("POCL_MAX_PTHREAD_COUNT", "2", 1);
    if (parent_starts)
        start_driver();
    const pid_t child = fork();
    if (child == 0) {
        cl_device_id device = start_driver();
        crowd.adopted = adopts ? device : NULL;
        make_contexts_in_crowd();
        _exit((parent_starts ? crowd.blamed_fork : crowd.worked) != CHILDS_THREADS);
    }
    assert_child_succeeds(child);
}
END_TEST

#ifdef __SANITIZE_ADDRESS__
#define IS_SANITIZED 1
#else
#define IS_SANITIZED 0
#endif

Suite *make_suite(void)
{
    Suite *suite = suite_create("PoCL");
    TCase *tests = add_folder_case(suite, "PoCL");
    tcase_add_loop_test(tests, a_folder_that_cannot_be_made_is_named, 0, CLP_COUNT_OF(folders));
    tcase_add_test(tests, a_full_folder_is_named);
    tcase_add_test(tests, a_linker_that_cannot_run_is_an_error);
    tcase_add_loop_test(tests, a_missing_linker_is_an_error_whoever_built_pocl, 0,
                        CLP_COUNT_OF(releases_that_need_ld));
    tcase_add_test(tests, a_linker_where_clang_also_looks_is_used);
    /* A sanitizer puts guards between the constants that this searches. */
    if (!IS_SANITIZED)
        tcase_add_test(tests, a_linker_beside_pocls_clang_counts_if_it_is_for_the_target);
    tcase_add_test(tests, a_small_stack_is_an_error);
    tcase_add_loop_test(tests, a_forked_child_gets_an_error_unless_the_device_has_no_threads, 0, 2);
    /* It also makes a child's own threads look like PoCL's, so such a child is not refused. */
    tcase_add_loop_test(
        tests, a_child_with_more_threads_than_pocl_is_refused_only_if_the_parent_started_it, 0,
        IS_SANITIZED ? 2 : 4);
    return suite;
}
