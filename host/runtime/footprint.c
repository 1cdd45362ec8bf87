#include "runtime/footprint.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_TERMS (2 * CLPOOL_MAX_RANK)
/* A few milliseconds. Views of one array take a handful of steps. */
#define MOST_STEPS (1 << 18)

static int by_stride(const void *first, const void *second)
{
    const int64_t a = ((const clp_repeat *)first)->stride, b = ((const clp_repeat *)second)->stride;
    return (a > b) - (a < b);
}

/* Folds a repeat into one whose steps it continues or falls on. */
static bool absorbs(clp_repeat *inner, clp_repeat outer)
{
    const int64_t steps = outer.stride / inner->stride;
    if (outer.stride % inner->stride || steps > inner->count)
        return false;
    inner->count += steps * (outer.count - 1);
    return true;
}

#define IN_RUN (-1)

/* Adds a repeat whose stride is the largest so far. Returns which of those kept now holds it. */
static int add_repeat(int64_t *run, clp_repeat *kept, int *count, clp_repeat added)
{
    clp_repeat bytes = {*run, 1};
    if (added.count == 1 || !added.stride || absorbs(&bytes, added)) {
        *run = bytes.count;
        return IN_RUN;
    }
    for (int earlier = 0; earlier < *count; earlier++)
        if (absorbs(&kept[earlier], added))
            return earlier;
    kept[*count] = added;
    return (*count)++;
}

/* The same bytes in as few repeats as this finds. Returns how many are left. */
static int simplify(int64_t *run, clp_repeat *axes, int count)
{
    qsort(axes, (size_t)count, sizeof *axes, by_stride);
    int kept = 0;
    for (int i = 0; i < count; i++)
        add_repeat(run, axes, &kept, axes[i]);
    return kept;
}

/* Also tells which of the footprint's repeats holds each of the tensor's axes. */
static clp_footprint trace_footprint(const clp_tensor *tensor, int holders[CLPOOL_MAX_RANK])
{
    const int64_t element = clp_type(tensor->type)->size;
    struct {
        clp_repeat repeat; /* first, for by_stride */
        int axis;
    } axes[CLPOOL_MAX_RANK];
    for (int i = 0; i < tensor->rank; i++) {
        /* An axis of one element may have any stride at all. */
        const int64_t stride = tensor->size[i] > 1 ? imaxabs(tensor->stride[i]) * element : 0;
        axes[i].repeat = (clp_repeat){tensor->size[i], stride};
        axes[i].axis = i;
    }
    qsort(axes, (size_t)tensor->rank, sizeof *axes, by_stride);
    clp_footprint footprint = {.run = element};
    for (int i = 0; i < tensor->rank; i++)
        holders[axes[i].axis] =
            add_repeat(&footprint.run, footprint.axis, &footprint.rank, axes[i].repeat);
    return footprint;
}

clp_footprint clp_footprint_of(const clp_tensor *tensor)
{
    int holders[CLPOOL_MAX_RANK];
    return clp_tensor_bytes(tensor) ? trace_footprint(tensor, holders) : (clp_footprint){0};
}

uint64_t clp_footprint_packed_bytes(const clp_footprint *footprint)
{
    int64_t bytes = footprint->run;
    for (int i = 0; i < footprint->rank; i++)
        bytes = clp_product(bytes, footprint->axis[i].count);
    return (uint64_t)bytes;
}

clp_footprint clp_footprint_packed(const clp_footprint *footprint)
{
    clp_footprint packed = *footprint;
    int64_t bytes = packed.run;
    for (int i = 0; i < packed.rank; i++) {
        packed.axis[i].stride = bytes;
        bytes *= packed.axis[i].count;
    }
    return packed;
}

void clp_packed_strides(const clp_tensor *tensor, int64_t strides[CLPOOL_MAX_RANK])
{
    int holders[CLPOOL_MAX_RANK] = {0};
    const clp_footprint spread = trace_footprint(tensor, holders);
    const clp_footprint packed = clp_footprint_packed(&spread);
    const int64_t element = clp_type(tensor->type)->size;
    for (int i = 0; i < tensor->rank; i++) {
        strides[i] = tensor->stride[i];
        if (holders[i] == IN_RUN)
            continue;
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a footprint's strides are positive */
        const int64_t steps = strides[i] * element / spread.axis[holders[i]].stride;
        strides[i] = steps * packed.axis[holders[i]].stride / element;
    }
}

static inline void copy_row(char *to, int64_t to_stride, const char *from, clp_repeat repeat,
                            size_t run)
{
    for (int64_t i = 0; i < repeat.count; i++)
        memcpy(to + i * to_stride, from + i * repeat.stride, run);
}

static void copy_runs(const clp_footprint *target, char *to, const clp_footprint *source,
                      const char *from, int axis)
{
    const clp_repeat repeat = source->axis[axis];
    const int64_t stride = target->axis[axis].stride;
    /* With its size known, a single element is copied without a call. */
    if (axis)
        for (int64_t i = 0; i < repeat.count; i++)
            copy_runs(target, to + i * stride, source, from + i * repeat.stride, axis - 1);
    else if (source->run == 1)
        copy_row(to, stride, from, repeat, 1);
    else if (source->run == 2)
        copy_row(to, stride, from, repeat, 2);
    else if (source->run == 4)
        copy_row(to, stride, from, repeat, 4);
    else
        copy_row(to, stride, from, repeat, (size_t)source->run);
}

