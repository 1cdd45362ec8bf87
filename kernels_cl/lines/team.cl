/* A work-group is BLOCK teams of TEAM work-items, both powers of two. On a CPU both are 1. Every
 * work-item of the group must make each call here. Needs those, GROUP, ALONG_ROWS, WORK_BYTES and
 * SUB_GROUP, the work-items that can exchange registers. Local memory holds a WORK for each
 * work-item and each value of an exchange. */

/* Neighbouring work-items read neighbouring memory. */
#define SPACING (ALONG_ROWS ? 1 : BLOCK)
#define MEMBER (TEAM > 1 ? (int)get_local_id(0) / SPACING % TEAM : 0)
#define TEAM_NUMBER (BLOCK > 1 ? (int)get_local_id(0) / (ALONG_ROWS ? TEAM : 1) % BLOCK : 0)

#if TEAM > 1
#define MEET barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define MEET ((void)0)
#endif

/* Runs what follows for each of this team's tasks. A team that is spare gets a task past the last,
 * and must touch no memory. The members meet at the end: a compiler that runs them in turn may
 * otherwise give them all the last branch of the first. */
#if FOR_CPU
#define FOR_EACH_TASK(task, tasks)                                                                 \
    for (IDX task = share_of(tasks).first, end = share_of(tasks).end; task < end; task++)
#else
#define FOR_EACH_TASK(task, tasks)                                                                 \
    for (IDX task = group_index() * BLOCK + TEAM_NUMBER, is_due = group_index() * BLOCK < (tasks); \
         is_due; is_due = 0, MEET)
#endif

#define FOR_EACH_LANE(lane)                                                                        \
    UNROLLED                                                                                       \
    for (ARRAY_INDEX lane = 0; lane < LANES; lane++)

#define MOST_EXCHANGED MAX(LANES, SEVERAL *FIELDS)
#define FOR_EACH_VALUE(i, count)                                                                   \
    UNROLLED                                                                                       \
    for (ARRAY_INDEX i = 0; i < MOST_EXCHANGED; i++)                                               \
        if ((int)i >= (count)) {                                                                   \
        } else

INLINE WORK exchanged_in_registers(WORK mine, uint distance)
{
#if WORK_BYTES == 8
    const uint2 words = as_uint2(mine);
    return JOIN(as_, WORK)((uint2)(EXCHANGED(words.x, distance), EXCHANGED(words.y, distance)));
#elif WORK_BYTES == 4
    return JOIN(as_, WORK)(EXCHANGED(as_uint(mine), distance));
#else
    return mine;
#endif
}

/* The values of the member whose number differs by these bits. */
INLINE void exchange(const job_t *job, const WORK *mine, WORK *theirs, int count, int bits)
{
#if TEAM > 1
    const int item = (int)get_local_id(0), distance = bits * SPACING;
    if (distance < SUB_GROUP) {
        FOR_EACH_VALUE (i, count)
            theirs[i] = exchanged_in_registers(mine[i], (uint)distance);
        return;
    }
    FOR_EACH_VALUE (i, count)
        job->shared_lanes[(int)i * GROUP + item] = mine[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_VALUE (i, count)
        theirs[i] = job->shared_lanes[(int)i * GROUP + (item ^ distance)];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

/* Turns each value into the team's total, and gives the sum over the members before this one. */
INLINE void scan_team(const job_t *job, WORK *totals, WORK *before, int count)
{
    FOR_EACH_VALUE (i, count)
        before[i] = 0;
    for (int bit = 1; bit < TEAM; bit *= 2) {
        WORK theirs[MOST_EXCHANGED];
        exchange(job, totals, theirs, count, bit);
        FOR_EACH_VALUE (i, count) {
            before[i] += MEMBER & bit ? theirs[i] : (WORK)0;
            totals[i] += theirs[i];
        }
    }
}

#define SUM_OR_LEAST(adds, a, b) ((adds) ? (a) + (b) : MIN(a, b))

/* Turns each value into the sum or the least of the team's. */
INLINE void fold_team_each(const job_t *job, WORK *values, int count, bool adds)
{
    for (int bit = 1; bit < TEAM; bit *= 2) {
        WORK theirs[MOST_EXCHANGED];
        exchange(job, values, theirs, count, bit);
        FOR_EACH_VALUE (i, count)
            values[i] = SUM_OR_LEAST(adds, values[i], theirs[i]);
    }
}

INLINE WORK fold_team(const job_t *job, WORK mine, bool adds)
{
    WORK values[MOST_EXCHANGED];
    values[0] = mine;
    fold_team_each(job, values, 1, adds);
    return values[0];
}

/* A GPU's compiler may shuffle through memory. */
INLINE WORK fold_lanes(work_t lanes, bool adds)
{
#if FOR_CPU
    UNROLLED
    for (int left = LANES; left > 1; left /= 2) {
        const work_t even = EVERY_OTHER_LANE(WORK, lanes, lanes, 0),
                     odd = EVERY_OTHER_LANE(WORK, lanes, lanes, 1);
        lanes = SUM_OR_LEAST(adds, even, odd);
    }
    return FIRST_LANE(lanes);
#else
    WORK each[LANES], total = FIRST_LANE(lanes);
    STORE(private, WORK, each, lanes);
    FOR_EACH_LANE (lane)
        total = lane > 0 ? SUM_OR_LEAST(adds, total, each[lane]) : total;
    return total;
#endif
}

/* The sum or the least over all the lanes and members that share a line, in each of them. */
INLINE work_t fold_line(const job_t *job, work_t mine, bool adds)
{
    if (ALONG_ROWS)
        return (work_t)fold_team(job, fold_lanes(mine, adds), adds);
    WORK lanes[LANES];
    STORE(private, WORK, lanes, mine);
    fold_team_each(job, lanes, LANES, adds);
    return LOAD(private, WORK, lanes);
}

#define sum_of_line(job, mine) fold_line(job, mine, true)
#define least_of_line(job, mine) fold_line(job, mine, false)
