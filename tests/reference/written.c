#include "written.h"

#include "reference/sample.h"

#include <stdlib.h>

static void load_tensor(const char *text, const clp_tensor *tensor, void *memory)
{
    int64_t at = 0;
    for (char *end; text && *text; text = end) {
        const int64_t integer = (int64_t)strtoull(text, NULL, 10);
        const double real = strtod(text, &end);
        ck_assert_msg(end != text, "not a number: %s", text);
        const int64_t until = at + (*end == '*' ? strtoll(end + 1, &end, 10) : 1);
        ck_assert_int_le(until, tensor->span);
        for (; at < until; at++) {
            if (clp_type_in(tensor->type, CLP_FLOATS))
                clp_store_real(tensor->type, memory, at, real);
            else
                clp_store_integer(tensor->type, memory, at, integer);
        }
    }
    ck_assert_int_eq(at, tensor->span);
}

static loaded_case empty_case(const char *problem)
{
    loaded_case loaded;
    void *origins[CLP_SCRATCH];
    ASSERT_OK(clp_layer_parse(problem, &loaded.layer, &error));
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++) {
        const clp_tensor *tensor = &loaded.layer.tensors[role];
        loaded.memory[role] = calloc(clp_tensor_bytes(tensor) + 1, 1);
        ck_assert_ptr_nonnull(loaded.memory[role]);
        origins[role] = (char *)loaded.memory[role] + clp_tensor_bytes_before(tensor);
    }
    loaded.tensors = clp_tensors_at(origins);
    return loaded;
}

loaded_case load_case(const written_case *written)
{
    const char *const texts[CLP_SCRATCH] = {written->input,    written->output, written->indices,
                                            written->mask,     written->weight, written->bias,
                                            written->residual, written->shift,  written->sum};
    const loaded_case loaded = empty_case(written->problem);
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        load_tensor(texts[role], &loaded.layer.tensors[role], loaded.memory[role]);
    return loaded;
}

loaded_case sample_case(const char *problem)
{
    const loaded_case loaded = empty_case(problem);
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        clp_sample_tensor(&loaded.layer, role, 1, loaded.memory[role]);
    return loaded;
}

void free_case(loaded_case *loaded)
{
    for (clp_role role = CLP_INPUT; role < CLP_SCRATCH; role++)
        free(loaded->memory[role]);
}
