/* A work-item that makes TILE_H or TILE_W neighbouring outputs along an axis, from evenly spaced
 * windows, reads each pixel behind them once. */

/* Along an axis a work-item reads `lines`: the pixels from its first tap to its last where windows
 * overlap, and else each window's taps in turn. */
#define OVERLAPS(A) (A##_DILATION == 1 && A##_STRIDE < A##_KERNEL)
#define LINES_APART(A) (OVERLAPS(A) ? A##_STRIDE : A##_KERNEL)
#define LINES(A) ((TILE_##A - 1) * LINES_APART(A) + A##_KERNEL)
#define TAP_OF(A, output, line) ((line) - (output)*LINES_APART(A))
#define HOLDS(A, output, line)                                                                     \
    (TAP_OF(A, output, line) >= 0 && TAP_OF(A, output, line) < A##_KERNEL)
#define PIXEL_OF(A, first_output, line)                                                            \
    ((first_output)*A##_STRIDE - A##_BEFORE +                                                      \
     (OVERLAPS(A) ? (line)                                                                         \
                  : (line) / A##_KERNEL * A##_STRIDE + (line) % A##_KERNEL * A##_DILATION))
/* A tap in the padding reads the nearest pixel, which is in its window if that has no gaps. */
#define NEAREST(A, at)                                                                             \
    (A##_PADDED ? MAX(MIN(at, A##_IN - 1), 0) : TILE_##A > 1 ? MIN(at, A##_IN - 1) : (at))
#define COUNTS(A, at) (!A##_PADDED || (IDEMPOTENT && A##_DILATION == 1) || NEAREST(A, at) == (at))
