#include "runtime/scratch.h"

#include "runtime/driver_error.h"

#include <stdlib.h>
#include <string.h>

static cl_event end_of(const clp_turn *turn)
{
    return turn->launched.events[turn->launched.count - 1];
}

static clpool_status state_of(const clp_turn *turn, cl_int *state, clpool_error *error)
{
    return CLP_CL(error, clGetEventInfo, end_of(turn), CL_EVENT_COMMAND_EXECUTION_STATUS,
                  sizeof *state, state, NULL);
}

static void release_turn(const clp_turn *turn)
{
    clp_launched_release(&turn->launched);
    clReleaseCommandQueue(turn->queue);
}

/* Leaves a turn that is still to finish as the last. Waiting for a failed one would fail too. */
static clpool_status drop_newest_finished(clp_scratch *scratch, clpool_error *error)
{
    while (scratch->count) {
        cl_int state;
        CLP_TRY(state_of(&scratch->turns[scratch->count - 1], &state, error));
        if (state > CL_COMPLETE)
            break;
        release_turn(&scratch->turns[--scratch->count]);
    }
    return CLPOOL_OK;
}

static clpool_status drop_oldest_finished(clp_scratch *scratch, clpool_error *error)
{
    size_t finished = 0;
    for (; finished < scratch->count; finished++) {
        cl_int state;
        CLP_TRY(state_of(&scratch->turns[finished], &state, error));
        if (state > CL_COMPLETE)
            break;
    }
    for (size_t i = 0; i < finished; i++)
        release_turn(&scratch->turns[i]);
    scratch->count -= finished;
    if (finished)
        memmove(scratch->turns, scratch->turns + finished, scratch->count * sizeof(clp_turn));
    return CLPOOL_OK;
}

static clpool_status make_room(clp_scratch *scratch, clpool_error *error)
{
    if (scratch->count < scratch->capacity)
        return CLPOOL_OK;
    CLP_TRY(drop_oldest_finished(scratch, error));
    const size_t capacity = 2 * scratch->count + 4;
    clp_turn *turns = realloc(scratch->turns, capacity * sizeof *turns);
    if (!turns)
        return CLP_NO_MEMORY(error, "the scratch's events");
    scratch->turns = turns;
    scratch->capacity = capacity;
    return CLPOOL_OK;
}

clpool_status clp_scratch_begin_turn(clp_scratch *scratch, cl_command_queue queue, cl_event *after,
                                     clpool_error *error)
{
    CLP_TRY(make_room(scratch, error));
    CLP_TRY(drop_newest_finished(scratch, error));
    const clp_turn *last = scratch->count ? &scratch->turns[scratch->count - 1] : NULL;
    *after = last ? end_of(last) : NULL;
    /* A driver may hold a command back for ever unless its own queue is flushed. */
    if (last && last->queue != queue)
        CLP_TRY(CLP_CL(error, clFlush, last->queue));
    return CLP_CL(error, clRetainCommandQueue, queue);
}

void clp_scratch_end_turn(clp_scratch *scratch, cl_command_queue queue,
                          const clp_launched *launched)
{
    if (launched->count)
        scratch->turns[scratch->count++] = (clp_turn){*launched, queue};
    else
        clReleaseCommandQueue(queue);
}

void clp_scratch_free(clp_scratch *scratch)
{
    for (size_t i = 0; i < scratch->count; i++)
        release_turn(&scratch->turns[i]);
    free(scratch->turns);
    if (scratch->buffer)
        clReleaseMemObject(scratch->buffer);
    *scratch = (clp_scratch){0};
}
