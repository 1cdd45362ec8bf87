/* Problem + device facts + knobs -> sources, constants, launches and scratch, as plain data.
 * Nothing here calls OpenCL or allocates. */
#ifndef CLP_RECIPE_H
#define CLP_RECIPE_H

#include "arguments.h"
#include "base/embedded.h"
#include "base/text.h"
#include "problem/layer.h"
#include "recipe/primitives.h"

typedef enum clp_cpu_class {
    CLP_CPU_OTHER,
    CLP_CPU_FROM_ICE_LAKE,
    CLP_CPU_EARLIER_AMD,
    CLP_CPU_FROM_ZEN_3,
} clp_cpu_class;

typedef enum clp_gpu_class {
    CLP_GPU_DESKTOP, /* also what the GPU family plans for on a device that is no GPU */
    CLP_GPU_INTEGRATED,
    CLP_GPU_ADRENO,
    CLP_GPU_MALI,
} clp_gpu_class;

typedef struct clp_device_facts {
    int64_t compute_units;
    int64_t max_group; /* work-items in a one-dimensional work-group */
    int64_t local_bytes;
    /* The fewest work-items in a sub-group, if kernels can shuffle within one; else 0. */
    int64_t sub_group_size;
    unsigned distrusted; /* bits of clp_primitive */
    clp_cpu_class cpu_class;
    clp_gpu_class gpu_class;
    bool is_cpu;
    bool has_narrow_vectors; /* a CPU's registers hold under 64 bytes */
    bool crashes_on_long16;  /* Mesa 22.3's compiler does, in the GPU kernels */
    bool has_doubles;
    bool local_is_dedicated; /* on chip, so staging there pays */
    bool divides_exactly;    /* CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT */
    bool is_pocl;
    /* Whatever the size, so that small tests can reach them. */
    bool uses_long_offsets, streams_outputs;
} clp_device_facts;

static inline bool clp_distrusts(const clp_device_facts *facts, unsigned any_of)
{
    return (facts->distrusted & any_of) != 0;
}

static inline bool clp_is_pocl_cpu(const clp_device_facts *facts)
{
    return facts->is_pocl && facts->is_cpu;
}

typedef enum clp_knob {
    CLP_KNOB_LANES, /* vector width */
    CLP_KNOB_BLOCK, /* vectors of channels that are worked on together */
    CLP_KNOB_TILE_H,
    CLP_KNOB_TILE_W,
    CLP_KNOB_GROUP,       /* work-items in a work-group */
    CLP_KNOB_TEAM,        /* work-items that share one output */
    CLP_KNOB_SPLIT,       /* pieces of work wanted for each compute unit */
    CLP_KNOB_UNROLL,      /* rows, vectors or windows read together */
    CLP_KNOB_PREFETCH,    /* bytes to read ahead; 1 is none */
    CLP_KNOB_ALIGNED,     /* 2 adds a kernel for vector-aligned buffers; 1 does not */
    CLP_KNOB_FIXED_SIZES, /* 1 compiles the sizes in; every variant with kernels takes it */
    CLP_KNOB_COUNT,
} clp_knob;

#define CLP_KNOB_VALUES 8
#define CLP_LARGEST_KNOB 65536

/* A knob of a variant, and the values worth trying; a 0 ends the list. Other positive values may
 * be valid too. */
typedef struct clp_knob_range {
    clp_knob knob;
    int32_t values[CLP_KNOB_VALUES];
} clp_knob_range;

typedef struct clp_variant clp_variant;

/* A knob of 0 takes the variant's default for the problem. */
typedef struct clp_choice {
    const clp_variant *variant;
    int32_t knobs[CLP_KNOB_COUNT];
} clp_choice;

/* Every kernel takes (input, output, indices, scratch, clp_arguments), in one dimension. */
typedef struct clp_launch {
    const char *kernel;
    /* If not NULL, used instead when the inputs' addresses are multiples of `alignment`. */
    const char *aligned_kernel;
    int64_t alignment;
    int64_t global, local;
} clp_launch;

/* An f32 input of [outer][length][inner], times a vector of `length` `weight`s, times `scale`. */
typedef struct clp_product_shape {
    int64_t outer, length, inner;
    float weight, scale;
} clp_product_shape;

