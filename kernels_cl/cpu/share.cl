/* A CPU work-item takes a run of neighbouring tasks, so that it reads memory in order. */

INLINE IDX first_task(const job_t *job)
{
    return (IDX)get_global_id(0) * (IDX)job->arguments.share;
}

INLINE IDX end_of_tasks(const job_t *job, IDX tasks)
{
    return MIN(first_task(job) + (IDX)job->arguments.share, tasks);
}
