#include "recipe/steps/draft.h"

#include "base/embedded.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t clp_knob_or(clp_draft *draft, clp_knob knob, int64_t fallback)
{
    int32_t *value = &draft->recipe->choice.knobs[knob];
    if (*value == 0)
        *value = (int32_t)clp_limit(fallback, 1, CLP_LARGEST_KNOB);
    return *value;
}

bool clp_knob_is_set(const clp_draft *draft, clp_knob knob)
{
    return draft->recipe->choice.knobs[knob] != 0;
}

/* Every plan writes a hundred of these, so they do without printf. */
static void begin_definition(clp_draft *draft, const char *name)
{
    clp_text_add_words(&draft->constants, "#define ");
    clp_text_add_words(&draft->constants, name);
    clp_text_add_words(&draft->constants, " ");
}

void clp_define(clp_draft *draft, const char *name, int64_t value)
{
    begin_definition(draft, name);
    clp_text_add_integer(&draft->constants, value);
    clp_text_add_words(&draft->constants, "\n");
}

void clp_define_text(clp_draft *draft, const char *name, const char *text)
{
    begin_definition(draft, name);
    clp_text_add_words(&draft->constants, text);
    clp_text_add_words(&draft->constants, "\n");
}

static int by_name(const void *name, const void *file)
{
    return strcmp(name, ((const clp_embedded *)file)->name);
}

void clp_add_source(clp_draft *draft, const char *folder, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, folder ? "%s/%s.cl" : "%s%s", folder ? folder : "", name);
    const clp_embedded *file =
        bsearch(path, clp_kernel_files, clp_kernel_files_count, sizeof *file, by_name);
    static const clp_embedded missing = {"missing", "#error not in kernels_cl/meson.build\n"};
    clp_recipe *recipe = draft->recipe;
    if (recipe->source_count < CLP_MAX_SOURCES)
        recipe->fragments[recipe->source_count++] = file ? file : &missing;
}

void clp_add_launch(clp_draft *draft, clp_launch launch)
{
    if (draft->layer->info.output_elements)
        draft->recipe->launches[draft->recipe->launch_count++] = launch;
}

clpool_status clp_use_local(clp_draft *draft, int64_t accumulators, clpool_error *error)
{
    const int64_t bytes = clp_product(accumulators, clp_acc_bytes(draft));
    if (bytes > draft->device->local_bytes)
        return CLP_DECLINE(error,
                           "it needs %" PRId64 " bytes of local memory, and there are %" PRId64,
                           bytes, draft->device->local_bytes);
    draft->recipe->local_bytes = clp_max(draft->recipe->local_bytes, bytes);
    return CLPOOL_OK;
}
