/* Constants that stand for a kernel's arguments, so that one program serves many sizes. */
#include "base/arithmetic.h"
#include "recipe/steps/draft.h"

#include <stdio.h>

#define NAME_SIZE 32

bool clp_fixes_sizes(const clp_draft *draft)
{
    return clp_knob_is_set(draft, CLP_KNOB_FIXED_SIZES);
}

/* Past the last argument, it can only be compiled in. */
void clp_add_size(clp_draft *draft, int64_t value, bool varies)
{
    if (!varies || clp_fixes_sizes(draft) || draft->size_count == CLP_SIZES) {
        clp_text_add(&draft->constants, "%" PRId64, value);
        return;
    }
    clp_text_add(&draft->constants, "job->arguments.sizes[%d]", draft->size_count);
    draft->recipe->arguments.sizes[draft->size_count++] = value;
}

static void define_as(clp_draft *draft, const char *name, const char *type, int64_t value)
{
    clp_text_add(&draft->constants, "#define %s ((%s)", name, type);
    clp_add_size(draft, value, true);
    clp_text_add(&draft->constants, ")\n");
}

void clp_define_size(clp_draft *draft, const char *name, int64_t value)
{
    define_as(draft, name, "IDX", value);
}

void clp_define_count(clp_draft *draft, const char *name, int64_t value)
{
    define_as(draft, name, "COUNT", value);
}

void clp_define_size_if(clp_draft *draft, const char *name, int64_t value, bool varies)
{
    if (varies)
        clp_define_size(draft, name, value);
    else
        clp_define(draft, name, value);
}

void clp_define_divisor_if(clp_draft *draft, const char *name, int64_t value, bool varies)
{
    clp_define_size_if(draft, name, value, varies);
    if (!varies || clp_fixes_sizes(draft) || draft->needs_long_offsets ||
        clp_distrusts(draft->device, CLP_DIVISION)) {
        clp_text_add(&draft->constants, "#define OVER_%s(n) ((n) / MAX(%s, 1))\n", name, name);
        return;
    }
    clp_text_add(&draft->constants, "#define OVER_%s(n) quotient_by(n, ", name);
    clp_add_size(draft, clp_packed_reciprocal(clp_limit(value, 1, INT32_MAX)), true);
    clp_text_add(&draft->constants, ")\n");
}

void clp_define_step(clp_draft *draft, const char *name, int64_t step)
{
    char full[NAME_SIZE];
    snprintf(full, sizeof full, "%s_STEP", name);
    clp_define_size_if(draft, full, step, step != 1);
    clp_text_add(&draft->constants, "#define %s_IS_PACKED %d\n", name, step == 1);
}

static const char *numbered(char name[NAME_SIZE], const char *list, const char *part, int number)
{
    snprintf(name, NAME_SIZE, "%s_%s_%d", list, part, number);
    return name;
}

static void define_list(clp_draft *draft, const char *macro, const char *list, const clp_axes *axes,
                        int first)
{
    const int last = axes->rank - 1 - first;
    clp_text_add(&draft->constants, "#define %s(INNER_AXIS, LAST_AXIS)", macro);
    for (int n = 0; n <= last; n++)
        clp_text_add(&draft->constants, " %s_AXIS(%d)", n < last ? "INNER" : "LAST", n);
    clp_text_add(&draft->constants, "\n");
    char name[NAME_SIZE];
    for (int n = 0; n <= last; n++) {
        if (n < last)
            clp_define_divisor(draft, numbered(name, list, "SIZE", n), axes->axis[first + n].size);
        clp_define_place(draft, numbered(name, list, "INPUT", n), axes->axis[first + n].stride,
                         CLP_NONE_FIXED);
    }
}

void clp_define_sites(clp_draft *draft, const clp_axes *axes, int first)
{
    const bool gives_index = clp_layer_is(draft->layer, CLP_GIVES_INDEX);
    const bool has_indices = draft->layer->tensors[CLP_INDICES].type != 0;
    define_list(draft, "SITE_AXES", "SITE", axes, first);
    char name[NAME_SIZE];
    for (int n = 0; n < axes->rank - first; n++) {
        const int64_t *stride = axes->axis[first + n].stride;
        clp_define_size_if(draft, numbered(name, "SITE", "OUTPUT", n),
                           gives_index ? 0 : stride[CLP_OUTPUT], !gives_index);
        clp_define_size_if(draft, numbered(name, "SITE", "INDICES", n), stride[CLP_INDICES],
                           has_indices || gives_index);
        clp_define_size_if(draft, numbered(name, "SITE", "BASE", n), stride[CLP_POSITIONS],
                           has_indices);
    }
}

void clp_define_runs(clp_draft *draft, const clp_axes *reduced)
{
    clp_define(draft, "MANY_RUNS", reduced->rank > 1);
    define_list(draft, "RUN_AXES", "RUNS", reduced, 1);
    char name[NAME_SIZE];
    for (int n = 0; n + 1 < reduced->rank && clp_layer_is(draft->layer, CLP_NORMALIZES); n++)
        clp_define_size(draft, numbered(name, "RUNS", "OUTPUT", n),
                        reduced->axis[n + 1].stride[CLP_OUTPUT]);
}

void clp_define_view(clp_draft *draft, const char *name, const clp_tensor *view)
{
    clp_axes axes = {0};
    for (int i = view->rank - 1; i >= 0; i--)
        clp_axes_add(&axes, (clp_dimension){.size = view->size[i], .stride = {view->stride[i]}});
    clp_axes_merge(&axes, 1);
    clp_text_add(&draft->constants, "#define %s_AXES(INNER_AXIS, LAST_AXIS)", name);
    for (int n = 0; n < axes.rank; n++)
        clp_text_add(&draft->constants, " %s_AXIS(%s_VIEW, %d)",
                     n + 1 < axes.rank ? "INNER" : "LAST", name, n);
    clp_text_add(&draft->constants, "\n");
    char full[NAME_SIZE];
    for (int n = 0; n < axes.rank; n++) {
        const int64_t stride = axes.axis[n].size > 1 ? axes.axis[n].stride[CLP_INPUT] : 1;
        if (n + 1 < axes.rank)
            clp_define_divisor(draft, numbered(full, name, "VIEW_SIZE", n), axes.axis[n].size);
        clp_define_size_if(draft, numbered(full, name, "VIEW_STRIDE", n), stride, stride != 1);
    }
}
