/* The types, options and fragments of a fold. */
#include "recipe/steps/compilers.h"
#include "recipe/steps/draft.h"

#include <math.h>

/* Up to this, a power is that many multiplications. */
#define LARGEST_WHOLE_P 16
#define LINE_BYTES 64

typedef struct kernel_type {
    const char *stored, *fragment, *lowest, *highest;
} kernel_type;

static const kernel_type ordered_bits = {"ushort", "ordered_bits", "SHRT_MIN", "SHRT_MAX"};
static const kernel_type kernel_types[] = {
    [CLPOOL_TYPE_F32] = {.stored = "float"},
    [CLPOOL_TYPE_F64] = {.stored = "double"},
    [CLPOOL_TYPE_F16] = {.stored = "ushort", .fragment = "f16"},
    [CLPOOL_TYPE_BF16] = {.stored = "ushort", .fragment = "bf16"},
    [CLPOOL_TYPE_U8] = {"uchar", NULL, "0", "UCHAR_MAX"},
    [CLPOOL_TYPE_S8] = {"char", NULL, "SCHAR_MIN", "SCHAR_MAX"},
    [CLPOOL_TYPE_U16] = {"ushort", NULL, "0", "USHRT_MAX"},
    [CLPOOL_TYPE_S16] = {"short", NULL, "SHRT_MIN", "SHRT_MAX"},
    [CLPOOL_TYPE_U32] = {"uint", NULL, "0", "UINT_MAX"},
    [CLPOOL_TYPE_S32] = {"int", NULL, "INT_MIN", "INT_MAX"},
    [CLPOOL_TYPE_U64] = {"ulong", NULL, "0", "ULONG_MAX"},
    [CLPOOL_TYPE_S64] = {"long", NULL, "LONG_MIN", "LONG_MAX"},
    [CLPOOL_TYPE_BOOL] = {"uchar", NULL, "0", "UCHAR_MAX"},
};

static const kernel_type *kernel_type_of(const clp_draft *draft, clpool_type type)
{
    return draft->fold.orders_bits ? &ordered_bits : &kernel_types[type];
}

static bool gives_real(const clp_draft *draft)
{
    return clp_type_in(clp_result_type(draft->layer), CLP_FLOATS) && !draft->fold.orders_bits;
}

static bool uses_clang_vectors(const clp_draft *draft)
{
    return clp_has_clang_vectors(draft->device) && clp_is_cpu_family(draft);
}

int64_t clp_most_lanes(const clp_draft *draft)
{
    /* Built-in functions stop at 16 lanes; only the folds of narrow integers call none. */
    const bool calls_none =
        draft->fold.work_bytes <= 2 &&
        !(gives_real(draft) && kernel_types[clp_result_type(draft->layer)].fragment);
    return uses_clang_vectors(draft) && calls_none ? 64 : 16;
}

clpool_status clp_pick_lanes(clp_draft *draft, int64_t fallback, clpool_error *error)
{
    const int64_t most = clp_most_lanes(draft);
    draft->lanes = clp_knob_or(draft, CLP_KNOB_LANES, clp_floor_pow2(clp_min(fallback, most)));
    if (draft->lanes > most || draft->lanes != clp_floor_pow2(draft->lanes))
        return CLP_DECLINE(error, "lanes is %" PRId64 ", not a power of two up to %" PRId64,
                           draft->lanes, most);
    return CLPOOL_OK;
}

/* Whether a window's size, or a position in its padding, can pass 31 bits. */
static bool needs_long_counts(const clp_draft *draft)
{
    int64_t largest = draft->geometry.most_counted;
    for (int i = 0; i < CLPOOL_MAX_SPATIAL && draft->geometry.counts_padding; i++)
        largest = clp_max(largest, draft->layer->axis[i].before + draft->layer->axis[i].after);
    return draft->needs_long_offsets || largest >= 1 << 29;
}

static void define_decoding(clp_draft *draft, const char *name, const kernel_type *type)
{
    const char *joint = *name ? "_" : "";
    clp_text_add(&draft->constants, "#define %s%sELEM %s\n#define %s%sDECODE(v) %s%s(v)\n", name,
                 joint, type->stored, name, joint, type->fragment ? "from_" : "",
                 type->fragment ? type->fragment : "");
}

