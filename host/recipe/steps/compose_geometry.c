/* What the fragments of kernels_cl/common need to know of windows and reductions. */
#include "recipe/steps/draft.h"

#include <stdio.h>

#define LONGEST_UNROLLED_AXIS 12
#define MOST_UNROLLED_TAPS 49
#define NAME_SIZE 32

/* Inner axes first, while the copies of a tap stay few. */
static bool is_unrolled(const clp_draft *draft, int index)
{
    const clp_axis *axis = draft->geometry.windows.axis;
    const bool has_bands = draft->most_unrolled_taps > 0;
    int64_t copies = has_bands ? draft->several : 1;
    for (int i = CLP_WIDTH; i > index; i--)
        copies *= !(has_bands && i == CLP_HEIGHT) && is_unrolled(draft, i) ? axis[i].kernel : 1;
    return !axis[index].adaptive && axis[index].kernel <= LONGEST_UNROLLED_AXIS &&
           copies * axis[index].kernel <=
               (has_bands ? draft->most_unrolled_taps : MOST_UNROLLED_TAPS);
}

static const char *of_axis(char name[NAME_SIZE], int index, const char *part)
{
    snprintf(name, NAME_SIZE, "%c_%s", "DHW"[index], part);
    return name;
}

static void define_windows_along(clp_draft *draft, int index)
{
    const clp_axis *axis = &draft->geometry.windows.axis[index];
    const clp_axis_layout *layout = &draft->geometry.windows.layout[index];
    const bool counts = draft->geometry.counts_padding;
    char name[NAME_SIZE];
    clp_define_divisor_if(draft, of_axis(name, index, "IN"), axis->input, layout->exists);
    clp_define_divisor_if(draft, of_axis(name, index, "OUT"), axis->output, layout->exists);
    clp_define_size_if(draft, of_axis(name, index, "KERNEL"), axis->kernel, axis->adaptive);
    clp_define_size_if(draft, of_axis(name, index, "BEFORE"), axis->before, layout->before_varies);
    clp_define(draft, of_axis(name, index, "STRIDE"), axis->adaptive ? 1 : axis->stride);
    clp_define(draft, of_axis(name, index, "DILATION"), axis->dilation);
    clp_define(draft, of_axis(name, index, "ADAPTIVE"), axis->adaptive);
    clp_define(draft, of_axis(name, index, "PADDED"), layout->is_padded);
    clp_define(draft, of_axis(name, index, "IS_CUT"), layout->is_cut);
    clp_define_text(draft, of_axis(name, index, "LOOP"),
                    is_unrolled(draft, index) ? "SHORT_LOOP" : "LONG_LOOP");
    clp_define(draft, of_axis(name, index, "DECLARED_KERNEL"),
               counts ? layout->declared_kernel : 1);
    if (counts && layout->exists)
        clp_define_count(draft, of_axis(name, index, "DECLARED_LENGTH"), layout->declared_length);
    else
        clp_define(draft, of_axis(name, index, "DECLARED_LENGTH"), 1);
}

/* Along a dense row a pitch is the channels, which makes a tap's offset a constant. */
static void define_pitches(clp_draft *draft, int index)
{
    static const char *const names[CLP_STRIDE_KINDS] = {
        [CLP_OUTPUT] = "OUT_PITCH", [CLP_INDICES] = "INDEX_PITCH", [CLP_POSITIONS] = "WEIGHT"};
    const clp_windows *windows = &draft->geometry.windows;
    const clp_axis_layout *layout = &windows->layout[index];
    char name[NAME_SIZE];
    clp_define_place(draft, of_axis(name, index, "PITCH"),
                     layout->exists ? layout->pitch : (const int64_t[CLP_STRIDE_KINDS]){0},
                     !layout->exists      ? 0
                     : index == CLP_WIDTH ? windows->channels
                                          : CLP_NONE_FIXED);
    for (int kind = 0; kind < CLP_STRIDE_KINDS; kind++) {
        const bool is_used =
            layout->exists && (kind <= CLP_OUTPUT || draft->layer->tensors[CLP_INDICES].type);
        const bool is_dense = index == CLP_WIDTH && layout->pitch[kind] == windows->channels;
        if (names[kind])
            clp_define_size_if(draft, of_axis(name, index, names[kind]),
                               is_used ? layout->pitch[kind] : 0, is_used && !is_dense);
    }
}

static void add_mending(clp_draft *draft, const char *name)
{
    if (draft->fold.keeps_range)
        clp_add_source(draft, "range", name);
}

static void compose_images(clp_draft *draft)
{
    const clp_windows *windows = &draft->geometry.windows;
    clp_compose_fold(draft, windows->step);
    clp_define(draft, "CHANNELS", windows->channels);
    clp_define_size_if(draft, "CHANNEL_WEIGHT", windows->step[CLP_POSITIONS],
                       windows->step[CLP_POSITIONS] > 1);
    for (int i = 0; i < CLPOOL_MAX_SPATIAL; i++) {
        define_windows_along(draft, i);
        define_pitches(draft, i);
    }
    clp_define_sites(draft, &windows->outer, 0);
    clp_add_source(draft, "common", "sites");
    clp_add_source(draft, "common", "window");
    draft->recipe->arguments.outer = windows->images;
}

