#include "written.h"

#include <stdlib.h>

static void *load_tensor(const char *text, clpool_type type, uint64_t bytes)
{
    const int64_t count = (int64_t)(bytes / clpool_type_size(type));
    void *tensor = calloc(bytes + 1, 1);
    ck_assert_ptr_nonnull(tensor);
    int64_t at = 0;
    for (char *end; text && *text; text = end) {
        const int64_t integer = strtoll(text, NULL, 10);
        const double real = strtod(text, &end);
        ck_assert_msg(end != text, "not a number: %s", text);
        const int64_t until = at + (*end == '*' ? strtoll(end + 1, &end, 10) : 1);
        ck_assert_int_le(until, count);
        for (; at < until; at++) {
            if (clp_type_in(type, CLP_FLOATS))
                clp_store_real(type, tensor, at, real);
            else
                clp_store_integer(type, tensor, at, integer);
        }
    }
    ck_assert_int_eq(at, count);
    return tensor;
}

loaded_case load_case(const written_case *written)
{
    loaded_case loaded;
    ASSERT_OK(clp_layer_parse(written->problem, &loaded.layer, &error));
    const clpool_problem_info *info = &loaded.layer.info;
    loaded.input = load_tensor(written->input, loaded.layer.problem.type, info->input_bytes);
    loaded.output = load_tensor(written->output, info->output_type, info->output_bytes);
    loaded.indices = load_tensor(written->indices, loaded.layer.index_type, info->indices_bytes);
    return loaded;
}

void free_case(loaded_case *loaded)
{
    free(loaded->input);
    free(loaded->output);
    free(loaded->indices);
}
