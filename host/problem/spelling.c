#include "problem/spelling.h"

#include "base/arithmetic.h"
#include "problem/keys.h"
#include "problem/operators.h"

#include <string.h>

#define LONGEST_WORD 32

typedef struct alias {
    const char *theirs, *ours;
} alias;

/* Other libraries' names that look nothing like ours, or more like a wrong one. */
static const alias operator_aliases[] = {
    {"average_pool", "avg_pool"},
    {"mean_pool", "avg_pool"},
    {"average", "mean"},
    {"avg", "mean"},
    {"variance", "var"},
    {"norm", "l2"},
    {"normalize", "l2_normalize"},
    {"unpool", "max_unpool"},
    {"median", "quantile"},
    {"percentile", "quantile"},
    {"sort", "top_k"},
    {"prefix_sum", "cumsum"},
    {0},
};
static const alias key_aliases[] = {
    {"dim", "axes"},         {"dims", "axes"},           {"ksize", "kernel"},
    {"pool_size", "kernel"}, {"window", "kernel"},       {"output_size", "adaptive"},
    {"ddof", "correction"},  {"data_format", "layout"},  {"count_include_pad", "count_pad"},
    {"activation", "act"},   {"nan_policy", "skip_nan"}, {"where", "mask"},
    {"scale", "quant"},      {"zero_point", "quant"},    {0},
};

typedef struct guess {
    char word[LONGEST_WORD + 1]; /* without underscores */
    const char *name;
    int64_t score;
} guess;

static void strip_underscores(const char *word, char bare[LONGEST_WORD + 1])
{
    size_t length = 0;
    for (; *word && length < LONGEST_WORD; word++)
        if (*word != '_')
            bare[length++] = *word;
    bare[length] = '\0';
}

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static int64_t edits_between(const char *a, const char *b)
{
    int64_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    const size_t rows = strlen(a), columns = strlen(b);
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            int64_t least = (int64_t)(i + j);
            if (i && j)
                least = clp_min(edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]),
                                clp_min(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = clp_min(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    }
    return edits[rows][columns];
}

/* A slip of the fingers outranks a name within the word, as kernel is within kernel_size. */
static void consider(guess *best, const char *spelling, const char *name)
{
    char bare[LONGEST_WORD + 1];
    strip_underscores(spelling, bare);
    const int64_t length = (int64_t)strlen(bare), edits = edits_between(best->word, bare);
    int64_t score = 0;
    if (3 * edits <= length)
        score = 2 * LONGEST_WORD - edits;
    else if (length >= 3 && strstr(best->word, bare))
        score = length;
    if (score > best->score) {
        best->name = name;
        best->score = score;
    }
}

static const char *settle(guess *best, const alias *aliases)
{
    for (; aliases->theirs; aliases++)
        consider(best, aliases->theirs, aliases->ours);
    return best->name;
}

const char *clp_nearest_operator(const char *word)
{
    guess best = {0};
    strip_underscores(word, best.word);
    for (clpool_op op = 1; clp_operator_of(op); op++)
        consider(&best, clp_operator_of(op)->name, clp_operator_of(op)->name);
    return settle(&best, operator_aliases);
}

const char *clp_nearest_key(const char *word)
{
    guess best = {0};
    strip_underscores(word, best.word);
    for (const clp_key *key = clp_keys; key->name; key++)
        consider(&best, key->name, key->name);
    return settle(&best, key_aliases);
}
