/* Names that every fragment uses. The host defines LANES and these scalar types before it:
 *   ELEM   an element in memory          VALUE  an element once decoded
 *   TERM   what a fold feeds its state   WORK   a field of that state
 *   IDX    offsets                       COUNT  sizes of windows, padding included
 *   INDEX  an index in memory            POSITION  where an element lies, for indices */

/* Conditions on the host's constants are meant, and Oclgrind ignores -w. */
#pragma clang diagnostic ignored "-Wconstant-logical-operand"

#define INLINE static inline __attribute__((always_inline))
/* PoCL unrolls no loop unless it is told to. */
#define UNROLLED _Pragma("unroll")

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

/* Unlike the built-ins, these take mixed integer types and vectors of any width. With a NaN on
 * either side they give b. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))

#define EACH_OF_1(F, n) F(n)
#define EACH_OF_2(F, n) F(n), F(n + 1)
#define EACH_OF_4(F, n) EACH_OF_2(F, n), EACH_OF_2(F, n + 2)
#define EACH_OF_8(F, n) EACH_OF_4(F, n), EACH_OF_4(F, n + 4)
#define EACH_OF_16(F, n) EACH_OF_8(F, n), EACH_OF_8(F, n + 8)
#define EACH_OF_32(F, n) EACH_OF_16(F, n), EACH_OF_16(F, n + 16)
#define EACH_OF_64(F, n) EACH_OF_32(F, n), EACH_OF_32(F, n + 32)
/* F(0), F(1), ... for each lane. */
#define EACH_LANE(F) JOIN(EACH_OF_, LANES)(F, 0)

#define SPLAT(T, x) CONSTANT(T, (VECTOR(T))((T)(x)))
#define LANE_NUMBERS(T) CONSTANT(T, (VECTOR(T))(EACH_LANE((T))))
