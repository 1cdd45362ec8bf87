#include "database/identity.h"

#include "base/error.h"
#include "database/sizes.h"
#include "problem/language.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* An entry serves any batch, and other sizes within this factor of its own. */
#define NEARBY_RATIO 2
#define LOWER_CASE_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"

/* Matched against the device's name and a space; the first match counts. */
static const struct {
    const char *pattern, *architecture;
} families[] = {
    {"*RTX * Ada *", "nvidia-ada"},
    {"*RTX * Blackwell *", "nvidia-blackwell"},
    {"*Quadro RTX *", "nvidia-turing"},
    {"*GeForce RTX 50[5-9]0 *", "nvidia-blackwell"},
    {"*GeForce RTX 40[5-9]0 *", "nvidia-ada"},
    {"*GeForce RTX 30[5-9]0 *", "nvidia-ampere"},
    {"*GeForce RTX 20[6-8]0 *", "nvidia-turing"},
    {"*GeForce GTX 16[3-6]0 *", "nvidia-turing"},
    {"*GeForce GTX 10[5-8]0 *", "nvidia-pascal"},
    {"*RTX A[1-6]*", "nvidia-ampere"},
    {"NVIDIA B[1-3]00*", "nvidia-blackwell"},
    {"NVIDIA GB[1-3]0*", "nvidia-blackwell"},
    {"NVIDIA H[128]0*", "nvidia-hopper"},
    {"NVIDIA GH200*", "nvidia-hopper"},
    {"NVIDIA L[24]*", "nvidia-ada"},
    {"NVIDIA A[1-8]*", "nvidia-ampere"},
    {"*Tesla T4 *", "nvidia-turing"},
    {"*Tesla V100*", "nvidia-volta"},
    {"*Tesla P[14]*", "nvidia-pascal"},
    {"Intel(R) Arc(TM) A[0-9]*", "intel-alchemist"},
    {"Intel(R) Arc(TM) B[0-9]*", "intel-battlemage"},
    {"Mali-G[357][12] *", "mali-bifrost"},
    {"Mali-G76 *", "mali-bifrost"},
    {"Mali-G[57]7 *", "mali-valhall"},
    {"Mali-G[67]8 *", "mali-valhall"},
    {"Mali-G[3567]1[05] *", "mali-valhall"},
    {"*Adreno(TM) 6[0-9][0-9]*", "adreno-6xx"},
    {"*Adreno(TM) 7[0-9][0-9]*", "adreno-7xx"},
};

/* One character against "[57]" or "[5-9]". */
static bool is_in_set(const char *set, char letter)
{
    for (set++; *set != ']'; set++)
        if (*set == '-' ? set[-1] <= letter && letter <= set[1] : *set == letter)
            return true;
    return false;
}

static bool matches(const char *pattern, const char *text)
{
    if (*pattern == '*')
        return matches(pattern + 1, text) || (*text && matches(pattern, text + 1));
    if (*pattern == '[')
        return is_in_set(pattern, *text) && matches(strchr(pattern, ']') + 1, text + 1);
    return *pattern == *text && (!*text || matches(pattern + 1, text + 1));
}

/* PoCL writes "driver-target-product", as in "cpu-haswell-12th Gen Intel(R) Core(TM)". The target
 * is LLVM's, and may hold hyphens itself. */
static void pocl_target(const char *name, char *architecture, size_t size)
{
    const char *target = strchr(name, '-');
    if (!target)
        return;
    target++;
    size_t length = strspn(target, LOWER_CASE_AND_DIGITS "-_");
    while (length && target[length] && target[length] != '-')
        length--;
    if (length)
        snprintf(architecture, size, "pocl-%.*s", (int)length, target);
}

static void name_architecture(const char *name, bool is_pocl_cpu, char *architecture, size_t size)
{
    const char *gfx = strstr(name, "gfx");
    if (gfx) {
        snprintf(architecture, size, "%.*s", (int)strspn(gfx, LOWER_CASE_AND_DIGITS), gfx);
        return;
    }
    if (is_pocl_cpu) {
        pocl_target(name, architecture, size);
        return;
    }
    char spaced[CLP_DEVICE_NAME_SIZE + 1];
    snprintf(spaced, sizeof spaced, "%s ", name);
    for (size_t i = 0; i < CLP_COUNT_OF(families) && !*architecture; i++)
        if (matches(families[i].pattern, spaced))
            snprintf(architecture, size, "%s", families[i].architecture);
}

