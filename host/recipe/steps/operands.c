/* The operands that a kernel has beside its input and output, and the places that move through them
 * all. */
#include "recipe/steps/draft.h"

#include <stdio.h>

#define NAME_SIZE 32

/* Whether a place has an offset in this tensor. */
static bool is_placed(const clp_draft *draft, int role)
{
    if (role >= CLP_SCRATCH)
        return role == CLP_PHASE && draft->has_phase;
    return role == CLP_INPUT || (role >= CLP_MASK && draft->layer->tensors[role].type);
}

static int place_width(const clp_draft *draft)
{
    int count = 0;
    for (int role = 0; role < CLP_STRIDE_KINDS; role++)
        count += is_placed(draft, role);
    return (int)clp_ceil_pow2(count);
}

void clp_define_place(clp_draft *draft, const char *name, const int64_t *strides, int64_t fixed)
{
    clp_text_add(&draft->constants, "#define %s ((place_t)(", name);
    int count = 0;
    for (int role = 0; role < CLP_STRIDE_KINDS; role++) {
        if (!is_placed(draft, role))
            continue;
        clp_text_add(&draft->constants, count++ ? ", (IDX)" : "(IDX)");
        clp_add_size(draft, strides[role], fixed == CLP_NONE_FIXED || strides[role] != fixed);
    }
    for (; count < place_width(draft); count++)
        clp_text_add(&draft->constants, ", (IDX)0");
    clp_text_add(&draft->constants, "))\n");
}

void clp_run_lanes_across(clp_draft *draft, int64_t *within, int64_t period, int64_t *past)
{
    if (past[CLP_MASK] == period * within[CLP_MASK])
        return;
    draft->has_phase = true;
    clp_define_divisor(draft, "PERIOD", period);
    clp_define_size(draft, "WITHIN_PERIOD", within[CLP_MASK]);
    clp_define_size(draft, "PAST_PERIOD", past[CLP_MASK]);
    within[CLP_MASK] = past[CLP_MASK] = 0;
    within[CLP_PHASE] = 1;
    past[CLP_PHASE] = period;
}

void clp_run_lanes_along_width(clp_draft *draft)
{
    clp_windows *windows = &draft->geometry.windows;
    clp_run_lanes_across(draft, windows->step, windows->channels, windows->layout[CLP_WIDTH].pitch);
}

/* Whether its offsets and the input's are always the same distance past a whole vector. */
static bool aligns_with_input(const clp_draft *draft, clp_role role)
{
    const clp_layer *layer = draft->layer;
    for (int axis = 0; axis < layer->problem.rank; axis++)
        if (layer->problem.shape[axis] > 1 &&
            (clp_stride_along(layer, role, axis) - layer->tensors[CLP_INPUT].stride[axis]) %
                draft->lanes)
            return false;
    return true;
}

static void define_operand(clp_draft *draft, clp_role role, const char *name, int part,
                           int64_t step)
{
    clp_text_add(&draft->constants, "#define IN_%s(place) (place).s%d\n#define %s_ROLE %d\n", name,
                 part, name, role);
    clp_text_add(&draft->constants, "#define %s_REPEATS %d\n#define %s_ALIGNS %d\n", name,
                 step == 0, name,
                 draft->recipe->choice.knobs[CLP_KNOB_ALIGNED] > 1 && step == 1 &&
                     aligns_with_input(draft, role));
    const bool reads_past = clp_is_cpu_family(draft) && clp_layer_is(draft->layer, CLP_NORMALIZES);
    clp_text_add(&draft->constants, "#define %s_END ", name);
    clp_add_size(draft, reads_past ? draft->layer->tensors[role].span : 0, reads_past);
    clp_text_add(&draft->constants, "\n");
    clp_define_step(draft, name, step);
    clp_define_stored(draft, name, draft->layer->tensors[role].type);
}

void clp_define_operands(clp_draft *draft, const int64_t steps[CLP_STRIDE_KINDS])
{
    char read[256] = "", written[64] = "";
    clp_text lists[] = {{.data = read, .size = sizeof read},
                        {.data = written, .size = sizeof written}};
    int part = 0;
    for (clp_role role = CLP_MASK; role < CLP_SCRATCH; role++) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s", clp_role_name(role));
        for (char *letter = name; *letter; letter++)
            *letter = (char)(*letter - 'a' + 'A');
        clp_text_add(&draft->constants, "#define HAS_%s %d\n", name, is_placed(draft, role));
        if (is_placed(draft, role)) {
            clp_text_add(&lists[clp_operands[role].is_written], " F(%s, %s)", clp_role_name(role),
                         name);
            define_operand(draft, role, name, ++part, steps[role]);
        }
    }
    if (draft->has_phase)
        clp_text_add(&draft->constants, "#define IN_PHASE(place) (place).s%d\n", ++part);
    clp_define_text(draft, "OPERANDS(F)", read);
    clp_define_text(draft, "WRITTEN_OPERANDS(F)", written);
    clp_define_text(draft, "IN_INPUT(place)", part ? "(place).s0" : "(place)");
    clp_text_add(&draft->constants,
                 part ? "#define PLACE_TYPE JOIN(IDX, %d)\n" : "#define PLACE_TYPE IDX\n",
                 place_width(draft));
    clp_define_place(draft, "LANE_STRIDE", steps, 1);
}
