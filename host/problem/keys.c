#include "problem/keys.h"

#define NAMED(key, field, kind)                                                                    \
    .name = #key, .form = CLP_FORM_##kind, .offset = CLP_IN_PROBLEM(field)
#define KEY(field, kind) NAMED(field, field, kind)
#define HAS(key) .has = CLP_IN_PROBLEM(has_##key)
/* clang-format off */
#define FLOAT_OPERAND(operand, field, ...)                                                         \
    {KEY(field, FLAG), .role = (operand)},                                                         \
    {KEY(field##_shape, BROADCAST), HAS(field##_shape), .role = (operand)},                        \
    {KEY(field##_type, TYPE), .role = (operand)},

const clp_key clp_keys[] = {
    {KEY(type, TYPE)},
    {KEY(shape, SHAPE)},
    {KEY(out_type, TYPE)},
    {KEY(layout, WORD), .words = {"nhwc", "nchw"}},
    {KEY(kernel, KERNEL)},
    {KEY(adaptive, SPATIAL)},
    {KEY(depth, COUNT)},
    {KEY(stride, SPATIAL)},
    {KEY(dilation, SPATIAL)},
    {KEY(pad, PAD), .words = {"valid", "same", "same_lower"}},
    {KEY(ceil, FLAG)},
    {KEY(count_pad, FLAG)},
    {KEY(divisor, COUNT)},
    {KEY(p, REAL)},
    {KEY(axes, AXES)},
    {KEY(keep_dims, FLAG)},
    {KEY(correction, REAL)},
    {KEY(k, COUNT), HAS(k)},
    {KEY(smallest, FLAG)},
    {KEY(q, REAL), HAS(q)},
    {KEY(exclusive, FLAG)},
    {KEY(reverse, FLAG)},
    {NAMED(mask, mask_shape, BROADCAST), HAS(mask), .role = CLP_MASK},
    {KEY(skip_nan, FLAG)},
    {KEY(eps, REAL), HAS(eps)},
    {KEY(beta, REAL), HAS(beta)},
    CLP_EACH_FLOAT_OPERAND(FLOAT_OPERAND)
    {KEY(keep_sum, FLAG), .role = CLP_SUM},
    {KEY(tie, WORD), .words = {"first", "last"}},
    {KEY(indices, FLAG), .role = CLP_INDICES},
    {KEY(index_type, WORD), .words = {"s64", "s32"}},
    {KEY(index_base, WORD), .words = {"plane", "tensor"}},
    {KEY(in_pitch, COUNT)},
    {KEY(out_pitch, COUNT)},
    {KEY(in_strides, STRIDES), HAS(in_strides), .role = CLP_INPUT},
    {KEY(out_strides, STRIDES), HAS(out_strides), .role = CLP_OUTPUT},
    {KEY(act, WORD), .words = {"none", "relu", "relu1", "relu6"}},
    {NAMED(clamp, clamp_min, CLAMP), HAS(clamp)},
    {NAMED(quant, scale, QUANT)},
    {NAMED(out_quant, out_scale, QUANT), HAS(out_quant)},
    {KEY(round, WORD), .words = {"away", "zero", "even", "litert", "even_centered"}},
    {0},
};
/* clang-format on */

_Static_assert(sizeof clp_keys / sizeof *clp_keys <= CLP_MAX_KEYS, "raise CLP_MAX_KEYS");

const clp_key *clp_operand_key(clp_role role)
{
    const clp_key *key = clp_keys;
    while (key->role != role)
        key++;
    return key;
}

const clp_key *clp_given_key(const clpool_problem *problem, clp_role role, clp_key_form form)
{
    for (const clp_key *key = clp_keys; key->name; key++)
        if (key->role == role && key->form == form && clp_key_is_given(key, problem))
            return key;
    return NULL;
}
