/* What kernels_cl/scan needs to know. */
#include "recipe/steps/lines.h"

static void set_work(clp_fold *fold, const char *type, int64_t bytes)
{
    fold->term = fold->work = type;
    fold->term_bytes = fold->work_bytes = bytes;
}

static void fold_reals(const clp_draft *draft, clp_fold *fold)
{
    const clp_layer *layer = draft->layer;
    const clpool_type type = layer->problem.type;
    /* On a CPU, doubles cost less than compensating and keeping the range of floats. Halves cannot
     * leave that range. */
    const bool widens = !layer->is_wide && type != CLPOOL_TYPE_F16 && clp_is_cpu_family(draft) &&
                        draft->device->is_cpu && draft->device->has_doubles;
    const bool in_doubles = widens || layer->is_wide;
    set_work(fold, in_doubles ? "double" : "float", in_doubles ? 8 : 4);
    fold->is_real = true;
    fold->uses_doubles = in_doubles;
    fold->rounds = !widens;
    fold->keeps_range =
        clp_type_in(type, in_doubles ? CLP_TYPE_BIT(F64) : CLP_TYPE_BIT(F32) | CLP_TYPE_BIT(BF16));
    fold->fields += fold->keeps_range;
}

void clp_fold_running(clp_draft *draft)
{
    const clpool_type result = draft->layer->info.output_type;
    clp_fold *fold = &draft->fold;
    *fold = (clp_fold){.fields = 1, .uses_doubles = clp_needs_doubles(draft->layer)};
    if (clp_type_in(result, CLP_WIDE_INTEGERS))
        set_work(fold, clp_type(result)->size == 8 ? "ulong" : "uint", clp_type(result)->size);
    else if (clp_type_in(draft->layer->problem.type, CLP_FLOATS) || draft->element_bytes == 8)
        fold_reals(draft, fold);
    else
        set_work(fold, "long", 8);
}

int64_t clp_carry_bytes(const clp_draft *draft)
{
    return clp_acc_bytes(draft) * (1 + draft->fold.rounds);
}

clpool_status clp_compose_running(clp_draft *draft, clp_crew crew, int64_t shortfall,
                                  clpool_error *error)
{
    const clp_layer *layer = draft->layer;
    const bool along_rows = draft->geometry.reduction.along_rows, splits = draft->pieces > 1;
    CLP_TRY(clp_compose_lines(draft, crew, error));
    clp_define(draft, "EXCLUSIVE", layer->problem.exclusive);
    clp_define(draft, "REVERSE", layer->problem.reverse);
    clp_define(draft, "SATURATES", clp_type_in(layer->info.output_type, CLP_CODES));
    clp_define(draft, "COMPENSATES", draft->fold.rounds);
    clp_define_text(draft, "WORK_BITS", draft->fold.work_bytes == 8 ? "ulong" : "uint");
    clp_define_size_if(draft, "SHORTFALL", splits ? shortfall : 0, splits);
    clp_add_source(draft, "scan", "sums");
    clp_add_source(draft, "scan", along_rows ? "rows" : "columns");
    clp_add_source(draft, "scan", "pieces");
    if (splits)
        clp_use_scratch(draft, clp_line_slots(draft, crew.slot_lines) * draft->pieces *
                                   (along_rows ? 1 : crew.slot_lines) * draft->fold.fields);
    return CLPOOL_OK;
}
