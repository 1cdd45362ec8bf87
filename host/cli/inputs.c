#include "cli/inputs.h"

#include "base/filesystem.h"
#include "base/text.h"
#include "problem/language.h"

#include <errno.h>
#include <string.h>

#define REFUSE(error, ...) CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, __VA_ARGS__)

static clpool_status blame(const clp_input *input, clpool_status status, const clpool_error *cause,
                           clpool_error *error)
{
    return status == CLPOOL_OK ? status
                               : CLP_FAIL(error, status, "%s: %s", input->name, cause->message);
}

clpool_status clp_input_open(const char *name, clp_input *input, clpool_error *error)
{
    input->name = name;
    input->file = strcmp(name, "-") == 0 ? stdin : clp_open_stream(name);
    if (!input->file)
        return CLP_BAD_FILE(error, "%s: %s", name, strerror(errno));
    clpool_error cause;
    return blame(input, clp_npy_read_header(input->file, &input->header, &cause), &cause, error);
}

clpool_status clp_input_read(const clp_input *input, void *dense, clpool_error *error)
{
    clpool_error cause;
    return blame(input, clp_npy_read_data(input->file, &input->header, dense, &cause), &cause,
                 error);
}

void *clp_input_map(clp_input *input)
{
    const clp_npy_header *header = &input->header;
    const int64_t left = clp_bytes_left_in(input->file);
    if (header->fortran_order || header->swapped || left < 0 ||
        clp_npy_data_bytes(header) < CLP_NPY_LEAST_MAPPED ||
        !clp_map_stream(input->file, &input->mapping))
        return NULL;
    const size_t start = input->mapping.size - (size_t)left;
    return start % clpool_type_size(header->type) ? NULL : input->mapping.data + start;
}

void clp_input_close(clp_input *input)
{
    clp_unmap(&input->mapping);
    if (input->file)
        fclose(input->file);
    input->file = NULL;
}

clpool_status clp_operand_named(const char *given, bool is_saved, clp_role *role,
                                clpool_error *error)
{
    const char *option = is_saved ? "--save" : "--operand";
    const size_t length = strcspn(given, "=");
    if (!given[length] || !given[length + 1])
        return REFUSE(error, "%s takes NAME=FILE.npy, not '%s'", option, given);
    char names[128];
    clp_text known = {.data = names, .size = sizeof names};
    for (*role = CLP_FIRST_OPERAND; *role < CLP_SCRATCH; ++*role) {
        const char *name = clp_role_name(*role);
        if (*role != CLP_INDICES && clp_operands[*role].is_written != is_saved)
            continue;
        if (strlen(name) == length && clp_case_compare_start(given, name, length) == 0)
            return CLPOOL_OK;
        clp_text_add(&known, "%s%s", known.length ? ", " : "", name);
    }
    return REFUSE(error, "%s has no '%.*s': it takes %s", option, (int)length, given, names);
}

static bool is_read(const clp_tensor *tensor)
{
    return tensor->type && !tensor->is_written;
}

static bool broadcasts_to(const clp_npy_header *header, const clp_tensor *input)
{
    for (int axis = 0; axis < header->rank; axis++)
        if (header->shape[axis] != 1 && header->shape[axis] != input->size[axis])
            return false;
    return header->rank == input->rank;
}

/* Where a key would make the file fit, the message names it. */
static clpool_status check_header(const clp_input *input, const clp_layer *layer, clp_role role,
                                  clpool_error *error)
{
    const clp_npy_header *header = &input->header;
    const clp_tensor *tensor = &layer->tensors[role];
    const bool is_float = clp_type_in(tensor->type, CLP_FLOATS);
    char advice[256] = "";
    clp_text text = {.data = advice, .size = sizeof advice};
    if (header->type != tensor->type) {
        const char *held = clp_type(header->type)->name;
        if (role == CLP_INDICES)
            clp_text_add(&text, ", the problem's index_type");
        if (is_float && clp_type_in(header->type, CLP_FLOATS))
            clp_text_add(&text, ", unless the problem has %s_type=%s", tensor->name, held);
        return CLP_BAD_FILE(error, "%s: it holds %s, but the %s must be %s%s", input->name, held,
                            tensor->name, clp_type(tensor->type)->name, advice);
    }
    if (header->rank == tensor->rank &&
        memcmp(header->shape, tensor->size, sizeof tensor->size) == 0)
        return CLPOOL_OK;
    const clp_shape_text shape = clp_shape_text_of(header->shape, header->rank);
    if (role != CLP_INDICES && broadcasts_to(header, &layer->tensors[CLP_INPUT]))
        clp_text_add(&text, ", unless the problem has %s%s=%s", tensor->name,
                     is_float ? "_shape" : "", shape.text);
    return CLP_BAD_FILE(error, "%s: its shape is %s, but the %s must be %s%s", input->name,
                        shape.text, tensor->name,
                        clp_shape_text_of(tensor->size, tensor->rank).text, advice);
}

static clpool_status open_operand(const char *option, const clp_layer *layer, clp_input *inputs,
                                  clpool_error *error)
{
    clp_role role;
    CLP_TRY(clp_operand_named(option, false, &role, error));
    const clp_tensor *tensor = &layer->tensors[role];
    const char *name = strchr(option, '=') + 1;
    const clp_key *key = clp_operand_key(role);
    if (!is_read(tensor) && clp_operands[role].is_written)
        return REFUSE(error, "this %s does not read the operand %s", layer->op->name, tensor->name);
    if (!is_read(tensor))
        return REFUSE(error, "--operand %s needs a problem with %s=%s", tensor->name, key->name,
                      key->form == CLP_FORM_FLAG ? "1" : "SHAPE");
    if (inputs[role].name)
        return REFUSE(error, "--operand %s is given twice", tensor->name);
    for (clp_role other = CLP_INPUT; other < CLP_SCRATCH; other++)
        if (inputs[other].file == stdin && strcmp(name, "-") == 0)
            return REFUSE(error, "the %s and the %s cannot both come from standard input",
                          clp_role_name(other), tensor->name);
    CLP_TRY(clp_input_open(name, &inputs[role], error));
    return check_header(&inputs[role], layer, role, error);
}

clpool_status clp_inputs_open_operands(const clp_options *options, const clp_layer *layer,
                                       clp_input inputs[CLP_SCRATCH], clpool_error *error)
{
    for (size_t i = 0; i < options->operands.count; i++)
        CLP_TRY(open_operand(options->operands.given[i], layer, inputs, error));
    for (clp_role role = CLP_FIRST_OPERAND; role < CLP_SCRATCH; role++)
        if (is_read(&layer->tensors[role]) && !inputs[role].name)
            return REFUSE(error, "--operand %s=FILE.npy is missing", clp_role_name(role));
    return CLPOOL_OK;
}
