/* Vectors in OpenCL C 1.2 alone. */

#define VECTOR(T) JOIN(T, LANES)
#define CONVERT(T, v) JOIN(convert_, VECTOR(T))(v)
#define REINTERPRET(T, v) JOIN(as_, VECTOR(T))(v)
#define LOAD(space, T, p) JOIN(vload, LANES)(0, p)
#define STORE(space, T, p, v) JOIN(vstore, LANES)(v, 0, p)
#define PREFETCH(p)
/* Indexing a vector at run time would move it out of a GPU's registers. */
#define EACH_PARTIAL_LANE UNROLLED
#define IS_KNOWN(v) false

/* A conversion that changes nothing and costs nothing, but hides constants from Oclgrind. With them
 * it can widen a true comparison to 255, or take a choice of lanes for an uninitialised read. */
#define CONSTANT(T, v) CONVERT(T, v)

/* Oclgrind takes .even and .odd for uninitialised reads too. */
#define LANE_MASK_1 uchar
#define LANE_MASK_2 ushort
#define LANE_MASK_4 uint
#define LANE_MASK_8 ulong
#define LANE_MASK JOIN(LANE_MASK_, WORK_BYTES)
#define EVERY_OTHER_LANE(a, b, first)                                                              \
    shuffle2(a, b, (VECTOR(LANE_MASK))(EACH_LANE((LANE_MASK))) * (LANE_MASK)2 + (LANE_MASK)(first))
