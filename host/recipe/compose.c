/* The constants and fragments that come before a skeleton. */
#include "recipe/draft.h"

#include <string.h>

#define LONGEST_UNROLLED_AXIS 12
#define MOST_UNROLLED_TAPS 49

typedef struct kernel_type {
    const char *stored, *value, *fragment, *lowest, *highest;
} kernel_type;

static const kernel_type ordered_bits = {"ushort", "short", "ordered_bits", "SHRT_MIN", "SHRT_MAX"};
static const kernel_type kernel_types[] = {
    [CLPOOL_TYPE_F32] = {"float", "float", "native", "-INFINITY", "INFINITY"},
    [CLPOOL_TYPE_F16] = {"ushort", "float", "f16", "-INFINITY", "INFINITY"},
    [CLPOOL_TYPE_BF16] = {"ushort", "float", "bf16", "-INFINITY", "INFINITY"},
    [CLPOOL_TYPE_U8] = {"uchar", "uchar", "native", "0", "UCHAR_MAX"},
    [CLPOOL_TYPE_S8] = {"char", "char", "native", "SCHAR_MIN", "SCHAR_MAX"},
    [CLPOOL_TYPE_S16] = {"short", "short", "native", "SHRT_MIN", "SHRT_MAX"},
    [CLPOOL_TYPE_S32] = {"int", "int", "native", "INT_MIN", "INT_MAX"},
    [CLPOOL_TYPE_S64] = {"long", "long", "native", "LONG_MIN", "LONG_MAX"},
    [CLPOOL_TYPE_BOOL] = {"uchar", "uchar", "native", "0", "UCHAR_MAX"},
};

static const kernel_type *kernel_type_of(const clp_draft *draft)
{
    return draft->fold.orders_bits ? &ordered_bits : &kernel_types[draft->layer->problem.type];
}

static bool is_cpu_family(const clp_draft *draft)
{
    return draft->recipe->choice.variant->family == CLP_FAMILY_CPU;
}

static bool uses_clang_vectors(const clp_draft *draft)
{
    return clp_is_pocl_cpu(draft->device) && is_cpu_family(draft);
}

