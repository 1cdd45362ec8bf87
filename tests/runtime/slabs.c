/* Problems that are cut into slabs, which are forced small. */
#include "harness.h"
#include "reference/reference.h"
#include "reference/sample.h"
#include "runtime/cutting.h"

#include <stdlib.h>
#include <string.h>

typedef struct operands {
    clp_layer layer;
    char *memory[CLP_SCRATCH];
    clpool_tensors tensors;
} operands;

/* Each float of the input is then multiplied by `scale`, and has `shift` added. */
static operands make_operands(const char *problem, double scale, double shift)
{
    operands made = {0};
    void *origins[CLP_SCRATCH] = {0};
    ASSERT_OK(clp_layer_parse(problem, &made.layer, &error));
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++) {
        const clp_tensor *tensor = &made.layer.tensors[role];
        const size_t bytes = clp_tensor_bytes(tensor);
        if (!bytes)
            continue;
        made.memory[role] = memset(malloc(bytes), POISON, bytes);
        origins[role] = made.memory[role] + clp_tensor_bytes_before(tensor);
        if (!tensor->is_written)
            clp_sample_tensor(&made.layer, role, 7, made.memory[role]);
    }
    const clp_tensor *input = &made.layer.tensors[CLP_INPUT];
    for (int64_t i = 0; i < input->elements && (scale != 1 || shift != 0); i++) {
        const int64_t at = clp_tensor_offset(input, i);
        clp_store_real(input->type, origins[CLP_INPUT], at,
                       clp_load_real(input->type, origins[CLP_INPUT], at) * scale + shift);
    }
    made.tensors = clp_tensors_at(origins);
    return made;
}

static void free_operands(operands *it)
{
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        free(it->memory[role]);
}

static clpool_plan *plan_in_slabs(clpool_context *context, const operands *it, uint64_t bytes,
                                  const char *variant)
{
    clpool_plan *plan;
    ASSERT_OK(clpool_plan_create(context, &it->layer.problem,
                                 PLAN_OPTIONS(.max_slab_bytes = bytes, .variant = variant), &plan,
                                 &error));
    return plan;
}

static int64_t unwritten_bytes(const operands *it)
{
    int64_t count = 0;
    for (uint64_t at = 0; at < clp_tensor_bytes(&it->layer.tensors[CLP_OUTPUT]); at++)
        count += it->memory[CLP_OUTPUT][at] == (char)POISON;
    return count;
}

typedef struct slab_case {
    const char *problem, *variant;
    uint64_t bytes;
    double scale, shift;
} slab_case;

static const slab_case cases[] = {
    /* States merge as a tree: under a large mean, past a float's range, and under it. */
    {"var type=f32 shape=1100x11 axes=0 correction=1", NULL, 2048, 1, 1e6},
    {"std type=f32 shape=1100x11 axes=0", NULL, 2048, 1e30, 0},
    {"std type=f32 shape=1100x11 axes=0", NULL, 2048, 1e-30, 0},
    /* Windows overlap from slab to slab, and indices count in the whole. */
    {"max_pool type=f32 shape=1x23x9x4 kernel=3 stride=2 pad=same indices=1 index_base=tensor",
     NULL, 1200, 1, 0},
    /* A thin view that runs backwards is copied, and so is its mask. */
    {"argmax type=s8 shape=300x3 axes=0 in_strides=-1000,7 mask=300x3 tie=last", "gpu", 256, 1, 0},
};

static const slab_case more_cases[] = {
    {"sum type=f32 shape=40000", NULL, 512, 1e37, 0},
    {"mean type=s8 shape=5x700x3 axes=0,1 quant=0.07,-9 out_quant=0.05,3 round=litert", NULL, 512,
     1, 0},
    {"mean type=u64 shape=700x3 axes=0 round=even out_strides=5", "gpu", 1024, 1, 0},
    {"prod type=f64 shape=2x900 axes=1", NULL, 1024, 1e-3, 1},
    {"log_sum_exp type=f16 shape=3x2000 axes=1 skip_nan=1", "gpu", 512, 1, 0},
    {"min type=bf16 shape=900x5 axes=0 mask=900x1 clamp=-1,0", NULL, 512, 1, 0},
    {"lp_pool type=f32 shape=1x40x30x3 kernel=global p=3", NULL, 2048, 1, 0},
    {"var type=f32 shape=5x40x30 axes=0 out_strides=1,41", NULL, 2048, 1, 0},
    {"avg_pool type=u8 shape=1x40x50x3 kernel=5 stride=3 dilation=2 pad=2,1 ceil=1 count_pad=1",
     NULL, 1024, 1, 0},
    {"avg_pool type=f32 shape=1x2x30x23 layout=nchw adaptive=12x7 mask=1x1x30x23", NULL, 1024, 1,
     0},
    {"max_pool type=f32 shape=1x2x3x600 depth=3 indices=1 index_base=tensor", NULL, 1024, 1, 0},
    {"max_pool_grad type=f32 shape=3x5x6x8 kernel=2", NULL, 512, 1, 0},
    {"layer_norm type=f32 shape=40x30 axes=0 weight=1 residual=1 keep_sum=1", NULL, 1024, 1, 0},
    {"top_k type=f32 shape=40x30 axes=0 k=5 indices=1", NULL, 1024, 1, 0},
    {"quantile type=u16 shape=21x40x30 axes=0 out_type=f32", NULL, 2048, 1, 0},
};

