/* Folding across a team: `size` work-items, a power of two, `spacing` apart in their work-group.
 * Every work-item of the group must make the call, and member 0 gets its team's total. One that is
 * in no team passes a `member` of `size` or more. A member's lanes have all seen as many elements,
 * unless some are absent. Needs SUB_GROUP, the work-items that can exchange
 * registers, or 1. */

/* A tree in local memory, until only `left` members hold anything. */
INLINE acc_t fold_team_down_to(const job_t *job, acc_t acc, int member, int size, int spacing,
                               int left, bool are_alike)
{
    local acc_t *mine = job->shared + get_local_id(0);
    for (int half_size = size / 2; half_size >= left; half_size /= 2) {
        if (member >= half_size && member < 2 * half_size)
            acc_keep_local(mine, acc);
        barrier(CLK_LOCAL_MEM_FENCE);
        /* The next round writes other entries than this one reads, so one barrier is enough. */
        if (member < half_size) {
            const acc_t other = acc_weighed_alike(acc_kept_local(mine + half_size * spacing));
            acc = acc_alike(are_alike, acc_combine(acc_weighed_alike(acc), other));
        }
    }
    return acc;
}

INLINE acc_t fold_team(const job_t *job, acc_t acc, int member, int size, int spacing)
{
    return fold_team_down_to(job, acc, member, size, spacing, 1, false);
}

/* The fold of every lane of a team of neighbours, in each lane. With FOLDS_LANES, each member's
 * lanes hold theirs already. */
INLINE acc_t fold_team_and_lanes(const job_t *job, acc_t acc, int member, int size)
{
    acc = acc_alike(true, FOLDS_LANES ? acc : acc_across_lanes(acc));
    acc = fold_team_down_to(job, acc, member, size, 1, SUB_GROUP, true);
    for (int distance = MIN(size, SUB_GROUP) / 2; distance > 0; distance /= 2) {
        acc_t other;
        FOR_EACH (i, FIELDS) {
            uint words[WORDS_IN(WORK)];
            TO_WORDS(WORK, words, acc.field[i]);
            FOR_EACH (at, CEIL_DIV((int)sizeof(WORK), 4))
                words[at] = EXCHANGED(words[at], (uint)distance);
            FROM_WORDS(WORK, other.field[i], words);
        }
        acc = acc_alike(true, acc_combine(acc, other));
    }
    return acc;
}