int64_t clp_most_lanes(const clp_draft *draft)
{
    /* Built-in functions stop at 16 lanes; only the folds of narrow integers call none. */
    return uses_clang_vectors(draft) && draft->fold.work_bytes <= 2 ? 64 : 16;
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

static void define_types(clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    const clpool_type type = layer->problem.type;
    const int64_t code_range = clp_type_in(type, CLP_CODES) ? 1 << (8 * draft->element_bytes) : 1;
    const int64_t summed = layer->op->state == CLP_STATE_SUM ? draft->geometry.most_counted : 1;
    clp_define(draft, "LANES", draft->lanes);
    clp_define(draft, "FIELDS", draft->fold.fields);
    if (draft->fold.orders_bits)
        clp_define(draft, "NANS", (1 << (clp_type(type)->precision - 1)) - 1);
    clp_define_text(draft, "ELEM", kernel_type_of(draft)->stored);
    clp_define_text(draft, "VALUE", kernel_type_of(draft)->value);
    clp_define_text(draft, "LOWEST", kernel_type_of(draft)->lowest);
    clp_define_text(draft, "HIGHEST", kernel_type_of(draft)->highest);
    clp_define_text(draft, "TERM", draft->fold.term);
    clp_define_text(draft, "WORK", draft->fold.work);
    clp_define(draft, "WORK_BYTES", draft->fold.work_bytes);
    /* A GPU pays for 64-bit arithmetic; a CPU pays for widening 32-bit offsets. */
    clp_define_text(draft, "IDX",
                    draft->needs_long_offsets || is_cpu_family(draft) ? "long" : "int");
    clp_define_text(draft, "POSITION", draft->needs_long_offsets ? "long" : "int");
    clp_define_text(draft, "COUNT", needs_long_counts(draft) ? "long" : "int");
    clp_define_text(draft, "INDEX", kernel_types[layer->index_type].stored);
    clp_define_text(draft, "EXACT", clp_product(summed, code_range) < 1 << 25 ? "int" : "long");
}

static void define_options(clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    const clpool_problem *problem = &layer->problem;
    const int32_t *knobs = draft->recipe->choice.knobs;
    const bool gives_index = clp_layer_is(layer, CLP_GIVES_INDEX);
    clp_define(draft, "IS_REAL",
               clp_type_in(problem->type, CLP_FLOATS) && !draft->fold.orders_bits);
    clp_define(draft, "SEEKS_LEAST", clp_layer_is(layer, CLP_SEEKS_LEAST));
    clp_define(draft, "LAST_TIE_WINS", problem->tie == CLPOOL_TIE_LAST);
    clp_define(draft, "WRITES_VALUES", !gives_index);
    clp_define(draft, "WRITES_INDICES", gives_index || problem->indices);
    clp_define(draft, "INDEXES_TENSOR", problem->index_base == CLPOOL_INDEX_TENSOR);
    clp_define(draft, "COUNTS_PADDING", draft->geometry.counts_padding);
    clp_define(draft, "HAS_DIVISOR", problem->divisor != 0);
    clp_define(draft, "WHOLE_P", layer->p == 1 ? 1 : layer->p == 2 ? 2 : 0);
    clp_define(draft, "ROUNDS_TO_ZERO", problem->round == CLPOOL_ROUND_ZERO);
    clp_define(draft, "ROUNDS_TO_EVEN", problem->round == CLPOOL_ROUND_EVEN);
    clp_define(draft, "REQUANTIZES",
               clp_layer_requantizes(layer) || !clp_layer_is(layer, CLP_AVERAGES));
    clp_define(draft, "PREFETCH_BYTES", knobs[CLP_KNOB_PREFETCH]);
    clp_define(draft, "ALIGNED_ENTRY", knobs[CLP_KNOB_ALIGNED] > 1);
}

static void compose_fold(clp_draft *draft)
{
    define_types(draft);
    define_options(draft);
    clp_add_source(draft, NULL, "arguments.h");
    clp_add_source(draft, "common", "prelude");
    clp_add_source(draft, "vectors",
                   draft->lanes == 1           ? "scalar"
                   : uses_clang_vectors(draft) ? "clang"
                                               : "standard");
    clp_add_source(draft, "common", "job");
    clp_add_source(draft, "types", kernel_type_of(draft)->fragment);
    clp_add_source(draft, "states", draft->fold.state);
    clp_add_source(draft, "results", "clamp");
    clp_add_source(draft, "results", draft->fold.result);
    clp_add_source(draft, "folds", draft->layer->op->fold);
    clp_add_source(draft, "common", "access");
}

/* Inner axes first, while the copies of a tap stay few. */
static bool is_unrolled(const clp_draft *draft, int index)
{
    const clp_axis *axis = draft->geometry.windows.axis;
    int64_t copies = 1;
    for (int i = CLP_WIDTH; i > index; i--)
        copies *= is_unrolled(draft, i) ? axis[i].kernel : 1;
    return axis[index].kernel <= LONGEST_UNROLLED_AXIS &&
           copies * axis[index].kernel <= MOST_UNROLLED_TAPS;
}

static void define_axis(clp_draft *draft, int index)
{
    const clp_axis *axis = &draft->geometry.windows.axis[index];
    const clp_axis *declared = draft->geometry.counts_padding ? &draft->layer->axis[index] : axis;
    const int64_t declared_length =
        draft->geometry.counts_padding ? declared->before + declared->input + declared->after : 1;
    const struct {
        const char *name;
        int64_t value;
    } constants[] = {
        {"IN", axis->input},
        {"OUT", axis->output},
        {"KERNEL", axis->kernel},
        {"STRIDE", axis->stride},
        {"DILATION", axis->dilation},
        {"BEFORE", axis->before},
        {"ADAPTIVE", axis->adaptive},
        {"PADDED", axis->before || clp_axis_span(axis, axis->output) > axis->input},
        {"DECLARED_KERNEL", clp_min(declared->kernel, declared_length)},
        {"DECLARED_LENGTH", declared_length},
    };
    for (size_t i = 0; i < CLP_COUNT_OF(constants); i++)
        clp_text_add(&draft->constants, "#define %c_%s %" PRId64 "\n", "DHW"[index],
                     constants[i].name, constants[i].value);
    clp_text_add(&draft->constants, "#define %c_LOOP %s_LOOP\n", "DHW"[index],
                 is_unrolled(draft, index) ? "SHORT" : "LONG");
}

void clp_compose_windows(clp_draft *draft)
{
    const clp_windows *windows = &draft->geometry.windows;
    compose_fold(draft);
    clp_define(draft, "CHANNELS", windows->channels);
    clp_define(draft, "IN_PITCH", windows->in_pitch);
    clp_define(draft, "OUT_PITCH", windows->out_pitch);
    for (int i = 0; i < CLPOOL_MAX_SPATIAL; i++)
        define_axis(draft, i);
    clp_add_source(draft, "common", "window");
    draft->recipe->arguments.outer = windows->images;
}

static void define_innermost(clp_draft *draft, const char *name, const clp_merged_axes *axes,
                             const char *argument)
{
    if (axes->innermost_varies)
        clp_define_text(draft, name, argument);
    else
        clp_define(draft, name, axes->size[0]);
}

/* What reported_index in reduction.cl needs to know of a pool. */
static void define_index_mapping(clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    const clpool_problem *problem = &layer->problem;
    const int64_t plane = layer->axis[0].input * layer->axis[1].input * layer->axis[2].input;
    const bool planar = problem->layout == CLPOOL_LAYOUT_NCHW;
    int64_t inner = planar || !problem->indices ? 1 : layer->out_channels;
    if (problem->depth && problem->index_base == CLPOOL_INDEX_TENSOR)
        inner = planar ? plane : 1;
    clp_define(draft, "INDEX_INNER", inner);
    clp_define(draft, "INDEX_PLANE", problem->depth && problem->indices ? plane : 0);
}

void clp_compose_reduction(clp_draft *draft, const char *slot_row, int64_t additions)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const int64_t out_pitch = draft->layer->problem.out_pitch;
    clp_arguments *arguments = &draft->recipe->arguments;
    compose_fold(draft);
    clp_define(draft, "KEPT_RANK", reduction->kept.rank);
    clp_define(draft, "REDUCED_RANK", reduction->reduced.rank);
    define_innermost(draft, "INNER", &reduction->kept, "((IDX)job->arguments.kept_size[0])");
    define_innermost(draft, "RUN", &reduction->reduced, "((IDX)job->arguments.reduced_size[0])");
    clp_define_text(draft, "SLOT_ROW", slot_row);
    clp_define(draft, "SPLITS", arguments->splits > 1);
    clp_define(draft, "LEVELS", clp_cascade_levels(draft, additions));
    clp_define(draft, "OUT_PITCH", out_pitch);
    clp_define(draft, "OUT_CHANNELS", out_pitch ? draft->layer->out_channels : 1);
    define_index_mapping(draft);
    clp_add_source(draft, "common", "cascade");
    clp_add_source(draft, "common", "team");
    clp_add_source(draft, "common", "reduction");

    arguments->outer = reduction->outputs;
    arguments->count = reduction->count;
    arguments->counted = draft->geometry.counted;
    memcpy(arguments->kept_size, reduction->kept.size, sizeof arguments->kept_size);
    memcpy(arguments->kept_stride, reduction->kept.stride, sizeof arguments->kept_stride);
    memcpy(arguments->reduced_size, reduction->reduced.size, sizeof arguments->reduced_size);
    memcpy(arguments->reduced_stride, reduction->reduced.stride, sizeof arguments->reduced_stride);
}
