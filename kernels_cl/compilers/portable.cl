/* What a compiler's own fragment may replace, in the form that always works. Those fragments come
 * first, and each is empty under any other compiler. A hook that changes a result needs a row in
 * probe.cl.
 *
 *   hook                 nvidia  amd  intel  pocl  mesa
 *   INLINE                                         x
 *   GROUP_SIZE_IS          x                  x
 *   KERNEL_HINTS                        x
 *   WITHOUT_PADDING                                x
 *   ARRAY_INDEX                                    x
 *   EXCHANGED              x      x     x
 *   SIGNS_OF_BYTES         x
 *   SIGNS_OF_HALVES        x
 *   FRACTION_OF                         x
 *   TRUSTS_NATIVE_EXP2     x
 *   UNPACK_HALVES          x
 *   FROM_HALVES, TO_HALVES                         x
 *   HOLD_LOADS             x
 *   HOLD_INDEX_LOADS       x      x
 *   HOLD_LANES                                     x
 *   HOLD_FOLD                     x
 *   HOLD_ARGUMENTS                x
 *   SPILLS_LONG16                       x
 *
 * The usual INLINE is in common/prelude.cl, and the usual halves are in types/f16.cl.
 *
 * Four habits serve every compiler. No struct in an array has padding, which Rusticl 22.3
 * miscompiles. Loops have their bounds written out, or AMD's keeps their arrays on the stack.
 * No loop is endless but for a return, which crashes NVIDIA's 525. No initializer gives an
 * array anything but zeros, or Mesa keeps it in memory. */

/* Conditions on the host's constants are meant, and Oclgrind ignores -w. */
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#define UNVECTORIZED _Pragma("clang loop vectorize(disable)")

/* A count of up to 256, or else 1. The mask shows LLVM that it is positive, or it assumes so in a
 * way that Oclgrind lacks. */
#define PLAINLY_POSITIVE(count) (1 + ((int)MAX((count)-1, 0) & 255))

/* What probe.cl found wrong on this driver. */
#ifdef DISTRUSTS_SHUFFLES
#undef EXCHANGED
#endif
#ifdef DISTRUSTS_BYTE_PERMUTES
#undef SIGNS_OF_BYTES
#undef SIGNS_OF_HALVES
#endif
#ifdef DISTRUSTS_DIVISION
#undef FRACTION_OF
#endif
#ifdef DISTRUSTS_EXPONENTIALS
#undef TRUSTS_NATIVE_EXP2
#endif

/* A kernel's attributes. */
#ifndef GROUP_SIZE_IS
#define GROUP_SIZE_IS(group) __attribute__((reqd_work_group_size(group, 1, 1)))
#endif
#ifndef KERNEL_HINTS
#define KERNEL_HINTS
#endif

/* For a vector of IDX, so that it leaves no padding among other fields of a struct. */
#ifndef WITHOUT_PADDING
#define WITHOUT_PADDING
#endif

/* The counter of an unrolled loop through an array. */
#ifndef ARRAY_INDEX
#define ARRAY_INDEX int
#endif

/* The word of the work-item whose number differs by these bits, within a SUB_GROUP. */
#ifndef EXCHANGED
#undef SUB_GROUP
#define SUB_GROUP 1
#define EXCHANGED(word, distance) (word)
#endif

/* Each byte of a word filled with its top bit; the lower 15 bits of each half, likewise. */
#ifndef SIGNS_OF_BYTES
#define SIGNS_OF_BYTES(word) (((word) >> 7 & 0x01010101U) * 0xff)
#define SIGNS_OF_HALVES(word) (((word) >> 15 & 0x10001U) * 0x7fffU)
#endif

/* To within a few units in the last place. */
#ifndef FRACTION_OF
#define FRACTION_OF(part, whole) ((part) / (whole))
#endif

/* Whether native_exp2 is that accurate too, down to the subnormals. */
#ifndef TRUSTS_NATIVE_EXP2
#define TRUSTS_NATIVE_EXP2 0
#endif

/* The holds change no result. They keep a compiler from moving work past them. */

/* Every load that went into these bits is issued before anything that follows. */
#ifndef HOLD_LOADS
#define HOLD_LOADS(job, bits)
#endif
#ifndef HOLD_INDEX_LOADS
#define HOLD_INDEX_LOADS(job, bits)
#endif

/* These words, of a vector that is not aligned, are loaded before any more are asked for. */
#ifndef HOLD_LANES
#define HOLD_LANES(job, words, count)
#endif

/* The word is worked out by here. */
#ifndef HOLD_FOLD
#define HOLD_FOLD(job, word)
#endif

/* A requantization's arguments are read from here on, and no earlier. */
#ifndef HOLD_ARGUMENTS
#define HOLD_ARGUMENTS(arguments)
#endif

/* Whether sixteen 64-bit lanes are better worked on a quarter at a time. */
#ifndef SPILLS_LONG16
#define SPILLS_LONG16 0
#endif
