#include "reference/reference.h"

#include "base/error.h"
#include "reference/folds.h"

int64_t clp_task_count(const clp_layer *layer)
{
    const clp_tensor *output = &layer->tensors[CLP_OUTPUT];
    if (layer->problem.op == CLPOOL_OP_MAX_UNPOOL)
        return clp_plane_count(layer);
    int64_t count = output->elements;
    if (count && clp_layer_is(layer, CLP_GIVES_ROWS))
        count = layer->tensors[CLP_INPUT].elements / clp_box_of(layer, 0).elements;
    return count;
}

static clp_expected fold(const clp_layer *layer, const clpool_tensors *tensors, const clp_box *box,
                         int64_t *winner)
{
    const clpool_type result_type = layer->info.output_type;
    const bool gives_index = clp_layer_is(layer, CLP_GIVES_INDEX);
    const clp_expected result =
        clp_type_in(gives_index ? layer->problem.type : result_type, CLP_FLOATS)
            ? clp_fold_reals(layer, tensors->input, box, winner)
            : (clp_expected){.integer = clp_fold_integers(layer, tensors->input, box, winner)};
    return gives_index ? (clp_expected){.integer = *winner} : result;
}

int64_t clp_do_task(const clp_layer *layer, const clpool_tensors *tensors, int64_t task,
                    clp_sink sink)
{
    if (layer->problem.op == CLPOOL_OP_MAX_UNPOOL)
        return clp_unpool(layer, tensors, task, sink);
    if (clp_layer_is(layer, CLP_GOES_BACK))
        return clp_go_back(layer, tensors, task, sink);
    clp_box box = clp_box_of(layer, task);
    clp_box_find_absent(&box, tensors);
    if (clp_layer_normalizes_codes(layer)) {
        clp_softmax_codes(layer, tensors->input, &box, sink);
    } else if (clp_layer_is(layer, CLP_NORMALIZES)) {
        if (!clp_normalize(layer, tensors, &box, sink))
            return -1;
    } else if (clp_layer_is(layer, CLP_SCANS)) {
        clp_add_running(layer, tensors->input, &box, sink);
    } else if (clp_layer_is(layer, CLP_SELECTS)) {
        if (!clp_select(layer, tensors, &box, task, sink))
            return -1;
    } else {
        int64_t winner = 0;
        const clp_expected result = fold(layer, tensors, &box, &winner);
        sink.take(sink.state, task, &result,
                  layer->problem.indices && winner >= 0 ? clp_box_index(layer, &box, winner) : -1);
    }
    return box.elements;
}

clpool_status clp_do_every_task(const clp_layer *layer, const clpool_tensors *tensors,
                                clp_sink sink, clpool_error *error)
{
    const int64_t count = clp_task_count(layer);
    for (int64_t task = 0; task < count; task++)
        if (clp_do_task(layer, tensors, task, sink) < 0)
            return CLP_NO_MEMORY(error, "the reference's work");
    return CLPOOL_OK;
}

typedef struct writer {
    const clp_layer *layer;
    const clpool_tensors *tensors;
    bool is_dense;
} writer;

static void write_result(void *state, int64_t position, const clp_expected *result,
                         int64_t companion)
{
    const writer *to = state;
    const clp_tensor *output = &to->layer->tensors[CLP_OUTPUT];
    const int64_t offset = to->is_dense ? position : clp_tensor_offset(output, position);
    if (clp_type_in(output->type, CLP_FLOATS))
        clp_store_real(output->type, to->tensors->output, offset, result->real);
    else
        clp_store_integer(output->type, to->tensors->output, offset, result->integer);
    if (to->layer->problem.indices)
        clp_store_integer(to->layer->index_type, to->tensors->indices, position, companion);
    if (to->layer->problem.keep_sum)
        clp_store_real(to->layer->problem.type, to->tensors->sum, position, clp_sum_in(companion));
}

clpool_status clp_reference_tensors(const clp_layer *layer, const clpool_tensors *tensors,
                                    clpool_error *error)
{
    CLP_TRY(clp_check_indices(layer, tensors, error));
    writer to = {layer, tensors, clp_tensor_is_dense(&layer->tensors[CLP_OUTPUT])};
    return clp_do_every_task(layer, tensors, (clp_sink){write_result, &to}, error);
}
