/* A pool's tasks, for image.cl. Each is one vector of channels of the output. */

typedef struct {
    site_t image;
    pixel_t pixel;
    window_t window;
    IDX channel, lanes, steps, output, exists;
} task_t;

INLINE task_t task_at(const job_t *job, IDX index)
{
    task_t task;
    task.channel = index % VECTORS * LANES;
    task.lanes = MIN(CHANNELS - task.channel, LANES);
    task.pixel = pixel_at(job, index / VECTORS);
    task.exists = task.pixel.image < IMAGES;
    task.image = site_of(job, task.pixel.image);
    task.window = window_of(job, task.pixel);
    task.steps = task.window.d.count * task.window.h.count * task.window.w.count;
    task.output = output_offset_of(job, task.image, task.pixel, task.channel);
    return task;
}

/* Sets where a step's vector lies, and its positions. Returns the lanes that mean anything. */
INLINE int find_step(const job_t *job, task_t task, IDX step, place_t *place, position_t *position)
{
    const spot_t spot = spot_in(task.window, step, task.window.w.count);
    const IDX x = task.window.w.first + spot.x * W_DILATION;
    *place = task.image.input + offset_of(job, spot.z, spot.y, x) + task.channel * LANE_STRIDE;
    *position = SPLAT(POSITION, position_of(job, spot.z, spot.y, x));
    return (int)task.lanes;
}

#define tally_of_task(job, task) window_tally((task).window)
#define emit_task_indices(job, acc, task)                                                          \
    emit_indices(job, acc, (task).image, (task).pixel, (task).channel, 0, (int)(task).lanes)
