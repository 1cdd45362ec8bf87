/* The kernels around add_piece. A line that is split takes two launches. The first leaves the total
 * of each piece but the last in scratch. The second adds up those before a piece, and goes on from
 * there. A CPU writes the first piece in the first launch, so that one piece fewer is read twice.
 * Needs SHARED_COUNT. */

#define EARLY_PIECES (SPLITS && FOR_CPU)

/* Neighbouring tasks are neighbouring slots. */
INLINE void do_task(const job_t *job, IDX task, IDX first_piece, IDX pieces, bool writes,
                    bool is_first_launch)
{
    const bool is_spare = BLOCK > 1 && task >= SLOTS * pieces;
    const IDX piece = SPLITS && !is_spare ? task / SLOTS : 0;
    add_piece(job, is_spare ? SLOTS : task - piece * SLOTS, first_piece + piece, writes,
              is_first_launch);
}

#if SPLITS
INLINE void add_up_skeleton(const job_t *job)
{
    FOR_EACH_TASK (task, SLOTS * (PIECES - 1)) {
        if (EARLY_PIECES && task < SLOTS)
            add_piece(job, task, 0, true, true);
        else
            do_task(job, task, 0, PIECES - 1, false, true);
    }
}

KERNEL(add_up, GROUP, SHARED_COUNT)
#endif

INLINE void scan_skeleton(const job_t *job)
{
    FOR_EACH_TASK (task, SLOTS * (PIECES - EARLY_PIECES))
        do_task(job, task, EARLY_PIECES, PIECES - EARLY_PIECES, true, false);
}

KERNEL(scan, GROUP, SHARED_COUNT)
