/* For probe.cl. This follows each fragment of parts/, and makes the function folded_PART of it,
 * which folds two words and mixes the terms into one. Then it makes way for the next. */

INLINE uint JOIN(folded_, PART)(uint a, uint b)
{
    uint words[SPREAD], mixed = 0;
    FOR_EACH (i, SPREAD)
        words[i] = combine_spread(spread(a, i), spread(b, i));
    TERM terms[4] = {0};
    terms_of_spread(words, terms);
    FOR_EACH (i, 4)
        mixed = mixed * MIXER + terms[i];
    return mixed;
}

#undef PART
#undef SPREAD
#undef NEUTRAL_WORD
#undef SIGN_BITS
