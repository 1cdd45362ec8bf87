/* Tries each primitive that the fast paths trust. host/recipe/probe.c judges the answers, and gives
 * the number of each row of LANES words as ROW_NAME. Each work-item has its own questions. */

#define ANSWERS(name) (answers + ROW_##name * LANES)
#define ANSWER(name, vector) STORE(global, uint, ANSWERS(name), REINTERPRET(uint, vector))

INLINE void try_shuffles(const global uint *questions, global uint *answers)
{
    const uint item = get_global_id(0);
    UNROLLED
    for (uint i = 0, distance = 1; distance < ITEMS; i++, distance *= 2) {
        uint word = questions[(item ^ distance) * QUESTIONS + i];
        if (distance < SUB_GROUP && distance < get_local_size(0))
            word = EXCHANGED(questions[item * QUESTIONS + i], distance);
        ANSWERS(SHUFFLES)[i] = word;
    }
}

INLINE void try_lane_permutes(VECTOR(uint) words, global uint *answers)
{
    const VECTOR(int) lanes = REINTERPRET(int, words);
    const VECTOR(uchar) bytes = CONVERT(uchar, words), others = CONVERT(uchar, words >> 8);
    ANSWER(PERMUTED, PERMUTE(int, lanes, lanes >> 8 & 15));
    ANSWER(ODD_LANES, EVERY_OTHER_LANE(int, lanes, ~lanes, 1));
    ANSWER(EVEN_BYTES, CONVERT(uint, EVERY_OTHER_LANE(uchar, bytes, others, 0)));
#ifndef DISTRUSTS_LANE_PERMUTES
    const uint4 picks = words.s0123 >> 8;
    vstore4(shuffle(words.s0123, picks), 0, ANSWERS(SHORT_PERMUTES));
    vstore4(shuffle2(words.s0123, words.s4567, picks), 1, ANSWERS(SHORT_PERMUTES));
#endif
}

INLINE void try_words(const global uint *words, global uint *answers)
{
    ROLLED
    for (int i = 0; i < LANES; i++) {
        const uint a = words[i], b = words[(i + 1) % LANES];
        ANSWERS(BYTE_SIGNS)[i] = SIGNS_OF_BYTES(a);
        ANSWERS(HALF_SIGNS)[i] = SIGNS_OF_HALVES(a);
#ifndef DISTRUSTS_PACKED_ARITHMETIC
        ANSWERS(GREATER_BYTES)[i] = folded_byte_extreme(a, b);
        ANSWERS(BYTE_SUMS)[i] = folded_byte_sum(a, b);
        ANSWERS(GREATER_HALVES)[i] = folded_half_extreme(a, b);
#endif
    }
}

/* The widths that types/f16.cl uses for fewer lanes. */
INLINE void try_few_halves(VECTOR(ushort) stored, VECTOR(float) values, global uint *answers)
{
#ifndef DISTRUSTS_HALF_CONVERSION
    union {
        VECTOR(ushort) lanes;
        uchar bytes[2 * LANES];
    } halves = {stored};
  private
    half *at = (private half *)halves.bytes;
    ANSWER(FEW_WIDENED, (float16)(vload_half8(0, at), vload_half4(2, at), vload_half2(6, at),
                                  vload_half(14, at), vload_half(15, at)));
    vstore_half8_rte(values.lo, 0, at);
    vstore_half4_rte(values.s89ab, 2, at);
    vstore_half2_rte(values.scd, 6, at);
    vstore_half_rte(values.se, 14, at);
    vstore_half_rte(values.sf, 15, at);
    ANSWER(FEW_NARROWED, CONVERT(uint, halves.lanes));
#endif
}

INLINE void try_division(const global uint *words, global uint *answers)
{
    const VECTOR(uint) bits = LOAD(global, uint, words);
    const VECTOR(float) parts = REINTERPRET(float, bits >> 8 | 0x3f000000U);
    const VECTOR(float) wholes = REINTERPRET(float, (bits & 0xffffffU) | 0x41000000U);
    ANSWER(FRACTIONS, FRACTION_OF(parts, wholes));
    ANSWER(QUOTIENTS, parts / wholes);
#ifndef DISTRUSTS_DIVISION
    const long packed = (long)words[AT_RECIPROCAL + 1] << 32 | words[AT_RECIPROCAL];
    ROLLED
    for (int i = 0; i < LANES; i++)
        ANSWERS(WHOLE_QUOTIENTS)[i] = quotient_by(words[i] >> 1, packed);
#endif
}

kernel KERNEL_HINTS void probe(const global uint *questions, global uint *all_answers)
{
    const global uint *words = questions + get_global_id(0) * QUESTIONS;
    global uint *answers = all_answers + get_global_id(0) * ROWS * LANES;
    const VECTOR(uint) vector = LOAD(global, uint, words);
    const VECTOR(float) values = REINTERPRET(float, LOAD(global, uint, words + AT_FLOATS));
    try_shuffles(questions, answers);
    try_lane_permutes(vector, answers);
    try_words(words, answers);
    ANSWER(WIDENED, from_f16(CONVERT(ushort, vector)));
    ANSWER(NARROWED, CONVERT(uint, to_f16(values)));
    try_few_halves(CONVERT(ushort, vector), values, answers);
    try_division(words, answers);
    ROLLED
    for (int i = 0; i < LANES; i++)
        ANSWERS(EXPONENTIALS)[i] = as_uint(exponential_to_zero(-0x1p-12f * (words[i] >> 16)));
}
