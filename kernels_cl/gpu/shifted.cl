/* Vectors that start at any element. Each is cut out of the two aligned ones that cover it, unless
 * those would reach outside the input. Only the first USED_LANES of a vector need be in the input.
 * Needs; USED_LANES, and FIRST_COVERED and LAST_COVERED, the offsets between which they do not. */

#define COVER_WORDS WORDS_IN(ELEM)

/* Moves `words` down by so many bytes, fewer than a vector has. */
INLINE void shift_words(uint *words, uint bytes)
{
    FOR_EACH (round, 2) {
        const int by = 2 >> round;
        FOR_EACH (i, 2 * COVER_WORDS) {
            /* Read before the choice, or a compiler may choose between their addresses. */
            const uint kept = words[i], moved = words[MIN(i + by, 2 * COVER_WORDS - 1)];
            words[i] = by < COVER_WORDS && bytes & 4 * by ? moved : kept;
        }
    }
    FOR_EACH (i, COVER_WORDS)
        if (ELEM_BYTES < 4)
            words[i] = (uint)(upsample(words[i + 1], words[i]) >> (bytes & 3) * 8);
}

#undef load_batch
INLINE void load_batch(const job_t *job, raw_t *raws, const place_t *places)
{
    bool are_covered = true;
    FOR_EACH (i, SEVERAL)
        are_covered &=
            (IN_INPUT(places[i]) >= FIRST_COVERED) & (IN_INPUT(places[i]) <= LAST_COVERED);
    if (are_covered) {
        uint words[SEVERAL][2 * COVER_WORDS], bits = 0;
        FOR_EACH (i, SEVERAL) {
            const IDX at = IN_INPUT(places[i]) - lanes_past_vector(job, IN_INPUT(places[i]));
            LOAD_INPUT_WORDS(job, at, words[i], sizeof(elem_t));
            LOAD_INPUT_WORDS(job, at + LANES, words[i] + COVER_WORDS, sizeof(elem_t));
            bits |= words[i][0] | words[i][COVER_WORDS];
        }
        HOLD_LOADS(job, bits);
        FOR_EACH (i, SEVERAL) {
            shift_words(words[i], lanes_past_vector(job, IN_INPUT(places[i])) * ELEM_BYTES);
            FOR_EACH (at, COVER_WORDS)
                raws[i].word[at] = words[i][at];
        }
    } else {
        FOR_EACH_IN_ARRAY (i, SEVERAL) {
            const elem_t stored = load_input(job, places[i], (int)USED_LANES);
            TO_WORDS(ELEM, raws[i].word, stored);
            HOLD_LANES(job, raws[i].word, COVER_WORDS);
        }
    }
#if HAS_MASK
    FOR_EACH_IN_ARRAY (i, SEVERAL)
        raws[i].mask = CONVERT(MASK_LANE, load_mask(job, places[i], (int)USED_LANES));
#endif
}
