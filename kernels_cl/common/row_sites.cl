/* Where the elements of a normalization's row lie. Lanes run along a row with ALONG_ROWS, and else
 * across a slot's rows.
 * Needs ALONG_ROWS; RUN_OUT_STRIDE, and for each of RUN_AXES, RUNS_OUTPUT_n. */

/* The element that is `steps` further along its run. */
INLINE site_t moved(const job_t *job, site_t site, IDX steps)
{
    site.input = advanced(site.input, steps, RUN_STRIDE);
    site.output += steps * RUN_OUT_STRIDE;
    return site;
}

#define ADD_RUNS(n, index)                                                                         \
    site.input += (index)*RUNS_INPUT_##n, site.output += (index)*RUNS_OUTPUT_##n;
#define INNER_MAPPED_AXIS(n) ADD_RUNS(n, MOD(run, RUNS_SIZE_##n)) run = DIV(run, RUNS_SIZE_##n);
#define LAST_MAPPED_AXIS(n) ADD_RUNS(n, run)

/* An element of the row that starts at `site`. */
INLINE site_t site_at(const job_t *job, site_t site, IDX position)
{
#if MANY_RUNS
    IDX run = DIV(position, RUN);
    position -= run * RUN;
    RUN_AXES(INNER_MAPPED_AXIS, LAST_MAPPED_AXIS);
#endif
    return moved(job, site, position);
}
