/* Answers that are kept, and worked out in an order that covers the output evenly at any moment. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "reference/comparison.h"
#include "reference/wide.h"

#include <stdlib.h>

/* Neighbouring tasks share cache lines, so they are taken in runs. */
#define TASKS_IN_RUN 16
/* Elements read in one call of clp_answers_extend, and what placing a task costs in those. */
#define WORK_AT_ONCE (1 << 18)
#define WORK_OF_A_TASK 16

/* A step of the golden ratio leaves no wide gap, and falls in with no axis's period. */
static int64_t spreading_step(int64_t count)
{
    int64_t step = (int64_t)(0.6180339887498949 * (double)count);
    while (count > 1 && clp_common_divisor(step, count) != 1)
        step++;
    return step;
}

clpool_status clp_answers_begin(const clp_layer *layer, const clpool_tensors *tensors,
                                clp_answers *answers, clpool_error *error)
{
    const size_t count = layer->info.output_elements;
    const int64_t runs = clp_ceil_div(clp_task_count(layer), TASKS_IN_RUN);
    const bool has_companions = layer->problem.indices || layer->problem.keep_sum;
    *answers = (clp_answers){
        .layer = layer,
        .tensors = *tensors,
        .run_count = runs,
        .run_step = spreading_step(runs - 1),
        .values = calloc(count + 1, sizeof *answers->values),
        .companions = has_companions ? calloc(count + 1, sizeof *answers->companions) : NULL,
    };
    if (answers->values && (answers->companions || !has_companions))
        return CLPOOL_OK;
    clp_answers_free(answers);
    return CLP_FAIL(error, CLPOOL_OUT_OF_MEMORY, "no memory for %zu reference values", count);
}

static void keep(void *state, int64_t position, const clp_expected *result, int64_t companion)
{
    clp_answers *answers = state;
    answers->values[position] = *result;
    answers->values[position].is_known = true;
    if (answers->companions)
        answers->companions[position] = companion;
    answers->known++;
}

/* The last run comes first, and then the others from the first, a step at a time. */
static int64_t task_of_turn(const clp_answers *answers, int64_t turn)
{
    const int64_t others = answers->run_count - 1, number = turn / TASKS_IN_RUN;
    if (!number)
        return others * TASKS_IN_RUN + turn;
    clp_wide steps = clp_wide_times(clp_wide_of(number - 1), answers->run_step);
    clp_wide_divide(&steps, clp_wide_of(others));
    const int64_t run = (int64_t)steps.low;
    return run * TASKS_IN_RUN + turn % TASKS_IN_RUN;
}

bool clp_answers_extend(clp_answers *answers)
{
    const int64_t tasks = clp_task_count(answers->layer);
    const int64_t results = answers->layer->tensors[CLP_OUTPUT].elements;
    for (int64_t work = 0; work < WORK_AT_ONCE && answers->known < results;) {
        const int64_t task = task_of_turn(answers, answers->turn++);
        if (task >= tasks)
            continue;
        const int64_t read =
            clp_do_task(answers->layer, &answers->tensors, task, (clp_sink){keep, answers});
        if ((answers->lacks_memory = read < 0))
            return false;
        work += WORK_OF_A_TASK + read;
    }
    return answers->known < results;
}

clpool_status clp_answers_compare(const clp_answers *answers, clpool_error *error)
{
    if (answers->lacks_memory)
        return CLP_NO_MEMORY(error, "the reference's work");
    clp_comparison run = clp_comparison_of(answers->layer, &answers->tensors);
    for (int64_t at = 0; at < answers->layer->tensors[CLP_OUTPUT].elements; at++)
        if (answers->values[at].is_known)
            clp_compare(&run, at, &answers->values[at],
                        answers->companions ? answers->companions[at] : 0);
    return clp_verdict(&run, error);
}

void clp_answers_free(clp_answers *answers)
{
    free(answers->values);
    free(answers->companions);
    *answers = (clp_answers){0};
}
