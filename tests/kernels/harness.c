#include "harness.h"

#include "base/error.h"
#include "problem/language.h"
#include "reference/reference.h"
#include "reference/sample.h"
#include "runtime/binding.h"
#include "runtime/plan.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

#define GUARD_BYTES 256
#define POISON 0xa5
/* Around the input: a NaN in every float type. */
#define INPUT_POISON 0xff

static clpool_context *context;
static cl_command_queue queue;

static uint64_t limit_named(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtoul(text, NULL, 10) : 0;
}

/* Kept for the whole process: PoCL takes a second to load its library into each new context. */
static void open_device(void)
{
    if (context)
        return;
    const clpool_context_options options = {.struct_size = sizeof options,
                                            .max_work_group_size = limit_named("CLPOOL_TEST_GROUP"),
                                            .max_local_bytes = limit_named("CLPOOL_TEST_LOCAL"),
                                            .no_disk_cache = true,
                                            .no_tuning = true};
    ASSERT_OK(clpool_context_create(&options, &context, &error));
    queue = clCreateCommandQueue(clpool_context_opencl_context(context),
                                 clpool_context_opencl_device(context), 0, NULL);
    ck_assert_ptr_nonnull(queue);
}

TCase *add_device_case(Suite *suite, const char *name)
{
    TCase *tests = add_case(suite, name);
    tcase_add_checked_fixture(tests, open_device, NULL);
    return tests;
}

TCase *add_thorough_case(Suite *suite, const char *name)
{
    TCase *tests = add_device_case(suite, name);
    tcase_set_tags(tests, "thorough");
    return tests;
}

const clp_device_facts *device_facts(void)
{
    static clp_device_facts facts;
    facts = *clp_context_facts(context);
    if (getenv("CLPOOL_TEST_PORTABLE"))
        facts.distrusted = CLP_EVERY_PRIMITIVE;
    /* Oclgrind charges a kernel for the local memory of its aligned twin, whose name starts alike.
     */
    if (size_of_tests() == SIZE_TINY)
        facts.local_bytes /= 2;
    return &facts;
}

bool flushes_subnormals(void)
{
    const char *flags = getenv("POCL_EXTRA_BUILD_FLAGS");
    cl_device_fp_config floats = 0;
    ck_assert_int_eq(clGetDeviceInfo(clpool_context_opencl_device(context),
                                     CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, NULL),
                     CL_SUCCESS);
    return !(floats & CL_FP_DENORM) ||
           (device_facts()->is_pocl && flags && strstr(flags, "-cl-denorms-are-zero"));
}

test_size size_of_tests(void)
{
    const char *size = getenv("CLPOOL_TEST_SIZE");
    if (!size)
        return SIZE_USUAL;
    return strcmp(size, "tiny") == 0    ? SIZE_TINY
           : strcmp(size, "large") == 0 ? SIZE_LARGE
                                        : SIZE_USUAL;
}

clp_layer layer_of(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    clp_layer layer;
    clpool_error error;
    ck_assert_msg(clp_layer_parse(text, &layer, &error) == CLPOOL_OK, "%s: %.500s", text,
                  error.message);
    return layer;
}

clp_recipe recipe_for(const clp_layer *layer, const char *request)
{
    clp_recipe recipe;
    ASSERT_OK(clp_recipe_choose(layer, device_facts(), request, &recipe, &error));
    return recipe;
}

/* The first byte of each tensor that a layer reads. */
typedef struct inputs {
    void *first[CLP_SCRATCH];
} inputs;

typedef struct guarded {
    unsigned char *bytes;
    size_t offset, size; /* of the tensor's origin, and of the whole */
    cl_mem buffer;
} guarded;

/* `aligned` puts the origin on a whole vector, and else on an odd element. */
static guarded make_guarded(const clp_tensor *tensor, const void *contents, bool aligned)
{
    const size_t before = clp_tensor_bytes_before(tensor), bytes = clp_tensor_bytes(tensor);
    const size_t shift = aligned || !tensor->type
                             ? 0
                             : (tensor->is_written ? 3 : 1) * (size_t)clp_type(tensor->type)->size;
    guarded memory = {.offset = (before / GUARD_BYTES + 2) * GUARD_BYTES + shift};
    /* With nothing after an input, Oclgrind sees a read past its end. */
    memory.size =
        memory.offset - before + bytes + (aligned || tensor->is_written ? GUARD_BYTES : 0);
    memory.bytes = malloc(memory.size);
    ck_assert_ptr_nonnull(memory.bytes);
    memset(memory.bytes, tensor->is_written ? POISON : INPUT_POISON, memory.size);
    if (contents)
        memcpy(memory.bytes + memory.offset - before, contents, bytes);
    memory.buffer =
        clCreateBuffer(clpool_context_opencl_context(context),
                       CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, memory.size, memory.bytes, NULL);
    ck_assert_ptr_nonnull(memory.buffer);
    return memory;
}