#define CLP_MAX_LAUNCHES 10
#define CLP_MAX_SOURCES 48
#define CLP_SCRATCH_ALIGNMENT 16
#define CLP_CHOICE_TEXT_SIZE 192

typedef struct clp_recipe {
    clp_choice choice; /* with every knob of the variant filled in */
    char reason[512];
    /* The program is `constants`, then the fragments, which are in static storage. */
    char constants[8192];
    const clp_embedded *fragments[CLP_MAX_SOURCES];
    int source_count;
    unsigned distrusted; /* the primitives whose portable forms it has */
    const char *options;
    /* Each launch follows the one before. There is none for an empty output, or for CLBlast. */
    clp_launch launches[CLP_MAX_LAUNCHES];
    int launch_count;
    bool uses_clblast;
    clp_arguments arguments;
    size_t argument_bytes; /* how much of them the kernels take */
    int64_t scratch_bytes; /* with room to align its start */
    int64_t local_bytes;
    clp_product_shape product; /* for CLBlast */
} clp_recipe;

typedef enum clp_family {
    CLP_FAMILY_CPU,
    CLP_FAMILY_GPU,
    CLP_FAMILY_LIBRARY, /* opt-in: never the heuristic's choice */
} clp_family;

/* What a problem is planned as. A variant takes one form. */
typedef enum clp_form {
    CLP_FORM_WINDOWS,
    CLP_FORM_REDUCTION,
    CLP_FORM_NORMALIZATION,
    CLP_FORM_GOING_BACK,
    CLP_FORM_SELECTION,
    CLP_FORM_SCAN,
} clp_form;

typedef struct clp_draft clp_draft;

struct clp_variant {
    const char *name;
    clp_family family;
    clp_form form;
    const clp_knob_range *knobs;
    int knob_count;
    /* Fills in defaults and the recipe, or declines with CLPOOL_UNSUPPORTED and the reason. */
    clpool_status (*plan)(clp_draft *draft, clpool_error *error);
    bool takes_images;
};

/* NULL past the last. */
const clp_variant *clp_variant_at(size_t index);
const char *clp_knob_name(clp_knob knob);

/* "name" or "name:knob=value,knob=value". Bad text is CLPOOL_INVALID_ARGUMENT. */
clpool_status clp_choice_parse(const char *text, clp_choice *choice, clpool_error *error);
void clp_choice_print(const clp_choice *choice, char text[CLP_CHOICE_TEXT_SIZE]);

/* The recipe for one choice, or CLPOOL_UNSUPPORTED with the reason. Any knob values are safe. */
clpool_status clp_recipe_make(const clp_layer *layer, const clp_device_facts *device,
                              const clp_choice *choice, clp_recipe *recipe, clpool_error *error);

/* The same, but with the windows fitted to the input or not, as it is told. */
clpool_status clp_recipe_draft(const clp_layer *layer, const clp_device_facts *device,
                               const clp_choice *choice, bool is_fitted, clp_recipe *recipe,
                               clpool_error *error);

/* `request` is clpool_plan_options.variant: NULL or "" for the heuristic, "cpu", "gpu" or a choice.
 */
clpool_status clp_recipe_choose_sized(const clp_layer *layer, const clp_device_facts *device,
                                      const char *request, bool fixed_sizes, clp_recipe *recipe,
                                      clpool_error *error);

/* The same, with sizes at run time unless the request says otherwise. */
static inline clpool_status clp_recipe_choose(const clp_layer *layer,
                                              const clp_device_facts *device, const char *request,
                                              clp_recipe *recipe, clpool_error *error)
{
    return clp_recipe_choose_sized(layer, device, request, false, recipe, error);
}

/* merge.c. States lie in slots of so many results. */
#define CLP_STATE_LANES 8
/* The bytes in the states of so many results of a share. It is the same for all shares. */
int64_t clp_state_bytes(const clp_layer *share, const clp_device_facts *device, int64_t results);
/* The one way to run a share whose input is states. It is not in the table of variants. */
extern const clp_variant clp_merge;

/* The whole program, with a #line mark at the start of each fragment. */
void clp_recipe_print_source(const clp_recipe *recipe, clp_text *text);

/* Equal for recipes that have the same program and options, within one build of the library. */
uint64_t clp_recipe_program_id(const clp_recipe *recipe);

#endif
