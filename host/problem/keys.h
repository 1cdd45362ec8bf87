/* The keys of the problem language, in the order they print. */
#ifndef CLP_KEYS_H
#define CLP_KEYS_H

#include "problem/operands.h"

typedef enum clp_key_form {
    CLP_FORM_WORD,    /* an enum, by name */
    CLP_FORM_FLAG,    /* bool */
    CLP_FORM_COUNT,   /* a positive int64_t; with a has_ flag, it may be 0 */
    CLP_FORM_REAL,    /* double */
    CLP_FORM_SPATIAL, /* int64_t for each spatial axis */
    CLP_FORM_TYPE,
    CLP_FORM_STRIDES,
    CLP_FORM_BROADCAST, /* an operand's shape, of the input's rank */
    CLP_FORM_SHAPE,
    CLP_FORM_KERNEL,
    CLP_FORM_PAD,
    CLP_FORM_AXES,
    CLP_FORM_CLAMP,
    CLP_FORM_QUANT, /* a scale, and the zero point after it */
} clp_key_form;

#define CLP_MAX_WORDS 5
#define CLP_MAX_KEYS 64

typedef struct clp_key {
    const char *name;
    clp_key_form form;
    clp_role role; /* the tensor that it describes */
    size_t offset;
    size_t has; /* the offset of the flag which says that it is given; 0 if it has none */
    const char *words[CLP_MAX_WORDS];
} clp_key;

/* Ends with a NULL name. A key's value may depend on those before it. */
extern const clp_key clp_keys[];

static inline void *clp_key_field(const clp_key *key, const clpool_problem *problem)
{
    return (char *)problem + key->offset;
}

/* The flag which says that a key is given: a has_ field, or the key's own. */
static inline bool *clp_key_flag(const clp_key *key, const clpool_problem *problem)
{
    return (bool *)problem + (key->has ? key->has : key->offset);
}

/* For the keys of operands, and others that have a flag. */
static inline bool clp_key_is_given(const clp_key *key, const clpool_problem *problem)
{
    return key->form == CLP_FORM_TYPE ? *(const clpool_type *)clp_key_field(key, problem) != 0
                                      : *clp_key_flag(key, problem);
}

/* The first key of that operand, which asks for it. */
const clp_key *clp_operand_key(clp_role role);
/* Its key of that form, if it has one and the problem gives it; otherwise NULL. */
const clp_key *clp_given_key(const clpool_problem *problem, clp_role role, clp_key_form form);

/* NULL if the key has no such value. */
static inline const char *clp_key_word(const clp_key *key, int value)
{
    return value >= 0 && value < CLP_MAX_WORDS ? key->words[value] : NULL;
}

#endif
