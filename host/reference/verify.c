/* Comparing a result with the reference. */
#include "base/error.h"
#include "base/text.h"
#include "reference/comparison.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static bool is_within(clpool_type type, double got, double want, double tolerance)
{
    if (!isfinite(want))
        return got == want;
    const double slack = tolerance + clp_unit_in_last_place(type, want);
    if (isinf(got))
        return got == clp_rounded_to(type, want + copysign(slack, got));
    return fabs(got - want) <= slack;
}

static bool keeps_bound(clpool_type type, double got, const clp_expected *want)
{
    if (want->cancels)
        return isnan(got) || got <= want->tolerance || is_within(type, got, want->tolerance, 0);
    if (got == want->real || fabs(got - want->real) <= want->tolerance)
        return true;
    if (isnan(got) || isnan(want->real))
        return isnan(got) && isnan(want->real);
    const double smallest = type == CLPOOL_TYPE_F64 ? DBL_MIN : FLT_MIN;
    if (got == 0 && fabs(want->real) < smallest + want->tolerance)
        return true;
    return want->is_exact ? got == clp_rounded_to(type, want->real)
                          : is_within(type, got, want->real, want->tolerance);
}

static bool has_excuse(const clp_layer *layer, double got, const clp_expected *want)
{
    const clpool_type type = layer->info.output_type;
    const clp_clamp *clamp = &layer->clamp;
    if (want->may_be_zero && got == clp_rounded_to(type, fmin(fmax(0, clamp->low), clamp->high)))
        return true;
    return isinf(want->excuse) ||
           (want->excuse > 0 && !want->cancels &&
            is_within(type, got, want->real, want->tolerance + want->excuse));
}

static bool real_passes(clp_comparison *run, double got, const clp_expected *want)
{
    if (keeps_bound(run->layer->info.output_type, got, want))
        return true;
    const bool is_excused = has_excuse(run->layer, got, want);
    run->report.excused += is_excused;
    return is_excused;
}

/* A normalization's rows do not come in the order of their elements. */
static clp_text count_mismatch(clp_comparison *run, int64_t position)
{
    if (run->report.mismatches++ && run->report.first_mismatch < (uint64_t)position)
        return (clp_text){0};
    run->report.first_mismatch = (uint64_t)position;
    return (clp_text){.data = run->first_fault, .size = sizeof run->first_fault};
}

static bool compare_value(clp_comparison *run, int64_t position, const clp_expected *want)
{
    const clp_tensor *output = &run->layer->tensors[CLP_OUTPUT];
    const int64_t offset = run->is_dense ? position : clp_tensor_offset(output, position);
    if (clp_type_in(output->type, CLP_FLOATS)) {
        const double got = clp_load_real(output->type, run->tensors->output, offset);
        if (real_passes(run, got, want))
            return true;
        const int digits = output->type == CLPOOL_TYPE_F64 ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG;
        clp_text fault = count_mismatch(run, position);
        if (fault.data)
            clp_text_add(&fault, "is %.*g, not %.*g", digits, got, digits, want->real);
        return false;
    }
    const int64_t got = clp_load_integer(output->type, run->tensors->output, offset);
    if (got == want->integer)
        return true;
    clp_text fault = count_mismatch(run, position);
    if (fault.data && output->type == CLPOOL_TYPE_U64)
        clp_text_add(&fault, "is %" PRIu64 ", not %" PRIu64, (uint64_t)got,
                     (uint64_t)want->integer);
    else if (fault.data)
        clp_text_add(&fault, "is %" PRId64 ", not %" PRId64, got, want->integer);
    return false;
}

/* A sum is exact, but for the subnormals that a device flushes: its three terms and itself. */
static void compare_sum(clp_comparison *run, int64_t position, double want)
{
    const clpool_type type = run->layer->problem.type;
    const double got = clp_load_real(type, run->tensors->sum, position);
    const clp_expected sum = {.real = want,
                              .is_exact = true,
                              .excuse = 4 * (type == CLPOOL_TYPE_F64 ? DBL_MIN : FLT_MIN)};
    if (keeps_bound(type, got, &sum))
        return;
    if (fabs(got - want) <= sum.excuse) {
        run->report.excused++;
        return;
    }
    const int digits = type == CLPOOL_TYPE_F64 ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG;
    clp_text fault = count_mismatch(run, position);
    if (fault.data)
        clp_text_add(&fault, "has the sum %.*g, not %.*g", digits, got, digits, want);
}

static void compare_index(clp_comparison *run, int64_t position, int64_t want_index)
{
    const int64_t index = clp_load_integer(run->layer->index_type, run->tensors->indices, position);
    if (index == want_index)
        return;
    clp_text fault = count_mismatch(run, position);
    if (fault.data)
        clp_text_add(&fault, "has the index %" PRId64 ", not %" PRId64, index, want_index);
}

void clp_compare(void *comparison, int64_t position, const clp_expected *want, int64_t companion)
{
    clp_comparison *run = comparison;
    run->report.compared++;
    if (!compare_value(run, position, want))
        return;
    if (run->layer->problem.indices)
        compare_index(run, position, companion);
    if (run->layer->problem.keep_sum)
        compare_sum(run, position, clp_sum_in(companion));
}

clp_comparison clp_comparison_of(const clp_layer *layer, const clpool_tensors *tensors)
{
    return (clp_comparison){
        .layer = layer,
        .tensors = tensors,
        .is_dense = clp_tensor_is_dense(&layer->tensors[CLP_OUTPUT]),
        .report.struct_size = sizeof(clpool_verify_report),
    };
}

clpool_status clp_verdict(const clp_comparison *comparison, clpool_error *error)
{
    const clpool_verify_report *report = &comparison->report;
    if (report->mismatches == 0)
        return CLPOOL_OK;
    return CLP_FAIL(
        error, CLPOOL_MISMATCH,
        "%" PRIu64 " of %" PRIu64 " elements differ from the reference: element %" PRIu64 " %s",
        report->mismatches, report->compared, report->first_mismatch, comparison->first_fault);
}

clpool_status clp_verify_tensors(const clp_layer *layer, const clpool_tensors *tensors,
                                 clpool_verify_report *report, clpool_error *error)
{
    clp_comparison run = clp_comparison_of(layer, tensors);
    const clpool_status status =
        clp_do_every_task(layer, tensors, (clp_sink){clp_compare, &run}, error);
    if (report)
        *report = run.report;
    CLP_TRY(status);
    return clp_verdict(&run, error);
}
