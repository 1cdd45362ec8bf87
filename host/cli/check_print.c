/* The table and the JSON report of `clpool check`. Neither names a user, a host or a path. */
#include "cli/check.h"

#include "base/error.h"
#include "base/system.h"
#include "runtime/context.h"

#include <clpool/version.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>

static const char *const outcome_names[CLP_CASE_OUTCOMES] = {
    [CLP_CASE_RIGHT] = "right",
    [CLP_CASE_WRONG] = "wrong",
    [CLP_CASE_FAILED] = "failed",
    [CLP_CASE_SKIPPED] = "skipped",
};

/* The cases of one variant. */
typedef struct tally {
    const clp_case *first, *end;
    const clp_case *timed; /* NULL if none was */
    int counts[CLP_CASE_OUTCOMES];
} tally;

/* Moves on to the next variant, from a tally of zeros to the first. */
static bool next_tally(const clp_cases *cases, tally *found)
{
    const clp_case *first = found->end ? found->end : cases->list;
    *found = (tally){.first = first, .end = first};
    for (; found->end < cases->list + cases->count && found->end->variant == first->variant;
         found->end++) {
        found->counts[found->end->outcome]++;
        if (found->end->copy_gbps > 0)
            found->timed = found->end;
    }
    return found->end > first;
}

void clp_check_print_table(const clp_cli_device *device, const clp_cases *cases)
{
    printf("clpool %s on %s\ndevice: %s\ndriver: %s %s\n", clpool_version(), clp_system.name,
           device->info.name, device->info.platform, device->info.driver);
    char portable[256] = "none needed";
    clp_primitives_print(clp_context_facts(device->context)->distrusted,
                         &(clp_text){.data = portable, .size = sizeof portable});
    printf("portable forms: %s\n\n%-18s", portable, "variant");
    for (int outcome = 0; outcome < CLP_CASE_OUTCOMES; outcome++)
        printf(" %7s", outcome_names[outcome]);
    printf(" %9s %14s\n", "GB/s", "share of copy");
    for (tally row = {0}; next_tally(cases, &row);) {
        printf("%-18s", row.first->variant->name);
        for (int outcome = 0; outcome < CLP_CASE_OUTCOMES; outcome++)
            printf(" %7d", row.counts[outcome]);
        if (row.timed)
            printf(" %9.1f %13.0f%%", row.timed->gbps,
                   100 * row.timed->gbps / row.timed->copy_gbps);
        printf("\n");
    }
    printf("\n%s\n", clp_cases_passed(cases)
                         ? "Passed: every result agrees with the reference."
                         : "FAILED. Please report this, with the output of `clpool check --json`.");
}

static json_t *printable(const char *text)
{
    char copy[512];
    clp_copy_printable(copy, sizeof copy, text);
    return json_string(copy);
}

static json_t *pack_device(const clpool_device_info *info)
{
    const char *kind = info->kind == CLPOOL_DEVICE_GPU   ? "gpu"
                       : info->kind == CLPOOL_DEVICE_CPU ? "cpu"
                                                         : "other";
    return json_pack("{so so so so ss sI sI sI sb}", "name", printable(info->name), "vendor",
                     printable(info->vendor), "platform", printable(info->platform), "driver",
                     printable(info->driver), "kind", kind, "compute_units",
                     (json_int_t)info->compute_units, "max_work_group_size",
                     (json_int_t)info->max_work_group_size, "local_bytes",
                     (json_int_t)info->local_bytes, "has_doubles", (int)info->has_doubles);
}

/* Each of these takes `json`, and gives NULL if anything ran out of memory. */
static json_t *appended(json_t *json, json_t *item)
{
    if (json_array_append_new(json, item) == 0)
        return json;
    json_decref(json);
    return NULL;
}

static json_t *merged(json_t *json, json_t *fields)
{
    if (json_object_update_new(json, fields) == 0)
        return json;
    json_decref(json);
    return NULL;
}

static json_t *pack_variant(const tally *row)
{
    json_t *variant = json_pack("{ss}", "name", row->first->variant->name);
    for (int outcome = 0; outcome < CLP_CASE_OUTCOMES; outcome++)
        variant = merged(variant, json_pack("{si}", outcome_names[outcome], row->counts[outcome]));
    const clp_case *timed = row->timed;
    if (timed && isfinite(timed->gbps + timed->copy_gbps))
        variant = merged(variant, json_pack("{ss sf sf sf}", "timed", timed->problem, "gbps",
                                            timed->gbps, "copy_gbps", timed->copy_gbps, "share",
                                            timed->gbps / timed->copy_gbps));
    return variant;
}

clpool_status clp_check_print_json(const clp_cli_device *device, const clp_cases *cases,
                                   clpool_error *error)
{
    json_t *portable = json_array(), *variants = json_array(), *faults = json_array();
    for (unsigned left = clp_context_facts(device->context)->distrusted; left; left &= left - 1)
        portable = appended(portable, json_string(clp_primitive_name(left)));
    for (tally row = {0}; next_tally(cases, &row);)
        variants = appended(variants, pack_variant(&row));
    for (const clp_case *at = cases->list; at < cases->list + cases->count; at++)
        if (at->outcome != CLP_CASE_RIGHT)
            faults =
                appended(faults, json_pack("{ss ss ss so}", "variant",
                                           *at->choice ? at->choice : at->variant->name, "problem",
                                           at->problem, "outcome", outcome_names[at->outcome],
                                           "detail", printable(at->detail)));
    json_t *report =
        json_pack("{ss ss so sb so so so}", "clpool", clpool_version(), "system", clp_system.name,
                  "device", pack_device(&device->info), "passed", clp_cases_passed(cases),
                  "portable_forms", portable, "faults", faults, "variants", variants);
    if (!report)
        return CLP_NO_MEMORY(error, "the report");
    json_dumpf(report, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(3));
    json_decref(report);
    putchar('\n');
    return CLPOOL_OK;
}
