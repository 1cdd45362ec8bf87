/* The variant table, and choices as text. */
#include "base/text.h"
#include "recipe/cpu/lines.h"
#include "recipe/gpu/lines.h"

#include <stdlib.h>
#include <string.h>

extern const clp_variant clp_clblast;

static const clp_variant *const variants[] = {
    &clp_cpu_direct,       &clp_cpu_separable,  &clp_cpu_scan,          &clp_cpu_columns,
    &clp_cpu_rows,         &clp_cpu_short_rows, &clp_cpu_pixels,        &clp_gpu_direct,
    &clp_gpu_tile,         &clp_gpu_team,       &clp_gpu_two_pass,      &clp_gpu_columns,
    &clp_gpu_rows,         &clp_gpu_strip,      &clp_gpu_lines,         &clp_gpu_wide,
    &clp_gpu_pixels,       &clp_gpu_short_rows, &clp_cpu_planes,        &clp_cpu_normalize,
    &clp_gpu_normalize,    &clp_cpu_gather,     &clp_cpu_gather_lines,  &clp_gpu_gather,
    &clp_gpu_gather_lines, &clp_cpu_scatter,    &clp_gpu_planes,        &clp_cpu_select,
    &clp_cpu_sieve,        &clp_cpu_radix,      &clp_cpu_cumsum,        &clp_gpu_select,
    &clp_gpu_radix,        &clp_gpu_cumsum,     &clp_gpu_image_windows, &clp_gpu_image_reduction,
#ifdef CLP_HAVE_CLBLAST
    &clp_clblast,
#endif
};

static bool is_named(const char *name, const char *text, size_t length)
{
    return strlen(name) == length && clp_case_compare_start(name, text, length) == 0;
}

const clp_variant *clp_variant_at(size_t index)
{
    return index < CLP_COUNT_OF(variants) ? variants[index] : NULL;
}

const char *clp_knob_name(clp_knob knob)
{
    static const char *const names[CLP_KNOB_COUNT] = {
        [CLP_KNOB_LANES] = "lanes",
        [CLP_KNOB_BLOCK] = "block",
        [CLP_KNOB_TILE_H] = "tile_h",
        [CLP_KNOB_TILE_W] = "tile_w",
        [CLP_KNOB_GROUP] = "group",
        [CLP_KNOB_TEAM] = "team",
        [CLP_KNOB_SPLIT] = "split",
        [CLP_KNOB_UNROLL] = "unroll",
        [CLP_KNOB_PREFETCH] = "prefetch",
        [CLP_KNOB_ALIGNED] = "aligned",
        [CLP_KNOB_FIXED_SIZES] = "fixed_sizes",
    };
    return names[knob];
}

static clpool_status refuse_variant(const char *text, size_t length, clpool_error *error)
{
    char names[640];
    clp_text list = {.data = names, .size = sizeof names};
    for (size_t i = 0; i < CLP_COUNT_OF(variants); i++)
        clp_text_add(&list, ", %s", variants[i]->name);
    return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                    "unknown variant '%.*s': this build has cpu, gpu%s",
                    (int)clp_min((int64_t)length, 80), text, names);
}

static clpool_status parse_knob(const char **at, clp_choice *choice, clpool_error *error)
{
    const clp_variant *variant = choice->variant;
    const char *name = *at;
    const size_t length = strcspn(name, "=,");
    for (int i = 0; i < variant->knob_count; i++) {
        const clp_knob knob = variant->knobs[i].knob;
        if (!is_named(clp_knob_name(knob), name, length))
            continue;
        char *end = NULL;
        const long value = name[length] == '=' ? strtol(name + length + 1, &end, 10) : 0;
        if (value < 1 || value > CLP_LARGEST_KNOB || (*end && *end != ',') || choice->knobs[knob])
            return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT,
                            "the knob '%s' takes one number from 1 to %d", clp_knob_name(knob),
                            CLP_LARGEST_KNOB);
        choice->knobs[knob] = (int32_t)value;
        *at = end;
        return CLPOOL_OK;
    }
    return CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, "%s has no knob '%.*s'", variant->name,
                    (int)clp_min((int64_t)length, 80), name);
}

clpool_status clp_choice_parse(const char *text, clp_choice *choice, clpool_error *error)
{
    const size_t length = strcspn(text, ":");
    *choice = (clp_choice){0};
    for (size_t i = 0; i < CLP_COUNT_OF(variants); i++)
        if (is_named(variants[i]->name, text, length))
            choice->variant = variants[i];
    if (!choice->variant)
        return refuse_variant(text, length, error);
    for (const char *at = text + length; *at++;)
        CLP_TRY(parse_knob(&at, choice, error));
    return CLPOOL_OK;
}

void clp_choice_print(const clp_choice *choice, char text[CLP_CHOICE_TEXT_SIZE])
{
    clp_text line = {.data = text, .size = CLP_CHOICE_TEXT_SIZE};
    clp_text_add(&line, "%s", choice->variant->name);
    char separator = ':';
    for (clp_knob knob = 0; knob < CLP_KNOB_COUNT; knob++) {
        if (choice->knobs[knob]) {
            clp_text_add(&line, "%c%s=%d", separator, clp_knob_name(knob), choice->knobs[knob]);
            separator = ',';
        }
    }
}