/* Reads the buffer back. Only the elements of a tensor that is written may have changed. */
static bool guards_hold(guarded *memory, const clp_tensor *tensor)
{
    unsigned char *now = malloc(memory->size);
    ck_assert_ptr_nonnull(now);
    ck_assert_int_eq(
        clEnqueueReadBuffer(queue, memory->buffer, CL_TRUE, 0, memory->size, now, 0, NULL, NULL),
        CL_SUCCESS);
    const int64_t size = tensor->is_written ? clp_type(tensor->type)->size : 0;
    for (int64_t at = 0; size && at < tensor->elements; at++) {
        const int64_t place = (int64_t)memory->offset + clp_tensor_offset(tensor, at) * size;
        memcpy(memory->bytes + place, now + place, (size_t)size);
    }
    const bool holds = memcmp(memory->bytes, now, memory->size) == 0;
    free(now);
    return holds;
}

/* `homes` says in whose memory each tensor lies. */
static void enqueue_on(clpool_plan *plan, const guarded *memory, const clp_role *homes)
{
    clpool_enqueue_args arguments = {.struct_size = sizeof arguments, .queue = queue};
    for (clp_role role = 0; role < CLP_ROLE_COUNT; role++)
        clp_args_set(&arguments, role, memory[homes[role]].buffer, memory[homes[role]].offset);
    ASSERT_OK(clpool_plan_enqueue(plan, &arguments, &error));
}

enum {
    ALIGNED = 1,
    IN_PLACE = 2,
    UNVERIFIED = 4,
    SUM_IN_PLACE = 8
};

/* The tensor that this one is written over, or else itself. */
static clp_role role_under(const clp_layer *layer, clp_role role, int manner)
{
    const clp_role under = manner & SUM_IN_PLACE ? (role == CLP_SUM ? CLP_INPUT : role)
                           : role == CLP_SUM     ? CLP_RESIDUAL
                                                 : CLP_INPUT;
    return manner & (IN_PLACE | SUM_IN_PLACE) && clp_layer_may_write_over(layer, role, under)
               ? under
               : role;
}

/* A plan under test. */
typedef struct trial {
    char name[768];
    clpool_plan *plan;
    uint64_t excused;
} trial;

/* Runs once and verifies. Returns a hash of the output. */
static uint64_t run_guarded(trial *tried, const inputs *given, int manner)
{
    const char *name = tried->name;
    clpool_plan *plan = tried->plan;
    const bool aligned = manner & ALIGNED;
    const clp_layer *layer = clp_plan_layer(plan);
    clp_tensor tensors[CLP_ROLE_COUNT];
    memcpy(tensors, layer->tensors, sizeof layer->tensors);
    tensors[CLP_SCRATCH] = clp_tensor_make(CLP_SCRATCH, CLPOOL_TYPE_U8, 1,
                                           &clp_plan_recipe(plan)->scratch_bytes, NULL);
    tensors[CLP_SCRATCH].is_written = true;
    guarded memory[CLP_ROLE_COUNT];
    void *origins[CLP_ROLE_COUNT];
    clp_role homes[CLP_ROLE_COUNT];
    for (clp_role role = 0; role < CLP_ROLE_COUNT; role++) {
        tensors[role].is_written &= tensors[role].type != 0;
        const clp_role source = tensors[role].type ? role_under(layer, role, manner) : role;
        homes[role] = homes[source] = role;
        memory[role] =
            make_guarded(&tensors[role], role < CLP_SCRATCH ? given->first[source] : NULL,
                         aligned && role != CLP_SCRATCH);
        origins[role] = memory[role].bytes + memory[role].offset;
    }
    enqueue_on(plan, memory, homes);
    for (clp_role role = 0; role < CLP_ROLE_COUNT; role++)
        ck_assert_msg(guards_hold(&memory[role], &tensors[role]),
                      "%s: wrote where it must not, in or around its %s", name,
                      clp_role_name(role));
    const clpool_tensors results = clp_tensors_at(origins);
    clpool_error fault;
    clpool_verify_report report = {0};
    ck_assert_msg(manner & UNVERIFIED ||
                      clp_verify_tensors(layer, &results, &report, &fault) == CLPOOL_OK,
                  "%s%s%s: %.500s", name, aligned ? ", aligned" : "",
                  manner & (IN_PLACE | SUM_IN_PLACE) ? ", in place" : "", fault.message);
    ck_assert_msg(!report.excused || flushes_subnormals(), "%s: results needed an excuse", name);
    tried->excused += report.excused;
    const uint64_t hash = XXH3_64bits(origins[CLP_OUTPUT], layer->info.output_bytes);
    for (clp_role role = 0; role < CLP_ROLE_COUNT; role++) {
        clReleaseMemObject(memory[role].buffer);
        free(memory[role].bytes);
    }
    return hash;
}