void clp_compose_windows(clp_draft *draft)
{
    compose_images(draft);
    add_mending(draft, "window");
    add_mending(draft, "results");
}

void clp_compose_going_back(clp_draft *draft)
{
    const bool takes_last = draft->layer->problem.op == CLPOOL_OP_MAX_UNPOOL;
    clp_fold_for_chain(draft, takes_last ? 1 : draft->geometry.most_elements);
    compose_images(draft);
    clp_define(draft, "READS_INDICES", clp_layer_is(draft->layer, CLP_READS_INDICES));
    clp_define(draft, "TAKES_LAST", takes_last);
    clp_add_source(draft, "common", "gather");
    add_mending(draft, "holders");
    add_mending(draft, "results");
}

static void compose_delivery(clp_draft *draft)
{
    const bool has_indices = draft->layer->problem.indices;
    const clp_dimension *run = &draft->geometry.reduction.reduced.axis[0];
    clp_define_text(draft, "COLUMN_OUT_STRIDE", "OUT_STEP");
    if (draft->layer->share.gives_state) {
        const int64_t slots = clp_ceil_div(draft->geometry.reduction.outputs, CLP_STATE_LANES);
        clp_define(draft, "STATE_LANES", CLP_STATE_LANES);
        clp_define_size(draft, "STATE_SLOTS", slots);
        clp_text_add(&draft->constants, "#define POSITIONS_BEFORE "); /* may not fit an IDX */
        clp_add_size(draft, draft->layer->share.first_position, true);
        clp_text_add(&draft->constants, "\n");
        clp_add_source(draft, "common", "give_state");
        return;
    }
    clp_define_count(draft, "COUNTED", draft->geometry.counted);
    clp_define_size_if(draft, "POSITION_WEIGHT", has_indices ? run->stride[CLP_POSITIONS] : 1,
                       has_indices);
    clp_add_source(draft, "common", "deliver");
}

static void compose_mapping(clp_draft *draft)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const clp_dimension *column = &reduction->kept.axis[0], *run = &reduction->reduced.axis[0];
    const bool along_rows = reduction->along_rows;
    clp_define(draft, "ALONG_ROWS", along_rows);
    clp_define_size(draft, along_rows ? "COLUMN_OUT_STRIDE" : "RUN_OUT_STRIDE",
                    (along_rows ? column : run)->stride[CLP_OUTPUT]);
    clp_define_text(draft, along_rows ? "RUN_OUT_STRIDE" : "COLUMN_OUT_STRIDE", "OUT_STEP");
    clp_add_source(draft, "common", "row_sites");
    clp_add_source(draft, "common",
                   clp_layer_normalizes_codes(draft->layer) ? "code_softmax" : "normalize");
}

void clp_compose_reduction(clp_draft *draft, int64_t slot_lanes, int levels)
{
    const clp_reduction *reduction = &draft->geometry.reduction;
    const clp_dimension *column = &reduction->kept.axis[0], *run = &reduction->reduced.axis[0];
    const bool has_indices = draft->layer->problem.indices, splits = draft->pieces > 1;
    const bool normalizes = clp_layer_is(draft->layer, CLP_NORMALIZES);
    clp_dimension steps = reduction->along_rows ? *run : *column;
    for (clp_role role = CLP_OUTPUT; role <= CLP_INDICES && !normalizes; role++)
        steps.stride[role] = column->stride[role];
    clp_compose_fold(draft, steps.stride);
    clp_define_place(draft, reduction->along_rows ? "COLUMN_STRIDE" : "RUN_STRIDE",
                     (reduction->along_rows ? column : run)->stride, CLP_NONE_FIXED);
    clp_define_text(draft, reduction->along_rows ? "RUN_STRIDE" : "COLUMN_STRIDE", "LANE_STRIDE");
    clp_define_size(draft, "INNER", column->size);
    clp_define_divisor(draft, "RUN", run->size);
    clp_define_size(draft, "LENGTH", reduction->count);
    clp_define_size_if(draft, "SLOT_LANES", slot_lanes,
                       normalizes && reduction->along_rows && clp_is_cpu_family(draft));
    clp_define_divisor(draft, "SLOTS_IN_ROW", clp_ceil_div(column->size, slot_lanes));
    clp_define(draft, "SPLITS", splits);
    clp_define_divisor_if(draft, "PIECES", draft->pieces, splits);
    clp_define_size_if(draft, "PIECE_LENGTH", draft->piece_length, splits);
    clp_define(draft, "LEVELS", levels);
    clp_define_size_if(draft, "BASE_STEP", column->stride[CLP_POSITIONS], has_indices);
    clp_define_sites(draft, &reduction->kept, 1);
    clp_define_runs(draft, &reduction->reduced);
    clp_add_source(draft, "common", "sites");
    clp_add_source(draft, "common", "cascade");
    clp_add_source(draft, "common", "reduction");
    add_mending(draft, "slots");
    if (normalizes)
        compose_mapping(draft);
    else
        compose_delivery(draft);
    draft->recipe->arguments.outer = clp_axes_size(&reduction->kept, 1);
}
