/* What kernels_cl/select needs to know. */
#include "recipe/steps/lines.h"

#include <math.h>

#define LONGEST_NARROW_LINE 32767
#define FEW_RANKS 32
#define SHORT_LINE 64
/* Up to so many entries, each finds its place by looking at all the others. */
#define LONGEST_COMPARED_LIST 256
/* Between two trimmings, a sieve's list takes at least so many keys. */
#define LEAST_SIEVE_SLACK 128
/* The WORKs of a piece's record in select/radix_quantile.cl. */
#define RECORD (8 + 2 * CLP_DIGIT_BINS)

static const char *unsigned_type(int64_t bytes)
{
    return bytes == 1 ? "uchar" : bytes == 2 ? "ushort" : bytes == 4 ? "uint" : "ulong";
}

void clp_fold_keys(clp_draft *draft, bool may_be_narrow)
{
    const clp_geometry *geometry = &draft->geometry;
    const bool is_real = clp_type_in(draft->layer->problem.type, CLP_FLOATS);
    /* Each run's last vector has spare lanes, which are counted too. */
    const bool is_long = draft->needs_long_offsets ||
                         clp_axes_size(&geometry->reduction.reduced, 1) > INT64_C(1) << 26;
    const bool is_narrow = may_be_narrow && !is_real && draft->element_bytes <= 2 &&
                           geometry->most_elements <= LONGEST_NARROW_LINE;
    const int64_t bytes = is_long || draft->element_bytes == 8 ? 8 : is_narrow ? 2 : 4;
    draft->fold = (clp_fold){.term = unsigned_type(bytes),
                             .work = unsigned_type(bytes),
                             .term_bytes = bytes,
                             .work_bytes = bytes,
                             .fields = 1,
                             .is_real = is_real,
                             .uses_doubles = clp_needs_doubles(draft->layer)};
    draft->least_streamed_bytes = 0;
}

bool clp_has_few_ranks(const clp_layer *layer, const clp_reduction *reduction)
{
    return layer->problem.k <= FEW_RANKS || reduction->count <= SHORT_LINE;
}

static int sort_bits(int64_t team)
{
    return team == 1 ? 8 : 4;
}

int64_t clp_sorting_works(const clp_draft *draft, int64_t team)
{
    return draft->layer->problem.k > LONGEST_COMPARED_LIST ? team << sort_bits(team) : 0;
}

static void define_keys(clp_draft *draft)
{
    const clp_layer *layer = draft->layer;
    const clp_type_facts *type = clp_type(layer->problem.type);
    const int64_t magnitudes = INT64_MAX >> (64 - 8 * type->size);
    clp_define_text(draft, "ELEM_BITS", unsigned_type(type->size));
    clp_define(draft, "IS_SIGNED", type->lowest < 0);
    clp_define(draft, "INFINITE_BITS",
               type->precision ? magnitudes >> (type->precision - 1) << (type->precision - 1) : 0);
    clp_define(draft, "RANKS", clp_layer_is(layer, CLP_RANKS));
    clp_define(draft, "FALLS", clp_layer_is(layer, CLP_RANKS) && !layer->problem.smallest);
    clp_add_source(draft, "select", "keys");
}

static void define_q(clp_draft *draft)
{
    int exponent;
    const uint64_t digits = (uint64_t)ldexp(frexp(draft->layer->q, &exponent), 53);
    clp_text_add(&draft->constants, "#define Q_DIGITS ((ulong)");
    clp_add_size(draft, (int64_t)digits, true);
    clp_text_add(&draft->constants, " << 11)\n");
    clp_define_size(draft, "Q_SHIFT", 64 - exponent);
}

