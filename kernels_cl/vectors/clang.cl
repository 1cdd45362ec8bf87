/* Clang's own vectors, for PoCL. They can be as wide as a cache line of bytes, and their loads and
 * conversions are single operations, where PoCL's built-ins go element by element. */

#define DEFINE_VECTOR(T)                                                                           \
    typedef T T##_vector __attribute__((ext_vector_type(LANES)));                                  \
    typedef T##_vector T##_line __attribute__((aligned(64)));                                      \
    typedef T##_vector T##_unaligned __attribute__((aligned(sizeof(T))))

DEFINE_VECTOR(char);
DEFINE_VECTOR(uchar);
DEFINE_VECTOR(short);
DEFINE_VECTOR(ushort);
DEFINE_VECTOR(int);
DEFINE_VECTOR(uint);
DEFINE_VECTOR(long);
DEFINE_VECTOR(ulong);
DEFINE_VECTOR(float);
#if USES_DOUBLES
DEFINE_VECTOR(double);
#endif

#define VECTOR(T) JOIN(T, _vector)
#define CONVERT(T, v) __builtin_convertvector(v, VECTOR(T))
#define REINTERPRET(T, v) __builtin_astype(v, VECTOR(T))
#define LOAD(space, T, p) (*(const space JOIN(T, _unaligned) *)(p))
#define STORE(space, T, p, v) (*(space JOIN(T, _unaligned) *)(p) = (v))
#define PREFETCH(p) __builtin_prefetch((const void *)(size_t)(p), 0, 3)
#define EACH_PARTIAL_LANE
#define FOR_EACH_LANE_BETWEEN(lane, from, to) for (int lane = from; lane < MIN(to, LANES); lane++)
/* Whether the compiler has worked out the first lane. */
#define IS_KNOWN(v) __builtin_constant_p((v)[0])
#define CONSTANT(T, v) (v)
#define FIRST_LANE(v) ((v)[0])
#if __has_builtin(__builtin_reduce_or)
#define ANY_LANE(truths) (__builtin_reduce_or(truths) != 0)
#else
#define ANY_LANE any
#endif
#define RARELY(condition) __builtin_expect(condition, 0)
#define EVEN_LANE(lane) (2 * (lane))
#define ODD_LANE(lane) (2 * (lane) + 1)
#define EVERY_OTHER_LANE(T, a, b, first)                                                           \
    ((first) ? __builtin_shufflevector(a, b, EACH_LANE(ODD_LANE))                                  \
             : __builtin_shufflevector(a, b, EACH_LANE(EVEN_LANE)))
/* Each lane from the one that its number in `picks` names, modulo LANES. */
#define PERMUTE(T, v, picks) JOIN(permute_, T)(v, picks)

/* Clang would move the lanes one by one. */
INLINE int_vector permute_int(int_vector v, int_vector picks)
{
#if LANES == 16 && defined(__AVX512F__)
    return __builtin_ia32_permvarsi512(v, picks);
#elif LANES == 16 && defined(__AVX2__)
    const int_vector lows = (int_vector)(__builtin_ia32_permvarsi256(v.lo, picks.lo),
                                         __builtin_ia32_permvarsi256(v.lo, picks.hi));
    const int_vector highs = (int_vector)(__builtin_ia32_permvarsi256(v.hi, picks.lo),
                                          __builtin_ia32_permvarsi256(v.hi, picks.hi));
    return (picks & 8) != 0 ? highs : lows;
#else
    return __builtin_shufflevector(v, picks);
#endif
}

#define permute_float(v, picks) REINTERPRET(float, permute_int(REINTERPRET(int, v), picks))
#define permute_ushort(v, picks) CONVERT(ushort, permute_int(CONVERT(int, v), picks))
#define permute_long __builtin_shufflevector
#define permute_double __builtin_shufflevector

/* Sixteen bytes at any address, two vectors' lanes in another order, and the bytes of 16-bit lanes.
 */
typedef uint4 loose_chunk_t __attribute__((aligned(1), may_alias));
typedef uchar byte_pairs_t __attribute__((ext_vector_type(32)));
#define LOAD_CHUNK(space, p) (*(const space loose_chunk_t *)(p))
#define STORE_CHUNK(space, p, v) (*(space loose_chunk_t *)(p) = (v))
#define PICK_LANES(T, a, b, F) __builtin_shufflevector(a, b, EACH_LANE(F))
#define BYTE_OF_PAIR(n) ((n) % 16 * 2 + (n) / 16)
/* One shuffle for both halves. LLVM makes slower code of two. */
#define SPLIT_BYTES(T, units, vectors)                                                             \
    const byte_pairs_t pairs = __builtin_astype(units, byte_pairs_t);                              \
    const byte_pairs_t apart = __builtin_shufflevector(pairs, pairs, EACH_OF_32(BYTE_OF_PAIR, 0)); \
    (vectors)[0] = REINTERPRET(T, apart.lo), (vectors)[1] = REINTERPRET(T, apart.hi)

#if LANES == 16 && defined(__AVX512F__)
/* PoCL's own go eight lanes at a time. Mode 8, "no exceptions", hides the widening from LLVM, which
 * would otherwise compare the halves themselves, one by one. Mode 0 is "to nearest". */
#define FROM_HALVES(bits)                                                                          \
    __builtin_ia32_vcvtph2ps512_mask(REINTERPRET(short, bits), SPLAT(float, 0), -1, 8)
#define TO_HALVES(v)                                                                               \
    REINTERPRET(ushort, __builtin_ia32_vcvtps2ph512_mask(v, 0, SPLAT(short, 0), -1))
#endif

#if MAY_STREAM
/* A whole line of a large output goes past the caches, which saves reading it first. Such stores
 * are not ordered with the rest. Needs STREAMS. */
#define STREAMS_AT(at) ((size_t)(at) % 64 < (size_t)STREAMS)
#define STORE_WHOLE(T, at, vector)                                                                 \
    do {                                                                                           \
        if (sizeof(vector) >= 64 && STREAMS_AT(at))                                                \
            __builtin_nontemporal_store(vector, (global JOIN(T, _line) *)(at));                    \
        else                                                                                       \
            STORE(global, T, at, vector);                                                          \
    } while (0)
#ifdef __SSE__
#define FINISH_STORES __builtin_ia32_sfence()
#else
#define FINISH_STORES __atomic_thread_fence(__ATOMIC_SEQ_CST)
#endif
#endif
