/* Which problems `clpool check` gives each variant. */
#include "cli/check.h"

#include "base/error.h"
#include "problem/language.h"

#define FEWEST_FOR_A_VARIANT 2

/* Small layers with ragged edges. The first that a variant is chosen for is also timed, with a
 * larger first axis. A test holds that every variant takes some. */
static const char *const samples[] = {
    "max_pool type=f32 shape=2x57x55x64 kernel=2 stride=2",
    "max_pool type=f16 shape=2x29x27x64 kernel=3 stride=2 pad=same",
    "avg_pool type=u8 shape=2x35x35x48 kernel=3 stride=1 pad=same quant=0.05,128",
    "min_pool type=s8 shape=2x19x21x32 kernel=3 stride=2 pad=1",
    "max_pool type=f32 shape=2x19x17x12 kernel=3 stride=2 indices=1",
    "avg_pool type=f32 shape=2x3x61x128 layout=nchw kernel=3 stride=2 pad=1",
    "max_pool type=u8 shape=2x45x176x3 kernel=3 stride=1 pad=same",
    "avg_pool type=f32 shape=5x37x7x7 layout=nchw kernel=3 stride=2 pad=same",
    "max_pool type=f32 shape=2x20x20x64 kernel=13 stride=1 pad=same",
    "max_pool type=bf16 shape=2x21x19x32 kernel=9 stride=1 pad=same",
    "avg_pool type=f32 shape=1x45x43x16 kernel=31 stride=1 pad=same",
    "avg_pool type=f32 shape=2x61x59x16 kernel=28",
    "avg_pool type=f32 shape=2x3x40x208 layout=nchw adaptive=2x3",
    "avg_pool type=f16 shape=2x13x11x24 adaptive=4x3",
    "lp_pool type=f32 shape=2x5x9x11x8 kernel=2 p=3",
    "mean type=f32 shape=3x7x7x1280 axes=1,2",
    "mean type=s8 shape=2x7x7x160 axes=1,2 quant=0.07,-9 out_quant=0.05,3",
    "var type=f16 shape=2x3001x12 axes=1 correction=1",
    "mean type=f32 shape=3x37x16 axes=1 mask=3x37x1",
    "mean type=f32 shape=2x4001x3 axes=1",
    "min type=u8 shape=2x9999x3 axes=1",
    "sum type=f32 shape=37x4099 axes=1",
    "sum type=u8 shape=9x4099 axes=1 out_type=u32",
    "max type=f16 shape=7x1001 axes=1",
    "argmax type=f32 shape=5x1333 axes=1",
    "l2 type=f32 shape=300007",
    "mean type=s64 shape=3x301 axes=1",
    "std type=f64 shape=3x777 axes=1",
    "sum type=f32 shape=1025x9 axes=1",
    "log_sum_exp type=f16 shape=75x21 axes=1",
    "prod type=f32 shape=300x7 axes=1",
    "any type=bool shape=1000x3 axes=1",
    "softmax type=f32 shape=39x1000 axes=1",
    "log_softmax type=f16 shape=2x20000 axes=1",
    "layer_norm type=f16 shape=13x768 axes=1 weight=1 bias=1",
    "rms_norm type=bf16 shape=5x4096 axes=1 weight=1",
    "layer_norm type=f32 shape=7x515 axes=1 residual=1 keep_sum=1",
    "softmax type=u8 shape=21x301 axes=1 quant=0.1,128",
    "avg_pool_grad type=f32 shape=2x23x21x32 kernel=3 stride=2 pad=same",
    "max_pool_grad type=f16 shape=2x19x20x16 kernel=3 stride=2 pad=1 index_type=s32",
    "avg_pool_grad type=f32 shape=2x3x29x64 layout=nchw kernel=2 stride=2",
    "max_unpool type=f32 shape=2x18x22x16 kernel=2 stride=2",
    "max_unpool type=f16 shape=2x3x9x16 layout=nchw kernel=3 stride=1 pad=1",
    "top_k type=f32 shape=9x5003 axes=1 k=5 indices=1",
    "top_k type=f16 shape=3x20011 axes=1 k=300 indices=1",
    "top_k type=u8 shape=301x19 axes=1 k=3 smallest=1 indices=1",
    "quantile type=f32 shape=9x5003 axes=1 q=0.3",
    "quantile type=f32 shape=2x9x1003 axes=1",
    "cumsum type=f32 shape=9x5003 axes=1",
    "cumsum type=f32 shape=2x61x515 axes=1 reverse=1",
    "cumsum type=s32 shape=100003 axes=0 out_type=s32 exclusive=1",
};

