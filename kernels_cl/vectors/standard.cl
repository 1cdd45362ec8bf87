/* Vectors in OpenCL C 1.2 alone. */

#define VECTOR(T) JOIN(T, LANES)
#define CONVERT(T, v) JOIN(convert_, VECTOR(T))(v)
#define REINTERPRET(T, v) JOIN(as_, VECTOR(T))(v)
#define LOAD(space, T, p) JOIN(vload, LANES)(0, p)
#define STORE(space, T, p, v) JOIN(vstore, LANES)(v, 0, p)
#define PREFETCH(p)
/* Indexing a vector at run time would move it out of a GPU's registers. */
#define EACH_PARTIAL_LANE UNROLLED
#define FOR_EACH_LANE_BETWEEN(lane, from, to)                                                      \
    SHORT_LOOP (lane, LANES, to)                                                                   \
        if (lane >= from)
#define IS_KNOWN(v) false
#define FIRST_LANE(v) ((v).s0)
#define ANY_LANE any
#define RARELY(condition) (condition)

/* A conversion that changes nothing and costs nothing, but hides constants from Oclgrind. With them
 * it can widen a true comparison to 255, or take a choice of lanes for an uninitialised read. */
#define CONSTANT(T, v) CONVERT(T, v)

/* Oclgrind takes .even and .odd for uninitialised reads too. */
#define LANE_MASK_char uchar
#define LANE_MASK_uchar uchar
#define LANE_MASK_short ushort
#define LANE_MASK_ushort ushort
#define LANE_MASK_int uint
#define LANE_MASK_uint uint
#define LANE_MASK_float uint
#define LANE_MASK_long ulong
#define LANE_MASK_ulong ulong
#define LANE_MASK_double ulong

#ifdef DISTRUSTS_LANE_PERMUTES
#define DEFINE_PICKED(T)                                                                           \
    INLINE VECTOR(T) picked_##T(VECTOR(T) a, VECTOR(T) b, VECTOR(LANE_MASK_##T) picks)             \
    {                                                                                              \
        T both[2 * LANES], picked[LANES];                                                          \
        LANE_MASK_##T places[LANES];                                                               \
        STORE(private, T, both, a);                                                                \
        STORE(private, T, both + LANES, b);                                                        \
        STORE(private, LANE_MASK_##T, places, picks);                                              \
        SHORT_LOOP (lane, LANES, LANES)                                                            \
            picked[lane] = both[places[lane] % (2 * LANES)];                                       \
        return LOAD(private, T, picked);                                                           \
    }
DEFINE_PICKED(char)
DEFINE_PICKED(uchar)
DEFINE_PICKED(short)
DEFINE_PICKED(ushort)
DEFINE_PICKED(int)
DEFINE_PICKED(uint)
DEFINE_PICKED(long)
DEFINE_PICKED(ulong)
DEFINE_PICKED(float)
#if USES_DOUBLES
DEFINE_PICKED(double)
#endif
#define PICKED(T, v, picks) JOIN(picked_, T)(v, v, picks)
#define PICKED_OF_TWO(T, a, b, picks) JOIN(picked_, T)(a, b, picks)
#else
#define PICKED(T, v, picks) shuffle(v, picks)
#define PICKED_OF_TWO(T, a, b, picks) shuffle2(a, b, picks)
#endif

#define EVERY_OTHER_OF(M, first) ((VECTOR(M))(EACH_LANE((M))) * (M)2 + (M)(first))
#define EVERY_OTHER_LANE(T, a, b, first)                                                           \
    PICKED_OF_TWO(T, a, b, EVERY_OTHER_OF(JOIN(LANE_MASK_, T), first))
#define PERMUTE(T, v, picks) PICKED(T, v, CONVERT(JOIN(LANE_MASK_, T), picks))

#define LOAD_CHUNK(space, p) as_uint4(vload16(0, (const space uchar *)(p)))
#define STORE_CHUNK(space, p, v) vstore16(as_uchar16(v), 0, (space uchar *)(p))
#define PICK_LANES(T, a, b, F) PICKED_OF_TWO(T, a, b, (VECTOR(T))(EACH_LANE(F)))
#define SPLIT_BYTES(T, units, vectors)                                                             \
    (vectors)[0] = REINTERPRET(T, convert_uchar16(units)),                                         \
    (vectors)[1] = REINTERPRET(T, convert_uchar16((units) >> 8))
