/* Long folds in LEVELS tiers, each passing its total up after 16 additions, so that rounding error
 * grows with the logarithm of the length. Exact folds have one tier. Tiers are `spacing` apart. */

INLINE void cascade_start(acc_t *tiers, int spacing)
{
    UNROLLED
    for (int level = 0; level < LEVELS; level++)
        tiers[level * spacing] = acc_identity();
}

/* `added` counts the additions so far, this one included. */
INLINE void cascade_add(acc_t *tiers, int spacing, IDX added, acc_t acc)
{
    tiers[0] = acc_combine(tiers[0], acc);
    bool carries = true;
    UNROLLED
    for (int level = 1; level < LEVELS; level++) {
        carries = carries && (added >> (4 * level - 4) & 15) == 0;
        if (carries) {
            tiers[level * spacing] =
                acc_combine(tiers[level * spacing], tiers[(level - 1) * spacing]);
            tiers[(level - 1) * spacing] = acc_identity();
        }
    }
}

INLINE acc_t cascade_total(const acc_t *tiers, int spacing)
{
    acc_t total = tiers[0];
    UNROLLED
    for (int level = 1; level < LEVELS; level++)
        total = acc_combine(total, tiers[level * spacing]);
    return total;
}