static trial begin_trial(const clp_layer *layer, const clp_recipe *recipe)
{
    trial tried = {0};
    char choice[CLP_CHOICE_TEXT_SIZE];
    clp_text text = {.data = tried.name, .size = sizeof tried.name};
    clp_choice_print(&recipe->choice, choice);
    clp_text_add(&text, "--variant %s '", choice);
    clp_print(&layer->problem, &text);
    clp_text_add(&text, "'");

    clpool_error fault;
    ck_assert_msg(clp_plan_from_recipe(context, layer, recipe, &tried.plan, &fault) == CLPOOL_OK,
                  "%s: %.1200s", tried.name, fault.message);
    return tried;
}

static uint64_t check_bytes(const clp_layer *layer, const clp_recipe *recipe, const inputs *given)
{
    trial tried = begin_trial(layer, recipe);
    uint64_t first = run_guarded(&tried, given, 0);
    /* Two entry points are two compilations, and may round differently. */
    bool has_two_entries = recipe->choice.variant->family == CLP_FAMILY_LIBRARY;
    for (int i = 0; i < recipe->launch_count; i++)
        has_two_entries |= recipe->launches[i].aligned_kernel != NULL;
    if (has_two_entries)
        first = run_guarded(&tried, given, ALIGNED);
    ck_assert_msg(run_guarded(&tried, given, ALIGNED | UNVERIFIED) == first, "%s: two runs differ",
                  tried.name);
    if (clp_layer_may_work_in_place(layer) || layer->problem.keep_sum)
        run_guarded(&tried, given, IN_PLACE | ALIGNED);
    if (layer->problem.keep_sum)
        run_guarded(&tried, given, SUM_IN_PLACE);
    clpool_plan_destroy(tried.plan);
    return tried.excused;
}

static void store_value(const clp_layer *layer, const inputs *given, int64_t at, double value)
{
    const clp_tensor *input = &layer->tensors[CLP_INPUT];
    const clp_type_facts *facts = clp_type(input->type);
    const int64_t offset = clp_tensor_offset(input, at) - input->lowest;
    if (clp_type_in(input->type, CLP_FLOATS))
        clp_store_real(input->type, given->first[CLP_INPUT], offset, value);
    else
        clp_store_integer(input->type, given->first[CLP_INPUT], offset,
                          !(value < (double)(uint64_t)facts->highest) ? facts->highest
                          : value <= (double)facts->lowest            ? facts->lowest
                                                                      : (int64_t)value);
}

static inputs sample_inputs(const clp_layer *layer, uint64_t seed)
{
    inputs given = {0};
    for (clp_role role = 0; role < CLP_SCRATCH; role++) {
        if (!layer->tensors[role].type || layer->tensors[role].is_written)
            continue;
        given.first[role] = malloc(clp_tensor_bytes(&layer->tensors[role]) + 1);
        ck_assert_ptr_nonnull(given.first[role]);
        clp_sample_tensor(layer, role, seed, given.first[role]);
    }
    return given;
}

static void free_inputs(const inputs *given)
{
    for (clp_role role = 0; role < CLP_SCRATCH; role++)
        free(given->first[role]);
}

/* The gaps too, so that reading one spoils a result. */
static void poison_input(const clp_layer *layer, const inputs *given)
{
    if (given->first[CLP_INPUT])
        memset(given->first[CLP_INPUT], INPUT_POISON, layer->info.input_bytes);
}

uint64_t check_on(const clp_layer *layer, const clp_recipe *recipe, input_fn value_at)
{
    const inputs given = sample_inputs(layer, 1);
    poison_input(layer, &given);
    for (int64_t at = 0; at < (int64_t)layer->info.input_elements; at++)
        store_value(layer, &given, at, value_at(layer, at));
    const uint64_t excused = check_bytes(layer, recipe, &given);
    free_inputs(&given);
    return excused;
}

