/* A reduction's totals that are in doubt are added up again, one lane at a time.
 *
 * With SPLITS no work-item reads more than a piece again. A piece in doubt leaves its new totals in
 * the second half of scratch, and the whole is then added up from the pieces. */

#ifdef CENTRES
#define JUDGED SQUARES
#else
#define JUDGED 0
#endif

/* Where the pieces lie: how many slots lead to the next one, and to its new totals. */
#ifndef PIECES_OF
#define PIECES_OF(job) (job)->scratch
#define PIECE_SLOTS SLOTS
#define MENDED_SLOTS ((size_t)PIECES * SLOTS)
#endif

/* Underflow does not matter under a normalization's eps. */
INLINE REAL floor_of(const job_t *job)
{
#if NORMALIZES
    const REAL eps = REAL_OF(job->arguments.eps);
    return eps * (EPS_DEGREE == 1 ? eps : (REAL)LENGTH);
#else
    return 0;
#endif
}

INLINE REAL unit_for(const job_t *job, REAL judged)
{
    const REAL size = fabs(judged + floor_of(job));
    return IS_HUGE(size) ? UNIT_DOWN : IS_TINY(size) ? UNIT_UP : USUAL_UNIT;
}

/* The terms' number, their distances from a centre, and the squares of those. */
typedef struct {
    careful_t weight, distances, squares;
} sums_t;

INLINE void add_distances(sums_t *sums, REAL weight, REAL distance, REAL own_squares)
{
    add_carefully(&sums->weight, weight);
    add_carefully(&sums->distances, weight * distance);
    add_carefully(&sums->squares, own_squares + weight * distance * distance);
}

INLINE void add_element(const job_t *job, sums_t *sums, place_t at, REAL unit, REAL centre)
{
    if (is_present(job, at))
        add_distances(sums, 1, term_in(value_at(job, at), unit) - centre, 0);
}

/* `at` is the lane's place in the piece's first field. */
INLINE void add_piece(const job_t *job, sums_t *sums, size_t at, REAL unit, REAL centre)
{
    const bool is_mended = unit_for(job, PIECES_OF(job)[at + JUDGED * LANES]) == unit;
    at += is_mended ? MENDED_SLOTS * (FIELDS * LANES) : 0;
    const REAL ratio = is_mended ? 1 : unit * (1 / USUAL_UNIT);
    REAL field[FIELDS];
    SHORT_LOOP (i, FIELDS, FIELDS)
        field[i] = PIECES_OF(job)[at + i * LANES];
#ifdef CENTRES
    add_distances(sums, field[WEIGHT], (field[ANCHOR] * ratio - centre) + field[REST] * ratio,
                  TO_DEGREE(field[SQUARES], ratio, 2));
#else
    add_carefully(&sums->distances, TO_DEGREE(field[0], ratio, TERM_DEGREE));
    add_carefully(&sums->weight, field[PRESENT]);
#endif
}

/* What one lane is added up from: a range of its positions, or of its pieces. */
typedef struct {
    place_t input;
    IDX index, lane;
    range_t range;
} lane_sources_t;

INLINE sums_t sums_around(const job_t *job, lane_sources_t from, bool of_pieces, REAL unit,
                          REAL centre)
{
    sums_t sums = {{0, 0}, {0, 0}, {0, 0}};
    ROLLED
    for (IDX at = from.range.begin; at < from.range.end && !isnan(sums.distances.total); at++) {
        if (of_pieces)
            add_piece(job, &sums,
                      ((size_t)at * PIECE_SLOTS + from.index) * (FIELDS * LANES) + from.lane, unit,
                      centre);
        else
            add_element(job, &sums, from.input + place_of_position(job, at), unit, centre);
    }
    return sums;
}

INLINE acc_t fold_again(const job_t *job, lane_sources_t from, bool of_pieces, REAL unit)
{
    acc_t acc;
#ifdef CENTRES
    /* The third round's centre is the float nearest the mean, so little cancels. */
    REAL centre = 0, rest = 0;
    sums_t sums;
    ROLLED
    for (int round = 0; round < 3 && rest == rest; round++) {
        centre += rest;
        sums = sums_around(job, from, of_pieces, unit, centre);
        rest = sums.distances.total / MAX(sums.weight.total, 1);
    }
    acc.field[WEIGHT] = SPLAT(REAL, sums.weight.total);
    acc.field[ANCHOR] = SPLAT(REAL, centre);
    acc.field[REST] = SPLAT(REAL, rest);
    acc.field[SQUARES] = SPLAT(REAL, sums.squares.total - rest * sums.distances.total);
#else
    const sums_t sums = sums_around(job, from, of_pieces, unit, 0);
    acc.field[PRESENT] = SPLAT(REAL, sums.weight.total);
    acc.field[0] = SPLAT(REAL, sums.distances.total);
#endif
    return acc;
}

/* Indexing at run time would move the vector out of a GPU's registers. */
INLINE REAL lane_of(real_t vector, int lane)
{
    REAL lanes[LANES], found = 0;
    STORE(private, REAL, lanes, vector);
    SHORT_LOOP (i, LANES, LANES)
        found = i == lane ? lanes[i] : found;
    return found;
}

/* Returns each lane's unit. The lanes past the slot's follow its last. */
INLINE real_t mend_lanes(const job_t *job, acc_t *acc, slot_t slot, IDX index, range_t range,
                         bool of_pieces, bool is_whole)
{
    const real_t owners = MIN(LANE_NUMBERS(REAL), SPLAT(REAL, slot.to - 1));
    real_t units = SPLAT(REAL, USUAL_UNIT);
    ROLLED
    for (int lane = slot.from; lane < slot.to; lane++) {
        const REAL unit = unit_for(job, lane_of(acc->field[JUDGED], lane));
        if (unit == USUAL_UNIT)
            continue;
        const lane_sources_t from = {slot.site.input + (IDX)lane * COLUMN_STRIDE, index, lane,
                                     range};
        const acc_t again = fold_again(job, from, of_pieces, unit);
        /* Then the total was small only because large values cancelled, and it stands. */
        if (is_whole && unit == UNIT_UP && !isfinite(FIRST_LANE(again.field[JUDGED])))
            continue;
        units = owners == (REAL)lane ? SPLAT(REAL, unit) : units;
        SHORT_LOOP (i, FIELDS, FIELDS)
            acc->field[i] = owners == (REAL)lane ? again.field[i] : acc->field[i];
    }
    return units;
}

INLINE bool is_doubted(const job_t *job, acc_t acc, slot_t slot)
{
    return RARELY(any_in_doubt(job, acc.field[JUDGED] + floor_of(job), slot.from, slot.to));
}

/* For a piece that goes to scratch, and covers these positions. `index` is the slot's. */
INLINE void mend_piece(const job_t *job, acc_t acc, slot_t slot, IDX index, IDX piece,
                       range_t positions)
{
    if (!is_doubted(job, acc, slot))
        return;
    mend_lanes(job, &acc, slot, index, positions, false, false);
    scratch_store(job, ((size_t)PIECES + piece) * SLOTS + index, acc);
}

/* For a slot's whole totals. Returns the unit that each is then in. */
INLINE real_t mend_slot(const job_t *job, acc_t *acc, slot_t slot, IDX index)
{
    if (!is_doubted(job, *acc, slot))
        return SPLAT(REAL, USUAL_UNIT);
    const range_t all = {0, SPLITS ? PIECES : LENGTH};
    return mend_lanes(job, acc, slot, index, all, SPLITS, true);
}