static void define_encoding(clp_draft *draft, const char *name, const kernel_type *type)
{
    if (type->fragment)
        clp_text_add(&draft->constants, "#define %s(v) to_%s(v)\n", name, type->fragment);
    else
        clp_text_add(&draft->constants, "#define %s(v) CONVERT(%s, v)\n", name, type->stored);
}

void clp_define_stored(clp_draft *draft, const char *name, clpool_type type)
{
    define_decoding(draft, name, &kernel_types[type]);
}

static void define_elements(clp_draft *draft)
{
    const clpool_type type = draft->layer->problem.type, result = clp_result_type(draft->layer);
    const kernel_type *in = kernel_type_of(draft, type), *out = kernel_type_of(draft, result);
    const clp_fold *fold = &draft->fold;
    define_decoding(draft, "", in);
    clp_define_text(draft, "OUT_ELEM", out->stored);
    clp_define(draft, "ELEM_BYTES", draft->element_bytes);
    clp_define(draft, "OUT_BYTES", clp_type(result)->size);
    clp_define_text(draft, "VALUE",
                    fold->is_real       ? "REAL"
                    : fold->orders_bits ? "short"
                                        : in->stored);
    clp_define_text(draft, "RESULT",
                    gives_real(draft)   ? "REAL"
                    : fold->orders_bits ? "short"
                                        : out->stored);
    clp_define_text(draft, "LOWEST", fold->is_real ? "-INFINITY" : in->lowest);
    clp_define_text(draft, "HIGHEST", fold->is_real ? "INFINITY" : in->highest);
    define_encoding(draft, "ENCODE", out);
    define_encoding(draft, "ENCODE_INPUT", in);
    if (fold->orders_bits)
        clp_define(draft, "NANS", (1 << (clp_type(type)->precision - 1)) - 1);
    clp_define(draft, "IS_REAL", fold->is_real);
    clp_define(draft, "GIVES_REAL", gives_real(draft));
    clp_define(draft, "HAS_CODES", clp_type_in(type, CLP_CODES));
    clp_define(draft, "READS_TRUTH", type == CLPOOL_TYPE_BOOL && result != type);
    clp_define(draft, "READS_REAL_VALUES", fold->reads_real_values);
}

static void define_arithmetic(clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    clp_define(draft, "LANES", draft->lanes);
    clp_define(draft, "SEVERAL", draft->several);
    clp_define(draft, "FOLDS_LANES", draft->folds_lanes);
    clp_define(draft, "FIELDS", draft->fold.fields);
    clp_define(draft, "USES_DOUBLES", draft->fold.uses_doubles);
    clp_define_text(draft, "REAL", layer->is_wide ? "double" : "float");
    clp_define(draft, "REAL_BYTES", layer->is_wide ? 8 : 4);
    clp_define_text(draft, "TERM", draft->fold.term);
    clp_define_text(draft, "WORK", draft->fold.work);
    /* A GPU pays for 64-bit arithmetic; a CPU pays for widening 32-bit offsets. */
    clp_define_text(draft, "IDX",
                    draft->needs_long_offsets || clp_is_cpu_family(draft) ? "long" : "int");
    clp_define_text(draft, "POSITION", draft->needs_long_offsets ? "long" : "int");
    /* Beside long offsets, short counts would leave padding in structs: see compilers/portable.cl.
     */
    clp_define_text(draft, "COUNT",
                    draft->needs_long_offsets || needs_long_counts(draft) ? "long" : "int");
    clp_define_text(draft, "INDEX", kernel_types[layer->index_type].stored);
    if (!draft->fold.is_real && clp_type_in(layer->problem.type, CLP_CODES))
        clp_define_text(draft, "EXACT", clp_exact_type(draft));
    clp_define(draft, "KEEPS_RANGE", draft->fold.keeps_range);
    clp_define(draft, "LIFTS", draft->fold.lifts);
    clp_define(draft, "ANCHORS_WHOLE", draft->fold.anchors_whole);
    clp_define(draft, "DIVIDES_IN_DOUBLES", draft->fold.divides_in_doubles);
}

