#include "runtime/binding.h"

#include "problem/images.h"
#include "recipe/recipe.h"
#include "runtime/driver_error.h"

#include <inttypes.h>
#include <string.h>

#define REFUSE(error, ...) CLP_FAIL(error, CLPOOL_INVALID_ARGUMENT, __VA_ARGS__)

typedef struct buffer_facts {
    cl_context context;
    cl_mem_object_type type;
    cl_mem_flags flags;
    size_t size;
    cl_mem root;   /* the buffer itself, unless it is a sub-buffer */
    size_t origin; /* within the root */
    void *host;    /* the memory that the root wraps, if any */
} buffer_facts;

static clpool_status check_queue(clp_home home, cl_command_queue queue, clpool_error *error)
{
    if (!queue)
        return REFUSE(error, "the queue is NULL");
    clp_home its;
    CLP_TRY(CLP_CL(error, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
                   &its.context, NULL));
    if (its.context != home.context)
        return REFUSE(error, "the queue belongs to another OpenCL context");
    CLP_TRY(CLP_CL(error, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                   &its.device, NULL));
    if (its.device != home.device)
        return REFUSE(error, "the queue belongs to another device");
    return CLPOOL_OK;
}

static clpool_status check_wait_list(cl_context context, const clpool_enqueue_args *args,
                                     clpool_error *error)
{
    if (args->wait_count && !args->wait_list)
        return REFUSE(error, "wait_count is %zu but wait_list is NULL", args->wait_count);
    if (args->wait_count >= CL_UINT_MAX)
        return REFUSE(error, "wait_count is %zu, more than OpenCL takes", args->wait_count);
    for (size_t i = 0; i < args->wait_count; i++) {
        if (!args->wait_list[i])
            return REFUSE(error, "event %zu of the wait list is NULL", i);
        cl_context its;
        CLP_TRY(CLP_CL(error, clGetEventInfo, args->wait_list[i], CL_EVENT_CONTEXT,
                       sizeof(cl_context), &its, NULL));
        if (its != context)
            return REFUSE(error, "event %zu of the wait list belongs to another OpenCL context", i);
    }
    return CLPOOL_OK;
}

static clpool_status ask(cl_mem buffer, cl_mem_info property, size_t size, void *value,
                         clpool_error *error)
{
    return CLP_CL(error, clGetMemObjectInfo, buffer, property, size, value, NULL);
}

static clpool_status query_buffer(cl_mem buffer, buffer_facts *facts, clpool_error *error)
{
    *facts = (buffer_facts){0};
    CLP_TRY(ask(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &facts->context, error));
    CLP_TRY(ask(buffer, CL_MEM_TYPE, sizeof facts->type, &facts->type, error));
    CLP_TRY(ask(buffer, CL_MEM_FLAGS, sizeof facts->flags, &facts->flags, error));
    CLP_TRY(ask(buffer, CL_MEM_SIZE, sizeof facts->size, &facts->size, error));
    CLP_TRY(ask(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &facts->root, error));
    cl_mem_flags root_flags = facts->flags;
    if (facts->root) {
        CLP_TRY(ask(buffer, CL_MEM_OFFSET, sizeof facts->origin, &facts->origin, error));
        CLP_TRY(ask(facts->root, CL_MEM_FLAGS, sizeof root_flags, &root_flags, error));
        /* Not every driver reports the flags that a sub-buffer inherits. */
        facts->flags |= root_flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    } else {
        facts->root = buffer;
    }
    if (root_flags & CL_MEM_USE_HOST_PTR)
        return ask(facts->root, CL_MEM_HOST_PTR, sizeof facts->host, &facts->host, error);
    return CLPOOL_OK;
}