clp_device_identity clp_identify_device(const char *name, const char *driver, const char *platform,
                                        bool is_cpu)
{
    clp_device_identity identity = {0};
    clp_copy_printable(identity.name, sizeof identity.name, name);
    clp_copy_printable(identity.driver, sizeof identity.driver, driver);
    name_architecture(name, is_cpu && strstr(platform, "Portable Computing"), identity.architecture,
                      sizeof identity.architecture);
    return identity;
}

clp_sizes clp_sizes_of(const clp_layer *layer)
{
    clp_sizes sizes;
    memcpy(sizes.shape, layer->problem.shape, sizeof sizes.shape);
    memcpy(sizes.in_strides, layer->problem.in_strides, sizeof sizes.in_strides);
    memcpy(sizes.out_strides, layer->problem.out_strides, sizeof sizes.out_strides);
    return sizes;
}

bool clp_sizes_equal(const clp_sizes *a, const clp_sizes *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

double clp_sizes_distance(const clp_sizes *a, const clp_sizes *b)
{
    double distance = 1;
    for (int axis = 1; axis < CLPOOL_MAX_RANK; axis++) {
        const double ratio = clp_size_ratio(a->shape[axis], b->shape[axis]);
        distance *= ratio <= NEARBY_RATIO ? ratio : INFINITY;
    }
    return distance;
}

/* Leaves of each stride only its sign, its place in their order, and whether it is 1. */
static void keep_only_order(int64_t strides[CLPOOL_MAX_RANK])
{
    int64_t places[CLPOOL_MAX_RANK];
    for (int axis = 0; axis < CLPOOL_MAX_RANK; axis++) {
        const int64_t length = llabs(strides[axis]);
        int64_t place = length > 1 ? 2 : length;
        for (int other = 0; other < CLPOOL_MAX_RANK; other++)
            place += strides[other] && llabs(strides[other]) < length;
        places[axis] = strides[axis] < 0 ? -place : place;
    }
    memcpy(strides, places, sizeof places);
}

/* A shape that only spells out the default changes no plan. */
static void drop_shape_of_a_row(const clp_layer *layer, clp_role role, clpool_problem *problem)
{
    const clp_key *key = clp_given_key(problem, role, CLP_FORM_BROADCAST);
    if (!key || clp_operands[role].like != CLP_LIKE_ROW)
        return;
    for (int axis = 0; axis < problem->rank; axis++)
        if (layer->tensors[role].size[axis] !=
            ((layer->reduced_axes >> axis) & 1 ? problem->shape[axis] : 1))
            return;
    *clp_key_flag(key, problem) = false;
}

void clp_problem_key_make(const clp_layer *layer, clp_problem_key *key)
{
    clpool_problem problem = layer->problem;
    problem.scale = problem.out_scale = 0;
    problem.zero_point = problem.out_zero_point = 0;
    problem.has_out_quant = problem.has_clamp = problem.has_eps = problem.has_q = false;
    problem.has_beta = false;
    problem.eps = 0;
    problem.act = CLPOOL_ACT_NONE;
    if (clp_layer_saturates(layer))
        problem.out_type = problem.type;
    for (clp_role role = CLP_FIRST_OPERAND; role < CLP_SCRATCH; role++)
        drop_shape_of_a_row(layer, role, &problem);
    key->sizes = clp_sizes_of(layer);
    clp_print(&problem, &(clp_text){.data = key->text, .size = sizeof key->text});

    for (const clp_key *each = clp_keys; each->name; each++) {
        int64_t *numbers = clp_key_field(each, &problem);
        if (each->form == CLP_FORM_STRIDES)
            keep_only_order(numbers);
        for (int axis = 0; each->form == CLP_FORM_BROADCAST && axis < problem.rank; axis++)
            numbers[axis] = !clp_operand_follows(layer, each->role, axis);
    }
    for (int axis = 0; axis < problem.rank; axis++)
        if (clp_size_is_free(layer, axis))
            problem.shape[axis] = 0;
    char family[sizeof key->text];
    clp_print(&problem, &(clp_text){.data = family, .size = sizeof family});
    key->family = XXH3_64bits(family, strlen(family));
}

void clp_copy_printable(char *to, size_t size, const char *from)
{
    size_t at = 0;
    for (; at + 1 < size && from[at]; at++)
        to[at] = (char)(from[at] >= ' ' && from[at] <= '~' ? from[at] : '?');
    to[at] = '\0';
}