static clpool_status compose_selection(clp_draft *draft, clp_crew crew, clpool_error *error)
{
    const clp_layer *layer = draft->layer;
    CLP_TRY(clp_compose_lines(draft, crew, error));
    define_keys(draft);
    if (clp_layer_is(layer, CLP_RANKS)) {
        clp_define_size(draft, "K", layer->problem.k);
        clp_define(draft, "KEEPS_TYPE", layer->info.output_type == layer->problem.type);
        clp_add_source(draft, "select", "top_k");
    } else {
        define_q(draft);
        clp_add_source(draft, "results", "clamp");
        clp_add_source(draft, "select", "quantile");
    }
    return CLPOOL_OK;
}

static void compose_lists(clp_draft *draft, int64_t team)
{
    clp_define(draft, "SORTS_BY_DIGITS", clp_sorting_works(draft, team) > 0);
    clp_define(draft, "SORT_BITS", sort_bits(team));
    clp_add_source(draft, "select", "lists");
}

clpool_status clp_compose_passes(clp_draft *draft, clp_crew crew, int digit_bits,
                                 clpool_error *error)
{
    if (!clp_has_few_ranks(draft->layer, &draft->geometry.reduction))
        return CLP_DECLINE(error, "it takes a pass for each result, and k is over %d", FEW_RANKS);
    CLP_TRY(compose_selection(draft, crew, error));
    clp_define(draft, "DIGIT_BITS", digit_bits);
    clp_add_source(draft, "select", "passes");
    return CLPOOL_OK;
}

clpool_status clp_compose_sieve(clp_draft *draft, int64_t lists, clpool_error *error)
{
    const int64_t k = draft->layer->problem.k, full = k + clp_max(k, LEAST_SIEVE_SLACK),
                  room = full + 2 * draft->lanes;
    CLP_TRY(compose_selection(draft, (clp_crew){1, 1, 1, clp_sorting_works(draft, 1)}, error));
    clp_define_size(draft, "FULL", full);
    clp_define_size(draft, "ROOM", room);
    compose_lists(draft, 1);
    clp_add_source(draft, "select", "sieve");
    clp_use_scratch(draft, clp_product(lists, 3 * room));
    return CLPOOL_OK;
}

clpool_status clp_compose_radix(clp_draft *draft, int64_t team, clpool_error *error)
{
    const int64_t lines = draft->geometry.reduction.outputs, k = draft->layer->problem.k,
                  pieces = draft->pieces > 1 ? draft->pieces : 0;
    const int64_t local_works =
        clp_max(CLP_DIGIT_BINS + draft->lanes, clp_sorting_works(draft, team));
    if (team > CLP_DIGIT_BINS)
        return CLP_DECLINE(error, "its work-group is at most %d", CLP_DIGIT_BINS);
    CLP_TRY(compose_selection(draft, (clp_crew){team, 1, 1, local_works}, error));
    clp_add_source(draft, "select", "digits");
    if (clp_layer_is(draft->layer, CLP_RANKS)) {
        compose_lists(draft, team);
        clp_add_source(draft, "select", "radix_top_k");
        clp_use_scratch(draft, clp_product(lines, 2 * (2 + pieces) * k));
    } else {
        clp_add_source(draft, "select", "radix_quantile");
        clp_use_scratch(draft, lines * pieces * RECORD);
    }
    return CLPOOL_OK;
}

int clp_selection_stages(const clp_draft *draft, int64_t slots, clp_stage stages[CLP_MAX_LAUNCHES])
{
    const int64_t tasks = slots * draft->pieces;
    int count = 0;
    if (draft->pieces > 1 && clp_layer_is(draft->layer, CLP_RANKS)) {
        stages[count++] = CLP_STAGE("gather_pieces", tasks);
    } else if (draft->pieces > 1) {
        stages[count++] = CLP_STAGE("count_first", tasks);
        while (count < draft->element_bytes)
            stages[count++] = CLP_STAGE("count_next", tasks);
        stages[count++] = CLP_STAGE("look", tasks);
    }
    stages[count++] = CLP_STAGE("pick", slots);
    return count;
}