static void check_case(const slab_case *it)
{
    clpool_context *context = open_context(NULL);
    operands run = make_operands(it->problem, it->scale, it->shift);
    clpool_plan *plan = plan_in_slabs(context, &run, it->bytes, it->variant);
    ck_assert_uint_gt(info_of(plan).slabs, 1);
    ASSERT_OK(clpool_plan_run_tensors(plan, &run.tensors, &error));
    ASSERT_OK(clp_verify_tensors(&run.layer, &run.tensors, NULL, &error));
    const clp_tensor *output = &run.layer.tensors[CLP_OUTPUT];
    ck_assert_int_ge(unwritten_bytes(&run),
                     (output->span - output->elements) * clp_type(output->type)->size);
    free_operands(&run);
    clpool_plan_destroy(plan);
    clpool_context_destroy(context);
}

START_TEST(slabs_give_the_whole_result)
{
    check_case(&cases[_i]);
}
END_TEST

START_TEST(slabs_give_the_whole_result_of_every_kind_of_operator)
{
    check_case(&more_cases[_i]);
}
END_TEST

/* Fifteen frames fit a slab. That is enough for a state of a few numbers, and three are not. */
START_TEST(a_stack_is_read_in_place_unless_its_states_outweigh_it)
{
    static const struct {
        const char *problem;
        bool is_copied;
    } stacks[] = {
        {"sum type=f32 shape=180x2048x2048 axes=0", false},
        {"var type=f32 shape=180x2048x2048 axes=0", false},
        {"var type=f32 shape=45x4096x4096 axes=0", true},
    };
    const clp_device_facts facts = {.is_cpu = true, .compute_units = 2};
    for (size_t i = 0; i < CLP_COUNT_OF(stacks); i++) {
        clp_layer layer;
        clp_cut cut;
        clp_slab first;
        ASSERT_OK(clp_layer_parse(stacks[i].problem, &layer, &error));
        ASSERT_OK(clp_cut_layer(&layer, &facts, 250 << 20, &cut, &error));
        ASSERT_OK(clp_slab_at(&layer, &facts, &cut, 0, &first, &error));
        ck_assert_int_eq(first.is_packed[CLP_INPUT], stacks[i].is_copied);
    }
}
END_TEST

typedef struct watch {
    int calls, stops_at;
    double fraction;
} watch;

static bool note_progress(void *user, double fraction)
{
    watch *it = user;
    ck_assert(fraction < 1 && (it->calls ? fraction > it->fraction : fraction == 0));
    it->fraction = fraction;
    return ++it->calls != it->stops_at;
}

START_TEST(a_run_reports_its_progress_and_can_be_stopped)
{
    clpool_context *context = open_context(NULL);
    operands run = make_operands(cases[0].problem, 1, 0);
    clpool_plan *plan = plan_in_slabs(context, &run, cases[0].bytes, NULL);
    watch stopping = {.stops_at = 3}, waiting = {0};
    ASSERT_FAILS(
        clpool_plan_run_with_progress(plan, &run.tensors, note_progress, &stopping, &error),
        CLPOOL_CANCELLED, "after 2 of");
    ASSERT_OK(clpool_plan_run_with_progress(plan, &run.tensors, note_progress, &waiting, &error));
    ck_assert_uint_eq(waiting.calls, info_of(plan).slabs);
    ASSERT_OK(clp_verify_tensors(&run.layer, &run.tensors, NULL, &error));

    const clpool_enqueue_args args = {.struct_size = sizeof args};
    ASSERT_FAILS(clpool_plan_enqueue(plan, &args, &error), CLPOOL_UNSUPPORTED,
                 "48400 bytes, past the allocation limit of 2048");
    free_operands(&run);
    clpool_plan_destroy(plan);
    clpool_context_destroy(context);
}
END_TEST

START_TEST(a_thin_view_of_a_huge_array_is_one_slab)
{
    clpool_context *context = open_context(NULL);
    clpool_plan *plan =
        open_plan(context, "var type=f32 shape=50x11 axes=0 in_strides=100000000000,1", NULL);
    ck_assert_uint_eq(info_of(plan).slabs, 1);
    clpool_plan_destroy(plan);
    clpool_context_destroy(context);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("slabs");
    TCase *tests = add_case(suite, "slabs");
    tcase_add_loop_test(tests, slabs_give_the_whole_result, 0, CLP_COUNT_OF(cases));
    tcase_add_test(tests, a_stack_is_read_in_place_unless_its_states_outweigh_it);
    tcase_add_test(tests, a_run_reports_its_progress_and_can_be_stopped);
    tcase_add_test(tests, a_thin_view_of_a_huge_array_is_one_slab);
    TCase *thorough = add_case(suite, "operators");
    tcase_set_tags(thorough, "thorough");
    tcase_add_loop_test(thorough, slabs_give_the_whole_result_of_every_kind_of_operator, 0,
                        CLP_COUNT_OF(more_cases));
    return suite;
}