static void define_power(clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    const char *suffix = layer->is_wide ? "L" : "";
    clp_define(draft, "SCALES_POWERS", draft->fold.scales_powers);
    clp_define(draft, "WHOLE_P",
               layer->p == floor(layer->p) && layer->p <= LARGEST_WHOLE_P ? (int64_t)layer->p : 0);
    clp_text_add(&draft->constants,
                 "#define P REAL_OF(%" PRId64 "%s)\n#define INVERSE_P REAL_OF(%" PRId64 "%s)\n",
                 clp_real_bits(layer, layer->p), suffix, clp_real_bits(layer, 1 / layer->p),
                 suffix);
}

static void define_fusion(clp_draft *draft)
{
    const bool fuses = clp_layer_fuses(draft->layer), gives_logits = draft->fold.gives_logits;
    clp_define(draft, "FUSES", fuses);
    clp_define(draft, "GIVES_LOGITS", gives_logits);
    clp_define_text(draft, "SOURCE", fuses && gives_logits ? "REAL" : "ELEM");
    clp_text_add(&draft->constants, "#define LOGIT_UNIT 0x1p%d%s\n", clp_logit_exponent(draft),
                 draft->layer->is_wide ? "" : "f");
}

static void define_options(clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    const clpool_problem *problem = &layer->problem;
    const bool gives_index = clp_layer_is(layer, CLP_GIVES_INDEX);
    const bool centres = problem->round == CLPOOL_ROUND_EVEN_CENTERED;
    clp_define(draft, "SEEKS_LEAST", clp_layer_is(layer, CLP_SEEKS_LEAST));
    clp_define(draft, "LAST_TIE_WINS", problem->tie == CLPOOL_TIE_LAST);
    clp_define(draft, "WRITES_VALUES", !gives_index);
    clp_define(draft, "WRITES_INDICES", gives_index || problem->indices);
    clp_define(draft, "COUNTS_PADDING", draft->geometry.counts_padding);
    clp_define(draft, "HAS_DIVISOR", problem->divisor != 0);
    clp_define(draft, "NORMALIZES", clp_layer_is(layer, CLP_NORMALIZES));
    clp_define(draft, "HAS_ABSENT", clp_layer_leaves_out(layer));
    clp_define(draft, "SKIPS_NAN", problem->skip_nan);
    clp_define(draft, "IDEMPOTENT", layer->op->state == CLP_STATE_EXTREME);
    clp_define(draft, "COUNTS_PRESENT", draft->fold.counts_present);
    clp_define(draft, "ROUNDS_TO_ZERO", problem->round == CLPOOL_ROUND_ZERO);
    clp_define(draft, "ROUNDS_TO_EVEN", problem->round == CLPOOL_ROUND_EVEN || centres);
    clp_define(draft, "REQUANTIZES",
               clp_layer_requantizes(layer) || !clp_layer_is(layer, CLP_AVERAGES) || centres);
    if (problem->op == CLPOOL_OP_LP_POOL)
        define_power(draft);
}

/* Whether every run of vectors that a kernel stores is whole lines, if the first starts on one. */
static bool stores_whole_lines(const clp_draft *draft)
{
    const clp_geometry *geometry = &draft->geometry;
    const clp_tensor *output = &draft->layer->tensors[CLP_OUTPUT];
    const clp_reduction *rows = &geometry->reduction;
    const clp_windows *windows = &geometry->windows;
    const int64_t run =
        !clp_has_windows(geometry) ? (rows->along_rows ? &rows->reduced : &rows->kept)->axis[0].size
        : windows->channels >= draft->lanes ? windows->channels
                                            : windows->channels * windows->axis[CLP_WIDTH].input;
    int64_t steps = run;
    for (int axis = 0; axis < output->rank; axis++)
        steps |= output->size[axis] > 1 && output->stride[axis] >= run ? output->stride[axis] : 0;
    return steps * clp_type(output->type)->size % LINE_BYTES == 0;
}