/* llvmpipe cuts long loops short, so it is planned as a GPU and held only to those kernels. */
static bool can_run(const clp_recipe *recipe)
{
    return !strstr(clp_context_device(context)->name, "llvmpipe") ||
           recipe->choice.variant->family == CLP_FAMILY_GPU;
}

void check_once(const clp_layer *layer, const clp_recipe *recipe, uint64_t seed)
{
    if (!can_run(recipe))
        return;
    const inputs given = sample_inputs(layer, seed);
    trial tried = begin_trial(layer, recipe);
    run_guarded(&tried, &given, seed % 2 ? ALIGNED : 0);
    clpool_plan_destroy(tried.plan);
    free_inputs(&given);
}

void run_on_host(const clp_layer *layer, const char *request, const void *input, void *output)
{
    const clp_recipe recipe = recipe_for(layer, request);
    const trial tried = begin_trial(layer, &recipe);
    ASSERT_OK(clpool_plan_run(tried.plan, input, output, NULL, &error));
    clpool_plan_destroy(tried.plan);
}

/* A third go a little way or a long way from their windows, and some of those outside the result.
 */
static void check_stray_indices(const clp_layer *layer, const clp_recipe *recipe, uint64_t seed)
{
    const inputs given = sample_inputs(layer, seed);
    void *indices = given.first[CLP_INDICES];
    const int64_t reaches[] = {2, 9, layer->tensors[CLP_OUTPUT].elements};
    for (int64_t at = 0; at < layer->tensors[CLP_INDICES].elements; at++) {
        const uint64_t bits = clp_random(&seed);
        const int64_t reach = reaches[bits % CLP_COUNT_OF(reaches)];
        const int64_t move =
            at % 50 == 7 ? INT64_C(1) << 32 : (int64_t)(bits >> 16) % (2 * reach + 1) - reach;
        if ((bits >> 8) % 3 == 0)
            clp_store_integer(layer->index_type, indices, at,
                              clp_load_integer(layer->index_type, indices, at) + move);
    }
    check_bytes(layer, recipe, &given);
    free_inputs(&given);
}

/* The usual values, from near the largest float down to where their squares vanish. */
static void check_range(const clp_layer *layer, const clp_recipe *recipe, uint64_t seed)
{
    const clp_tensor *input = &layer->tensors[CLP_INPUT];
    const int widest = -clp_type(input->type)->min_exponent;
    const int exponents[] = {widest - 2, -widest / 2 - 4};
    for (size_t i = 0; i < CLP_COUNT_OF(exponents); i++) {
        const inputs given = sample_inputs(layer, seed);
        void *values = given.first[CLP_INPUT];
        for (int64_t at = 0; at < input->span; at++)
            clp_store_real(input->type, values, at,
                           ldexp(clp_load_real(input->type, values, at), exponents[i]));
        check_bytes(layer, recipe, &given);
        free_inputs(&given);
    }
}

void check_on_every_input(const clp_layer *layer, const clp_recipe *recipe, uint64_t seed)
{
    if (!can_run(recipe))
        return;
    if (clp_layer_is(layer, CLP_READS_INDICES))
        check_stray_indices(layer, recipe, seed);
    if (clp_type_in(layer->problem.type, CLP_FLOATS) && size_of_tests() != SIZE_TINY)
        check_range(layer, recipe, seed);
    static const double ties[] = {-0.0, 0, 1, 2, -1};
    static const double specials[] = {NAN, -NAN, INFINITY, -INFINITY, -INFINITY};
    const int64_t count = (int64_t)layer->info.input_elements;
    const inputs given = sample_inputs(layer, seed);
    check_bytes(layer, recipe, &given);

    /* About one output in three meets one. */
    for (uint64_t i = 0; count && i <= layer->info.output_elements / 3 && i <= (uint64_t)count / 30;
         i++)
        store_value(layer, &given, (int64_t)(clp_random(&seed) % (uint64_t)count),
                    specials[clp_random(&seed) % CLP_COUNT_OF(specials)]);
    check_bytes(layer, recipe, &given);

    poison_input(layer, &given);
    for (int style = 0; style < (size_of_tests() == SIZE_TINY ? 0 : 3); style++) {
        for (int64_t at = 0; at < count; at++)
            store_value(layer, &given, at,
                        style == 0   ? ties[clp_random(&seed) % CLP_COUNT_OF(ties)]
                        : style == 1 ? -INFINITY
                                     : INFINITY);
        check_bytes(layer, recipe, &given);
    }
    free_inputs(&given);
}