void clp_footprint_copy(const clp_footprint *target, char *to, const clp_footprint *source,
                        const char *from)
{
    if (source->rank)
        copy_runs(target, to, source, from, source->rank - 1);
    else
        memcpy(to, from, (size_t)source->run);
}

/* Count forward from the first byte of one view and back from the last of the other. They meet if
 * the two counts add up to the distance between those bytes. So the question is whether one
 * footprint, with the repeats of both, holds that distance. */
typedef struct search {
    int64_t run;
    clp_repeat term[MOST_TERMS];
    int64_t reach[MOST_TERMS + 1]; /* the last byte of the run and of the terms before each */
    /* [n][i]: the greatest common divisor of the strides from i up to, but without, n. */
    int64_t divisor[MOST_TERMS + 1][MOST_TERMS];
    int steps_left;
} search;

/* The larger terms add up to a multiple of their divisor, and the smaller ones must make up the
 * rest. This is what tells channel slices apart at once, however many pixels they have. */
static bool is_between_multiples(const search *within, int terms, int64_t byte)
{
    for (int i = 0; i < terms; i++)
        if (byte % within->divisor[terms][i] > within->reach[i])
            return true;
    return false;
}

/* `byte` is from 0 to the reach of the first `terms` terms. */
static clp_overlap find(search *within, int terms, int64_t byte)
{
    if (!terms)
        return CLP_OVERLAP;
    within->steps_left -= terms;
    if (within->steps_left < 0)
        return CLP_TANGLED;
    if (is_between_multiples(within, terms, byte))
        return CLP_APART;
    const clp_repeat term = within->term[terms - 1];
    const int64_t least = clp_ceil_div(clp_max(byte - within->reach[terms - 1], 0), term.stride);
    const int64_t most = clp_min(byte / term.stride, term.count - 1);
    clp_overlap found = CLP_APART;
    for (int64_t copy = least; copy <= most && found == CLP_APART; copy++)
        found = find(within, terms - 1, byte - copy * term.stride);
    return found;
}

static uint64_t last_byte(const clp_footprint *footprint)
{
    int64_t last = footprint->run - 1;
    for (int i = 0; i < footprint->rank; i++)
        last += (footprint->axis[i].count - 1) * footprint->axis[i].stride;
    return (uint64_t)last;
}

clp_overlap clp_footprints_overlap(const clp_footprint *a, uint64_t a_start, const clp_footprint *b,
                                   uint64_t b_start)
{
    const uint64_t b_last = b_start + last_byte(b);
    if (!a->run || !b->run || b_last < a_start || a_start + last_byte(a) < b_start)
        return CLP_APART;
    search both = {.run = a->run + b->run - 1, .steps_left = MOST_STEPS};
    memcpy(both.term, a->axis, (size_t)a->rank * sizeof *a->axis);
    memcpy(both.term + a->rank, b->axis, (size_t)b->rank * sizeof *b->axis);
    const int terms = simplify(&both.run, both.term, a->rank + b->rank);
    both.reach[0] = both.run - 1;
    for (int n = 0; n < terms; n++) {
        const clp_repeat term = both.term[n];
        both.reach[n + 1] = both.reach[n] + (term.count - 1) * term.stride;
        for (int i = 0; i <= n; i++)
            both.divisor[n + 1][i] = clp_common_divisor(term.stride, both.divisor[n][i]);
    }
    return find(&both, terms, (int64_t)(b_last - a_start));
}

static clpool_status check_pair(const clp_tensor *a, uint64_t a_start, const clp_tensor *b,
                                uint64_t b_start, clpool_error *error)
{
    const uint64_t a_bytes = clp_tensor_bytes(a), b_bytes = clp_tensor_bytes(b);
    if (a_start + a_bytes <= b_start || b_start + b_bytes <= a_start)
        return CLPOOL_OK;
    const clp_footprint a_print = clp_footprint_of(a), b_print = clp_footprint_of(b);
    const clp_overlap found = clp_footprints_overlap(&a_print, a_start, &b_print, b_start);
    if (found == CLP_APART)
        return CLPOOL_OK;
    return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                    "the %s (%" PRIu64 " bytes at %#" PRIx64 ") and the %s (%" PRIu64
                    " bytes at %#" PRIx64 ") %s",
                    a->name, a_bytes, a_start, b->name, b_bytes, b_start,
                    found == CLP_OVERLAP ? "overlap"
                                         : "may overlap: their strides are too tangled to tell, so "
                                           "keep each outside the other's first and last byte");
}

clpool_status clp_check_apart(const clp_layer *layer, const clp_place *places, int count,
                              clpool_error *error)
{
    const clp_tensor *tensors = layer->tensors;
    for (int a = 0; a < count; a++) {
        for (int b = a + 1; b < count && tensors[a].span; b++) {
            if (!tensors[b].span || places[a].space != places[b].space ||
                !(tensors[a].is_written || tensors[b].is_written))
                continue;
            const bool in_place =
                places[a].start == places[b].start &&
                (clp_layer_may_write_over(layer, a, b) || clp_layer_may_write_over(layer, b, a));
            if (!in_place)
                CLP_TRY(
                    check_pair(&tensors[a], places[a].start, &tensors[b], places[b].start, error));
        }
    }
    return CLPOOL_OK;
}
