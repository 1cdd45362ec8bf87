/* Who reads what in a normalization. A team has a slot's rows, and a work-group BLOCK teams.
 *
 * With ALONG_ROWS, the lanes divide a run unless rows are RAGGED. Such a row is one run, whose
 * vectors lie on multiples of LANES in the input. Its two edges, before and after those, are read
 * lane by lane. Needs those and GROUP; BLOCK and TEAM. */

#define IN_A_STEP (ALONG_ROWS ? LANES : 1)
#define SITE_OF_STEP(step) site_at(job, seat.slot.site, seat.head + (step)*IN_A_STEP)
#define PLACE_OF_STEP(step) SITE_OF_STEP(step).input

/* A work-item's place in its team. It takes every TEAM-th step from `first`, short of `end`. */
typedef struct {
    slot_t slot;
    IDX index, piece, first, end, head;
    int team, member;
} seat_t;

INLINE seat_t take_seat(const job_t *job)
{
    const int item = (int)get_local_id(0);
    seat_t seat;
    seat.team = (int)(ALONG_ROWS ? DIV(item, TEAM) : MOD(item, BLOCK));
    seat.member = (int)(ALONG_ROWS ? MOD(item, TEAM) : DIV(item, BLOCK));
    seat.piece = MOD(group_index(), PIECES);
    seat.index = DIV(group_index(), PIECES) * BLOCK + seat.team;
    seat.slot = slot_at(job, seat.index);
    seat.head = RAGGED ? MIN(-IN_INPUT(seat.slot.site.input) & (LANES - 1), LENGTH) : 0;
    const range_t range = piece_range(job, seat.piece, (LENGTH - seat.head) / IN_A_STEP);
    seat.first = range.begin + seat.member;
    seat.end = seat.index < SLOTS ? range.end : 0;
    return seat;
}

/* The last members take the edges, as they may have a step fewer than the first. */
#define FOR_EACH_EDGE(edge)                                                                        \
    ROLLED                                                                                         \
    for (int edge = (int)TEAM - 1 - seat.member; RAGGED && edge < 2; edge += (int)TEAM)

/* Its positions, or none if it belongs to another piece. */
INLINE range_t edge_of(const job_t *job, seat_t seat, int edge)
{
    const bool is_mine = seat.index < SLOTS && seat.piece == (edge ? PIECES - 1 : 0);
    const IDX begin = edge ? LENGTH - (LENGTH - seat.head) % LANES : 0;
    const range_t range = {begin, !is_mine ? begin : edge ? LENGTH : seat.head};
    return range;
}