/* A line that is streamed in part costs far more than one that is not streamed. */
static void define_streaming(clp_draft *draft)
{
    const clp_geometry *geometry = &draft->geometry;
    const clp_tensor *output = &draft->layer->tensors[CLP_OUTPUT];
    const int64_t least = draft->least_streamed_bytes, size = clp_type(output->type)->size;
    const bool may_stream =
        least && uses_clang_vectors(draft) && draft->lanes * size >= LINE_BYTES &&
        geometry->form != CLP_FORM_REDUCTION &&
        (geometry->form != CLP_FORM_WINDOWS || geometry->windows.channels % draft->lanes == 0);
    clp_define(draft, "MAY_STREAM", may_stream);
    if (may_stream)
        clp_define_size(draft, "STREAMS",
                        output->elements * size >= least && stores_whole_lines(draft));
}

static void define_memory(clp_draft *draft, const int64_t steps[CLP_STRIDE_KINDS])
{
    const clp_layer *layer = draft->layer;
    const clp_tensor *input = &layer->tensors[CLP_INPUT];
    const int32_t *knobs = draft->recipe->choice.knobs;
    const bool gives_index = clp_layer_is(layer, CLP_GIVES_INDEX),
               is_cpu = clp_is_cpu_family(draft);
    clp_define_step(draft, "IN", steps[CLP_INPUT]);
    clp_define_step(draft, "OUT", steps[CLP_OUTPUT]);
    clp_define_step(draft, "INDEX",
                    gives_index || layer->tensors[CLP_INDICES].type ? steps[CLP_INDICES] : 1);
    clp_define_operands(draft, steps);
    define_streaming(draft);
    clp_define(draft, "FOR_CPU", is_cpu);
    clp_define_size_if(draft, "INPUT_END", is_cpu ? input->lowest + input->span : 0, is_cpu);
    clp_define(draft, "PREFETCHES", knobs[CLP_KNOB_PREFETCH] > 1);
    if (!is_cpu)
        clp_define(draft, "AHEAD", 0);
    clp_define(draft, "ALIGNED_ENTRY", knobs[CLP_KNOB_ALIGNED] > 1);
}

static void add_types(clp_draft *draft)
{
    unsigned types = 1U << clp_result_type(draft->layer);
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        types |= 1U << draft->layer->tensors[role].type;
    if (draft->fold.orders_bits) {
        clp_add_source(draft, "types", ordered_bits.fragment);
        return;
    }
    if (types & (CLP_TYPE_BIT(F16) | CLP_TYPE_BIT(BF16)))
        clp_add_source(draft, "types", "narrowing");
    for (clpool_type type = 0; type < CLP_COUNT_OF(kernel_types); type++)
        if (clp_type_in(type, types) && kernel_types[type].fragment)
            clp_add_source(draft, "types", kernel_types[type].fragment);
}

void clp_compose_types(clp_draft *draft, const int64_t steps[CLP_STRIDE_KINDS])
{
    define_elements(draft);
    define_arithmetic(draft);
    define_options(draft);
    define_fusion(draft);
    define_memory(draft, steps);
    clp_add_source(draft, NULL, "arguments.h");
    clp_compose_compilers(draft, draft->lanes == 1           ? "scalar"
                                 : uses_clang_vectors(draft) ? "clang"
                                                             : "standard");
    clp_add_source(draft, "common", "job");
    if (!clp_is_cpu_family(draft))
        clp_add_source(draft, "gpu", "words");
    add_types(draft);
}

void clp_compose_fold(clp_draft *draft, const int64_t steps[CLP_STRIDE_KINDS])
{
    clp_compose_types(draft, steps);
    if (draft->fold.uses_math)
        clp_add_source(draft, "math",
                       clp_is_cpu_family(draft) && !draft->layer->is_wide ? "polynomial"
                                                                          : "builtin");
    clp_add_source(draft, "range", "units");
    clp_add_source(draft, "states", draft->fold.state);
    clp_add_source(draft, "results", "clamp");
    clp_add_source(draft, "results", draft->fold.result);
    clp_add_source(draft, "operators", draft->fold.operation);
    clp_add_source(draft, "common", "memory");
    clp_add_source(draft, "common", "operands");
    clp_add_source(draft, "common", "presence");
    clp_add_source(draft, "common", "accumulators");
    clp_add_source(draft, "common", "read");
    clp_add_source(draft, "range", draft->fold.keeps_range ? "doubts" : "none");
    if (!clp_layer_is(draft->layer, CLP_NORMALIZES))
        clp_add_source(draft, "common", "finish");
}
