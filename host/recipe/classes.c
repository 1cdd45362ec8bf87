/* A rule may ask whether a size is small or fills a stride, what it leaves over a multiple of
 * PERIOD, and whether a product of sizes passes a limit. So along one axis, bisection finds the
 * edges between classes. The products nest, so each class has a corner that is reached by moving
 * one axis at a time to an edge. The walk therefore sets out again from both sides of each edge,
 * at the smallest shape that meets it, which leaves the other axes the most room. */
#include "recipe/classes.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define PERIOD 16
#define SMALL_SIZE 32
#define LARGE_VOLUME 0x1p24
#define MOST_CORNERS 65536

typedef enum side {
    EMPTY,
    BELOW_EDGE,
    ABOVE_EDGE,
    FILLS_STRIDE
} side;

typedef struct corner {
    uint64_t edge;
    double volume;
    int64_t shape[CLPOOL_MAX_RANK];
    bool is_swept;
} corner;

typedef struct walk {
    const clp_layer *layer;
    clp_class_of *class_of;
    void *user;
    int axis; /* that the line through `shape` runs along */
    int64_t shape[CLPOOL_MAX_RANK];
    uint64_t recent_lines[16384]; /* forgetting one costs only time */
    size_t count;
    corner corners[MOST_CORNERS];
} walk;

typedef struct point {
    int64_t size;
    uint64_t class_id;
} point;

static point point_at(walk *run, int64_t size)
{
    run->shape[run->axis] = size;
    return (point){size, run->class_of(run->user, run->shape)};
}

static void keep_corner(walk *run, point at, side on)
{
    corner found = {.volume = 1};
    for (int axis = 0; axis < run->layer->problem.rank; axis++) {
        found.shape[axis] = axis == run->axis ? at.size : run->shape[axis];
        found.volume *= (double)found.shape[axis] + !found.shape[axis];
    }
    /* Axes that merge may leave the class as it was, so a small corner must not hide a large one.
     */
    const uint64_t edge[] = {at.class_id, (uint64_t)run->axis, on,
                             on == FILLS_STRIDE && found.volume > LARGE_VOLUME};
    found.edge = XXH3_64bits(edge, sizeof edge);
    size_t i = 0;
    while (i < run->count && run->corners[i].edge != found.edge)
        i++;
    if (at.class_id && i < MOST_CORNERS &&
        (i == run->count || found.volume < run->corners[i].volume)) {
        run->corners[i] = found;
        run->count += i == run->count;
    }
}

/* Keeps to the low size's remainder until an edge is near. A size of 0 is always at an edge. */
static void find_edges(walk *run, point low, point high)
{
    const int64_t gap = high.size - low.size;
    if (low.class_id == high.class_id && low.size)
        return;
    if (gap == 1) {
        keep_corner(run, low, low.size ? BELOW_EDGE : EMPTY);
        keep_corner(run, high, ABOVE_EDGE);
        return;
    }
    const point middle = point_at(run, low.size + (gap <= PERIOD ? 1 : gap / PERIOD / 2 * PERIOD));
    find_edges(run, low, middle);
    find_edges(run, middle, high);
}

/* Each step is `growth` times the last. */
static void scan(walk *run, int64_t from, int64_t to, int64_t step, int64_t growth)
{
    for (point low = point_at(run, from), high; low.size < to; low = high, step *= growth) {
        high = point_at(run, low.size + step);
        find_edges(run, low, high);
    }
}

static bool is_new_line(walk *run, int64_t part)
{
    run->shape[run->axis] = -1 - part;
    const uint64_t line = XXH3_64bits(run->shape, sizeof run->shape);
    uint64_t *recent = &run->recent_lines[line % CLP_COUNT_OF(run->recent_lines)];
    const bool is_new = *recent != line;
    *recent = line;
    return is_new;
}

static void sweep_line(walk *run, int64_t largest_size)
{
    const int64_t remainder = run->shape[run->axis] % PERIOD;
    if (is_new_line(run, remainder))
        scan(run, SMALL_SIZE - PERIOD + remainder, largest_size, PERIOD, 4);
    if (!is_new_line(run, PERIOD))
        return;
    scan(run, 0, SMALL_SIZE, 1, 1);
    for (clp_role role = CLP_INPUT; role <= CLP_OUTPUT; role++) {
        const int64_t *stride = run->layer->tensors[role].stride;
        for (int outer = 0; outer < CLPOOL_MAX_RANK && stride[run->axis]; outer++) {
            const int64_t filling = llabs(stride[outer] / stride[run->axis]);
            if (filling > 1 && filling < largest_size)
                keep_corner(run, point_at(run, filling), FILLS_STRIDE);
        }
    }
}

static corner *smallest_unswept(walk *run)
{
    corner *best = NULL;
    for (corner *other = run->corners; other < run->corners + run->count; other++)
        if (!other->is_swept && (!best || other->volume < best->volume))
            best = other;
    return best;
}

bool clp_visit_classes(const clp_layer *layer, unsigned free_axes, int64_t largest_size,
                       clp_class_of *class_of, void *user)
{
    walk *run = calloc(1, sizeof *run);
    if (!run)
        return false;
    run->layer = layer, run->class_of = class_of, run->user = user, run->count = 2;
    for (int axis = 0; axis < layer->problem.rank; axis++) {
        run->corners[0].shape[axis] = free_axes >> axis & 1 ? 1 : layer->problem.shape[axis];
        run->corners[1].shape[axis] = layer->problem.shape[axis];
    }
    for (corner *next; (next = smallest_unswept(run));) {
        next->is_swept = true;
        const corner start = *next;
        for (run->axis = 0; run->axis < layer->problem.rank; run->axis++) {
            memcpy(run->shape, start.shape, sizeof run->shape);
            if (free_axes >> run->axis & 1)
                sweep_line(run, largest_size);
        }
    }
    const bool had_room = run->count < MOST_CORNERS;
    free(run);
    return had_room;
}