typedef enum fit {
    DECLINED,
    TAKEN,
    CHOSEN, /* by the heuristic of its family */
} fit;

static const char *family_name(const clp_variant *variant)
{
    return variant->family == CLP_FAMILY_CPU   ? "cpu"
           : variant->family == CLP_FAMILY_GPU ? "gpu"
                                               : "";
}

static clpool_status find_fit(const clp_device_facts *facts, const clp_variant *variant,
                              const char *sample, fit *found, clpool_error *error)
{
    clp_layer layer;
    clp_recipe recipe;
    CLP_TRY(clp_layer_parse(sample, &layer, error));
    if (clp_recipe_choose(&layer, facts, variant->name, &recipe, NULL) != CLPOOL_OK)
        *found = DECLINED;
    else if (clp_recipe_choose(&layer, facts, family_name(variant), &recipe, NULL) == CLPOOL_OK)
        *found = recipe.choice.variant == variant ? CHOSEN : TAKEN;
    else
        *found = TAKEN;
    return CLPOOL_OK;
}

static void add(clp_cases *cases, const clp_variant *variant, const char *sample, bool is_timed)
{
    if (cases->count < CLP_MOST_CASES)
        cases->list[cases->count++] =
            (clp_case){variant, sample, is_timed, .outcome = CLP_CASE_SKIPPED};
}

/* The device's own family gets all that it would choose. Others run only if they are forced, so
 * they get a few cases, and no timing that could keep a display's GPU busy for seconds. */
static clpool_status add_variant(const clp_device_facts *facts, const clp_variant *variant,
                                 clp_cases *cases, clpool_error *error)
{
    const bool is_own = variant->family == (facts->is_cpu ? CLP_FAMILY_CPU : CLP_FAMILY_GPU);
    const size_t first = cases->count;
    fit fits[CLP_COUNT_OF(samples)];
    for (size_t i = 0; i < CLP_COUNT_OF(samples); i++)
        CLP_TRY(find_fit(facts, variant, samples[i], &fits[i], error));
    for (fit wanted = CHOSEN; wanted != DECLINED; wanted--)
        for (size_t i = 0; i < CLP_COUNT_OF(samples); i++)
            if (fits[i] == wanted &&
                ((is_own && wanted == CHOSEN) || cases->count - first < FEWEST_FOR_A_VARIANT))
                add(cases, variant, samples[i], false);
    if (is_own && cases->count > first)
        add(cases, variant, cases->list[first].sample, true);
    return CLPOOL_OK;
}

clpool_status clp_cases_list(const clp_device_facts *facts, const char *wanted, clp_cases *cases,
                             clpool_error *error)
{
    cases->count = 0;
    const clp_variant *variant;
    for (size_t i = 0; (variant = clp_variant_at(i)); i++)
        if (!wanted || clp_case_compare(wanted, variant->name) == 0 ||
            clp_case_compare(wanted, family_name(variant)) == 0)
            CLP_TRY(add_variant(facts, variant, cases, error));
    if (cases->count)
        return CLPOOL_OK;
    return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                    "nothing to check for --variant %.80s: give cpu, gpu or a name without knobs",
                    wanted ? wanted : "");
}

bool clp_cases_passed(const clp_cases *cases)
{
    size_t counts[CLP_CASE_OUTCOMES] = {0};
    for (size_t i = 0; i < cases->count; i++)
        counts[cases->list[i].outcome]++;
    return counts[CLP_CASE_RIGHT] && !counts[CLP_CASE_WRONG] && !counts[CLP_CASE_FAILED];
}