/* Its size becomes that of its pixels, whatever their pitch. */
static clpool_status measure_image(cl_mem image, const clp_tensor *tensor, buffer_facts *facts,
                                   clpool_error *error)
{
    if (facts->type != CL_MEM_OBJECT_IMAGE2D)
        return REFUSE(error, "the %s is not a 2-D image, and the plan is for one", tensor->name);
    cl_image_format format;
    size_t width, height;
    CLP_TRY(CLP_CL(error, clGetImageInfo, image, CL_IMAGE_FORMAT, sizeof format, &format, NULL));
    CLP_TRY(CLP_CL(error, clGetImageInfo, image, CL_IMAGE_WIDTH, sizeof width, &width, NULL));
    CLP_TRY(CLP_CL(error, clGetImageInfo, image, CL_IMAGE_HEIGHT, sizeof height, &height, NULL));
    const cl_image_format wanted = clp_image_format(tensor);
    if (memcmp(&format, &wanted, sizeof format) != 0)
        return REFUSE(error, "the %s image must be CL_RGBA of %s", tensor->name,
                      tensor->type == CLPOOL_TYPE_F16 ? "CL_HALF_FLOAT" : "CL_FLOAT");
    facts->size = width * height * (size_t)clp_pixel_bytes(tensor);
    return CLPOOL_OK;
}

static clpool_status check_buffer(cl_context context, clp_role role, const clp_tensor *tensor,
                                  const buffer_facts *facts, uint64_t offset, clpool_error *error)
{
    const char *name = tensor->name;
    const char *kind = tensor->is_image ? "image" : "buffer";
    const uint64_t element =
        (uint64_t)(tensor->is_image ? clp_pixel_bytes(tensor) : clp_type(tensor->type)->size);
    const uint64_t before = clp_tensor_bytes_before(tensor),
                   after = clp_tensor_bytes(tensor) - before;
    if (facts->context != context)
        return REFUSE(error, "the %s %s belongs to another OpenCL context", name, kind);
    if (!tensor->is_image && facts->type != CL_MEM_OBJECT_BUFFER)
        return REFUSE(error, "the %s is an image or a pipe, and the plan is for a buffer", name);
    if (tensor->is_written && facts->flags & CL_MEM_READ_ONLY)
        return REFUSE(error, "the %s %s is CL_MEM_READ_ONLY", name, kind);
    if ((!tensor->is_written || role == CLP_SCRATCH) && facts->flags & CL_MEM_WRITE_ONLY)
        return REFUSE(error, "the %s %s is CL_MEM_WRITE_ONLY", name, kind);
    if (offset < before)
        return REFUSE(error,
                      "%s_offset %" PRIu64 " is too small: negative strides reach %" PRIu64
                      " bytes before it",
                      name, offset, before);
    if (offset > facts->size || after > facts->size - offset)
        return REFUSE(error,
                      "the %s %s is too small: it has %zu bytes, and %" PRIu64
                      " are needed at offset %" PRIu64,
                      name, kind, facts->size, after, offset);
    if (offset % element)
        return REFUSE(error, "%s_offset %" PRIu64 " is misaligned for %" PRIu64 "-byte %s", name,
                      offset, element, tensor->is_image ? "pixels" : "elements");
    /* No offset can mend this: the driver may use that memory, or an aligned copy of it. */
    const uint64_t alignment = role == CLP_SCRATCH ? CLP_SCRATCH_ALIGNMENT : element;
    if (!tensor->is_image && (uintptr_t)facts->host % alignment)
        return REFUSE(error,
                      "the %s buffer wraps host memory at %p, which is misaligned: it must be a "
                      "multiple of %" PRIu64,
                      name, facts->host, alignment);
    return CLPOOL_OK;
}

