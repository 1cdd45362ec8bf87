"""Problems in PyTorch's terms."""

import ctypes as c

import numpy as np
import torch
import torch.nn.functional as F
from cases import Case, in_layout, joined
from library import CODES, DTYPES, FLOATS, WIDE, List, struct

VERSION = f"PyTorch {torch.__version__}"
torch.set_num_threads(1)

Call = struct(
    (c.c_char_p, "function"),
    (List, "kernel_size stride padding dilation output_size dim"),
    (c.c_int64, "divisor_override"),
    (c.c_double, "norm_type correction"),
    (c.c_bool, "ceil_mode count_include_pad return_indices keepdim channels_last"),
    (c.c_bool, "has_dim has_correction has_count_include_pad"),
)

# Given f32 and rounded afterwards: on f16 and bf16 PyTorch lacks these, or rounds between steps.
WIDENED = ("avg_pool3d", "adaptive_avg_pool3d", "lp_pool", "prod", "logsumexp")


def to_torch(x):
    if x.dtype == DTYPES["bf16"]:
        return torch.from_numpy(x.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(x)


def to_numpy(tensor):
    if tensor.dtype == torch.bfloat16:
        return tensor.view(torch.int16).numpy().view(DTYPES["bf16"])
    return tensor.numpy()


def runner(function, name="", **arguments):
    def run(x):
        tensor = to_torch(x)
        if name.startswith(WIDENED) and tensor.is_floating_point():
            return to_numpy(function(tensor.float(), **arguments).to(tensor.dtype)), None
        result = function(tensor, **arguments)
        if isinstance(result, tuple):
            return to_numpy(result[0]), to_numpy(result[1])
        return to_numpy(result), None

    return run


def draw_window(draw, name, spatial):
    """The arguments and the input's shape."""
    kernel = draw.kernel(spatial)
    arguments = {"kernel_size": kernel}
    padding, dilation = [0] * spatial, [1] * spatial
    if draw.flag(0.8):
        arguments["stride"] = draw.each(spatial, 1, 3)
    if name == "lp_pool":
        arguments["norm_type"] = draw.form.choice([2, 4, 6])
    else:
        padding = arguments["padding"] = [draw.form.randint(0, k // 2) for k in kernel]
        arguments["ceil_mode"] = draw.flag(0.4)
    if name == "max_pool":
        dilation = arguments["dilation"] = draw.dilations(spatial)
    if name == "avg_pool" and draw.flag(0.7):
        arguments["count_include_pad"] = draw.flag(0.3)
    if spatial == 3:
        padding = [0] * spatial
    sizes = [
        max(d, d * (k - 1) + 1 - 2 * p) for k, d, p in zip(kernel, dilation, padding, strict=True)
    ]
    return arguments, draw.image(sizes)


def pool_case(library, draw, name, type_name, spatial, arguments, shape):
    name += f"{spatial}d"
    channels_last = draw.flag()
    given = dict(arguments)
    if name == "lp_pool1d":
        [given["kernel_size"]] = given["kernel_size"]  # it takes no list
    run, shape = in_layout(runner(getattr(F, name), name, **given), shape, channels_last)
    flags = {
        "channels_last": channels_last,
        "has_count_include_pad": "count_include_pad" in arguments,
    }
    call = Call(function=name, **arguments, **flags)
    return Case(library.translate("from_pytorch", call, type_name, shape), run)


def pool(library, draw, name, type_name):
    spatial = draw.form.choice([1, 2, 2, 3] if type_name in FLOATS else [2, 2, 3])
    if name.startswith("adaptive"):
        shape = draw.image([1] * spatial)
        arguments = {"output_size": draw.each(spatial, 1, 7)}
    else:
        arguments, shape = draw_window(draw, name, spatial)
    if name == "avg_pool" and spatial > 1 and draw.flag(0.25):
        arguments["divisor_override"] = draw.form.randint(1, 9)
    if "max" in name:
        arguments["return_indices"] = draw.flag()
    return pool_case(library, draw, name, type_name, spatial, arguments, shape)


def truncating_average(library, draw, name, type_name):
    """PyTorch's average of s64 truncates, as TensorFlow's quantized one does."""
    spatial = draw.form.choice([1, 2, 2, 3])
    arguments, shape = draw_window(draw, name, spatial)
    case = pool_case(library, draw, name, "f32", spatial, arguments, shape)
    return Case(
        case.text.replace("type=f32", f"type={type_name}") + " round=zero",
        lambda x: (case.run(x.astype(np.int64))[0].astype(x.dtype), None),
    )


def depth_pool(library, draw, name, type_name):
    depth = draw.form.choice([2, 3, 4, 16])
    shape = draw.image([1, 1])
    shape[1] = depth * draw.form.randint(1, 9)
    channels_last = draw.flag(0.7)
    run = runner(lambda x: x.unflatten(1, (shape[1] // depth, depth)).amax(2))
    run, stored = in_layout(run, shape, channels_last)
    layout = "nhwc" if channels_last else "nchw"
    return Case(
        f"max_pool type={type_name} shape={joined(stored)} layout={layout} depth={depth}", run
    )


def reduction(library, draw, name, type_name):
    single = name in ("prod", "argmax", "argmin")
    may_be_empty = name not in ("amax", "amin", "argmax", "argmin")
    shape, dim = draw.reduction(name in ("prod", "logsumexp"), 1 if single else 8, may_be_empty)
    arguments = {"keepdim": draw.flag()}
    fields = {"dim": dim}
    if dim:
        arguments["dim"] = dim[0] if single else dim
    if name in ("var", "std") and draw.flag(0.7):
        arguments["correction"] = draw.form.choice([0, 0, 1, 2.5])
        fields |= {"correction": arguments["correction"], "has_correction": True}
    if name == "vector_norm":
        arguments["ord"] = fields["norm_type"] = draw.form.choice([1, 2])
    if name in ("sum", "mean", "any", "all") and not dim:
        arguments["dim"] = None
    call = Call(function=name, keepdim=arguments["keepdim"], **fields)
    if name in ("sum", "prod") and type_name == "s32":
        arguments["dtype"] = torch.int32
        text = library.translate("from_pytorch", call, "s64", shape).replace("s64", "s32")
    else:
        text = library.translate("from_pytorch", call, type_name, shape)
    function = getattr(torch.linalg if name == "vector_norm" else torch, name)
    return Case(text, runner(function, name, **arguments))


NUMBERS = FLOATS + CODES + WIDE
# How to draw, for which functions and types, and how often.
KINDS = [
    (pool, "avg_pool max_pool", FLOATS, 6),
    (pool, "max_pool", CODES, 2),
    (pool, "lp_pool adaptive_avg_pool adaptive_max_pool", FLOATS, 2),
    (truncating_average, "avg_pool", CODES, 3),
    (depth_pool, "max_pool", FLOATS + CODES, 1),
    (reduction, "mean logsumexp var std vector_norm vector_norm", FLOATS, 2),
    (reduction, "sum prod", FLOATS + WIDE, 1),
    (reduction, "amax amin argmax argmin", NUMBERS, 1),
    (reduction, "any all amax amin", ["bool"], 2),
]
