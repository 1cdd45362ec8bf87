/* An input and an output that may be images, of pixels of four elements. No struct can hold an
 * image, so it is passed beside the job. A vector is one pixel, or has one lane.
 *
 * Needs INPUT_IS_IMAGE and OUTPUT_IS_IMAGE, with their IN_PIXEL_BYTES and OUT_PIXEL_BYTES;
 * OUTPUT_DECODE; and GATHERS_PIXELS, if a pixel of the output is not one work-item's to write. The
 * results then wait in scratch, from the size OUTPUT_START on. */

INLINE int2 coordinates_of(long origin, IDX at, int width)
{
    const uint pixel = (uint)(origin + (at >> 2));
    return (int2)((int)(pixel % (uint)width), (int)(pixel / (uint)width));
}

#if INPUT_IS_IMAGE
#define INPUT_OBJECT read_only image2d_t
#define INPUT_BUFFER ((const global uchar *)0)

INLINE elem_t read_input(const job_t *job, INPUT_OBJECT input, place_t place, int lanes)
{
    const IDX at = IN_INPUT(place);
    const float4 pixel =
        read_imagef(input, coordinates_of(job->arguments.offsets[0] / IN_PIXEL_BYTES, at,
                                          get_image_width(input)));
#if LANES == 4
    return pixel;
#else
    return at & 2 ? (at & 1 ? pixel.w : pixel.z) : (at & 1 ? pixel.y : pixel.x);
#endif
}
#else
#define INPUT_OBJECT const global uchar *
#define INPUT_BUFFER input
#define read_input(job, input, place, lanes) load_input(job, place, lanes)
#endif

#if OUTPUT_IS_IMAGE
#define OUTPUT_OBJECT write_only image2d_t
#define OUTPUT_BUFFER ((global uchar *)0)
#define WAITING(job, at) ((global float *)(job)->scratch + ((at)-OUTPUT_START))

/* The rest of the pixel is 0. */
INLINE void write_pixel(const job_t *job, OUTPUT_OBJECT output, IDX at, float4 pixel, int lanes)
{
    write_imagef(
        output,
        coordinates_of(job->arguments.offsets[1] / OUT_PIXEL_BYTES, at, get_image_width(output)),
        (float4)(pixel.x, lanes > 1 ? pixel.y : 0, lanes > 2 ? pixel.z : 0,
                 lanes > 3 ? pixel.w : 0));
}

/* Halves are rounded already, since a device may round them toward zero. */
INLINE void write_output(const job_t *job, OUTPUT_OBJECT output, IDX at, out_t results, int lanes)
{
    float values[4] = {0};
    STORE(private, float, values, OUTPUT_DECODE(results));
#if GATHERS_PIXELS
    SHORT_LOOP (lane, LANES, lanes)
        *WAITING(job, at + lane * OUT_STEP) = values[lane];
#else
    if (OUT_IS_PACKED)
        write_pixel(job, output, at, (float4)(values[0], values[1], values[2], values[3]), lanes);
    else
        SHORT_LOOP (lane, LANES, lanes)
            write_pixel(job, output, at + lane * OUT_STEP, (float4)values[lane], 1);
#endif
}
#else
#define OUTPUT_OBJECT global uchar *
#define OUTPUT_BUFFER output
#define write_output(job, output, at, results, lanes) store_output(job, at, results, 0, lanes)
#endif

#define IMAGE_KERNEL(name, group, shared_count)                                                    \
    ENTRY_HEAD(name, group, INPUT_OBJECT, OUTPUT_OBJECT)                                           \
    {                                                                                              \
        START_JOB(INPUT_BUFFER, OUTPUT_BUFFER, shared_count, false);                               \
        name##_skeleton(&job, input, output);                                                      \
    }