static clpool_status bind_tensor(cl_context context, clp_role role, const clp_tensor *tensor,
                                 clp_binding *binding, clp_place *place, cl_mem *root,
                                 clpool_error *error)
{
    const uint64_t offset = binding->offsets[role];
    if (!binding->buffers[role])
        return REFUSE(error, "the %s buffer is NULL, and the plan needs %" PRIu64 " bytes of it",
                      tensor->name, clp_tensor_bytes(tensor));
    buffer_facts facts;
    CLP_TRY(query_buffer(binding->buffers[role], &facts, error));
    if (tensor->is_image)
        CLP_TRY(measure_image(binding->buffers[role], tensor, &facts, error));
    CLP_TRY(check_buffer(context, role, tensor, &facts, offset, error));
    *root = facts.root;
    *place = (clp_place){facts.host && !tensor->is_image ? NULL : facts.root,
                         (uintptr_t)facts.host + facts.origin + offset -
                             clp_tensor_bytes_before(tensor)};
    if (!tensor->is_written)
        binding->address_bits |= (uintptr_t)facts.host | (facts.origin + offset);
    if (role == CLP_INPUT)
        binding->input_buffer_bits = (uintptr_t)facts.host | facts.origin;
    if (role == CLP_SCRATCH)
        binding->offsets[role] += -(facts.origin + offset) % CLP_SCRATCH_ALIGNMENT;
    return CLPOOL_OK;
}

/* A kernel may not read and write one image, and an image's pixels may lie anywhere in its buffer.
 */
static clpool_status check_images_apart(const clp_layer *layer, const cl_mem *roots,
                                        clpool_error *error)
{
    const clp_tensor *tensors = layer->tensors;
    for (int image = CLP_INPUT; image <= CLP_OUTPUT; image++)
        for (int other = 0; other < CLP_ROLE_COUNT && tensors[image].is_image; other++)
            if (other != image && roots[image] && roots[other] == roots[image] &&
                (tensors[image].is_written || tensors[other].is_written))
                return REFUSE(error, "the %s image shares its memory with the %s",
                              tensors[image].name, tensors[other].name);
    return CLPOOL_OK;
}

#define FIELDS(role, name, ...)                                                                    \
    [role] = {offsetof(clpool_enqueue_args, name), offsetof(clpool_enqueue_args, name##_offset)},

/* Where each role's buffer and offset lie in the arguments. */
static const struct {
    size_t buffer, offset;
} fields[CLP_ROLE_COUNT] = {CLP_EACH_TENSOR(FIELDS) FIELDS(CLP_SCRATCH, scratch, )};

void clp_args_set(clpool_enqueue_args *args, clp_role role, cl_mem buffer, uint64_t offset)
{
    memcpy((char *)args + fields[role].buffer, &buffer, sizeof(cl_mem));
    memcpy((char *)args + fields[role].offset, &offset, sizeof offset);
}

clpool_status clp_bind(clp_home home, const clp_layer *layer, const clpool_enqueue_args *args,
                       cl_mem own_scratch, clp_binding *binding, clpool_error *error)
{
    CLP_TRY(check_queue(home, args->queue, error));
    CLP_TRY(check_wait_list(home.context, args, error));
    *binding = (clp_binding){0};
    const int callers = own_scratch && !args->scratch ? CLP_SCRATCH : CLP_ROLE_COUNT;
    clp_place places[CLP_ROLE_COUNT] = {0};
    cl_mem roots[CLP_ROLE_COUNT] = {0};
    for (int role = 0; role < CLP_ROLE_COUNT; role++) {
        if (role < callers && layer->tensors[role].span) {
            memcpy(&binding->buffers[role], (const char *)args + fields[role].buffer,
                   sizeof(cl_mem));
            memcpy(&binding->offsets[role], (const char *)args + fields[role].offset,
                   sizeof(uint64_t));
            CLP_TRY(bind_tensor(home.context, (clp_role)role, &layer->tensors[role], binding,
                                &places[role], &roots[role], error));
        } else if (role == callers) {
            binding->buffers[role] = own_scratch;
        }
    }
    CLP_TRY(check_images_apart(layer, roots, error));
    return clp_check_apart(layer, places, callers, error);
}
