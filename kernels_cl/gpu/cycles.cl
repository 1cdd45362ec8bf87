/* Teams that read pixels of a few channels as one run of vectors. A cycle is CYCLE vectors, which
 * hold exactly CYCLE_PIXELS pixels. Each member of a team is CYCLE work-items, one for each vector
 * of a cycle, so a work-item's lanes always hold the same channels. Needs GROUP; PIXEL, the
 * channels; CYCLE, CYCLE_PIXELS, TEAM, and BLOCK, the teams in a work-group. */

typedef struct {
    int team, member, vector;
} seat_t;

/* The work-items left over are members of no team. */
INLINE seat_t my_seat(const job_t *job)
{
    const int item = (int)get_local_id(0), cycle = (int)DIV(item, CYCLE),
              team = (int)DIV(cycle, TEAM);
    const seat_t seat = {team, (int)(team < BLOCK ? MOD(cycle, TEAM) : TEAM),
                         (int)MOD(item, CYCLE)};
    return seat;
}

/* Which pixel of its cycle each of a work-item's lanes holds. */
INLINE position_t pixels_of_lanes(const job_t *job, seat_t seat)
{
    POSITION pixels[LANES];
    FOR_EACH (lane, LANES)
        pixels[lane] = (POSITION)DIV(seat.vector * LANES + lane, PIXEL);
    return LOAD(private, POSITION, pixels);
}

/* Whether this work-item finishes one of the vectors that cover a pixel. */
INLINE bool finishes(const job_t *job, seat_t seat)
{
    return seat.member == 0 && seat.vector * LANES < PIXEL;
}

/* From the totals of each team's member 0, gives those that finish theirs from `channel` on. Every
 * work-item must call it. */
INLINE acc_t fold_cycles(const job_t *job, acc_t acc, seat_t seat, int channel)
{
    local acc_t *mine = job->shared + get_local_id(0);
    if (seat.member == 0)
        acc_keep_local(mine, acc);
    barrier(CLK_LOCAL_MEM_FENCE);
    acc = acc_identity();
    ROLLED
    for (int pixel = 0; pixel < CYCLE_PIXELS && finishes(job, seat); pixel++) {
        int places[LANES];
        FOR_EACH (lane, LANES)
            places[lane] = pixel * (int)PIXEL + MIN(channel + lane, (int)PIXEL - 1);
        acc = acc_combine(acc, acc_gathered(job, (int)get_local_id(0) - seat.vector, places));
    }
    return acc;
}
