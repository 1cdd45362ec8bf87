/* Running sums along rows. In each round, a team takes SEVERAL vectors for each member, and scans
 * them within each vector and then across the team. Only a work-group's one team may have pieces.
 * Needs WORK_BITS, the unsigned type of WORK's size. */

#define LAST_LANE (REVERSE ? 0 : LANES - 1)

#if FOR_CPU && LANES > 1
#define BEHIND(lane, by)                                                                           \
    (REVERSE ? MIN((lane) + (by), 2 * LANES - 1) : (lane) >= (by) ? (lane) - (by) : LANES)
#define BEHIND_1(lane) BEHIND(lane, 1)
#define BEHIND_2(lane) BEHIND(lane, 2)
#define BEHIND_4(lane) BEHIND(lane, 4)
#define BEHIND_8(lane) BEHIND(lane, 8)
#define THE_LAST(lane) LAST_LANE
#define PICKED(v, F)                                                                               \
    REINTERPRET(WORK, PICK_LANES(WORK_BITS, REINTERPRET(WORK_BITS, v), SPLAT(WORK_BITS, 0), F))

/* Each lane's running sum, and the total in every lane. */
INLINE work_t scan_lanes(work_t x, work_t *total)
{
    x += PICKED(x, BEHIND_1);
    if (LANES > 2)
        x += PICKED(x, BEHIND_2);
    if (LANES > 4)
        x += PICKED(x, BEHIND_4);
    if (LANES > 8)
        x += PICKED(x, BEHIND_8);
    *total = PICKED(x, THE_LAST);
    return EXCLUSIVE ? PICKED(x, BEHIND_1) : x;
}
#else
INLINE work_t scan_lanes(work_t x, work_t *total)
{
    WORK lanes[LANES], sum = 0;
    STORE(private, WORK, lanes, x);
    SHORT_LOOP (turn, LANES, LANES) {
        const int lane = REVERSE ? LANES - 1 - turn : turn;
        const WORK before = sum;
        sum += lanes[lane];
        lanes[lane] = EXCLUSIVE ? before : sum;
    }
    *total = (work_t)sum;
    return LOAD(private, WORK, lanes);
}
#endif

INLINE global WORK *total_of_piece(const job_t *job, IDX number, IDX piece)
{
    return job->scratch + (number * PIECES + piece) * FIELDS;
}

INLINE carry_t carry_before(const job_t *job, IDX number, IDX piece)
{
    carry_t carry = carry_of(NOTHING);
    for (IDX earlier = MEMBER; earlier < piece; earlier += TEAM) {
        acc_t total;
        FOR_EACH_FIELD (f)
            total.field[f] = (work_t)total_of_piece(job, number, earlier)[f];
        carry = carry_plus(carry, total);
    }
    WORK totals[FIELDS];
    FOR_EACH_FIELD (f)
        totals[f] = FIRST_LANE(carry.sum.field[f]);
    fold_team_each(job, totals, FIELDS, true);
    FOR_EACH_FIELD (f)
        carry.sum.field[f] = (work_t)totals[f];
    return carry_of(carry.sum);
}

/* Adds to each vector the members before it, and makes each total the team's. */
INLINE void scan_members(const job_t *job, acc_t *sums, acc_t *totals)
{
    WORK mine[SEVERAL * FIELDS], before[SEVERAL * FIELDS];
    FOR_EACH_TERM (i, SEVERAL)
        FOR_EACH_FIELD (f)
            mine[i * FIELDS + f] = FIRST_LANE(totals[i].field[f]);
    scan_team(job, mine, before, SEVERAL * FIELDS);
    FOR_EACH_TERM (i, SEVERAL) {
        FOR_EACH_FIELD (f) {
            sums[i].field[f] += before[i * FIELDS + f];
            totals[i].field[f] = (work_t)mine[i * FIELDS + f];
        }
    }
}

/* Without `writes`, the carry has a part of the total in each lane of each member. A round that
 * `is_full` is known to have only whole vectors. */
INLINE carry_t add_round(const job_t *job, slot_t slot, IDX first, IDX end, carry_t carry,
                         bool writes, bool is_full)
{
    elem_t stored[SEVERAL];
    int lanes[SEVERAL];
    FOR_EACH_TERM (i, SEVERAL) {
        const IDX turn = first + (IDX)i * TEAM + MEMBER, step = step_of_turn(job, turn);
        lanes[i] = is_full ? LANES : turn < end ? lanes_of(job, slot, step) : 0;
        prefetch_input(job, IN_INPUT(place_of(job, slot, step)) + AHEAD);
        stored[i] = load_lanes(job, place_of(job, slot, step), lanes[i]);
    }
    acc_t sums[SEVERAL], totals[SEVERAL], since = NOTHING;
    FOR_EACH_TERM (i, SEVERAL) {
        sums[i] = totals[i] = terms_of(stored[i], lanes[i]);
        FOR_EACH_FIELD (f) {
            work_t total = sums[i].field[f];
            if (writes)
                sums[i].field[f] = scan_lanes(total, &total);
            totals[i].field[f] = total;
        }
    }
    if (writes && TEAM > 1)
        scan_members(job, sums, totals);
    FOR_EACH_TERM (i, SEVERAL) {
        const IDX step = step_of_turn(job, first + (IDX)i * TEAM + MEMBER);
        if (writes)
            store_lanes(job, slot.output + step * LANES * RUN_OUT_STRIDE,
                        result_of(job, carry, acc_plus(since, sums[i])), lanes[i]);
        since = acc_plus(since, totals[i]);
    }
    return carry_plus(carry, since);
}

INLINE void add_piece(const job_t *job, IDX number, IDX piece, bool writes, bool is_first_launch)
{
    const slot_t slot = slot_at(job, number);
    const steps_t turns = SPLITS ? steps_of_piece(job, piece, SHORTFALL) : all_steps(job);
    carry_t carry =
        SPLITS && !is_first_launch ? carry_before(job, number, piece) : carry_of(NOTHING);
    const bool is_ragged = RUN % LANES != 0;
    for (IDX first = turns.begin; first < turns.end; first += SEVERAL * TEAM) {
        const IDX next = first + SEVERAL * TEAM;
        if (FOR_CPU && next <= turns.end && !(is_ragged && (REVERSE ? first == 0 : next == STEPS)))
            carry = add_round(job, slot, first, turns.end, carry, writes, true);
        else
            carry = add_round(job, slot, first, turns.end, carry, writes, false);
    }
    if (!is_first_launch)
        return;
    WORK totals[FIELDS];
    FOR_EACH_FIELD (f)
        totals[f] = writes ? FIRST_LANE(carry.sum.field[f]) : fold_lanes(carry.sum.field[f], true);
    fold_team_each(job, totals, FIELDS, true);
    FOR_EACH_FIELD (f)
        if (MEMBER == 0)
            total_of_piece(job, number, piece)[f] = totals[f];
}
