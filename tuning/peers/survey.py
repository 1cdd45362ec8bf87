"""Ordinary layers drawn at random. A fixed list shows the peaks; a survey finds the cliffs.

A seed names the same layers in every release, so the order of the draws must not change.
"""

import random
from math import prod
from typing import NamedTuple

BYTES = {"f32": 4, "f16": 2, "bf16": 2, "u8": 1, "s8": 1, "s16": 2, "u16": 2, "s32": 4, "bool": 1}
FLOATS = ["f32", "f32", "f32", "f16", "f16", "bf16"]
CHANNELS = [1, 3, 8, 16, 21, 24, 32, 40, 64, 72, 96, 128, 192, 256, 384, 512, 1024, 2048]
SIDES = {1: [49, 250, 1500, 16000], 2: [7, 13, 14, 19, 28, 35, 56, 112, 224], 3: [8, 16, 28]}
POOLS = ["max_pool"] * 4 + ["avg_pool"] * 5 + ["l2_pool", "lp_pool"]
WINDOWS = [
    *["kernel=2"] * 2,
    *["kernel=3 stride=2 pad=same"] * 2,
    "kernel=3 stride=2 ceil=1",
    "kernel=3 stride=1 pad=same",
    "kernel=4",
    "kernel=5 stride=3",
    "kernel=5 stride=1 pad=same",
]
REDUCTIONS = [
    *["mean"] * 4,
    *["sum"] * 3,
    *["max", "max", "min", "argmax", "argmax", "l2", "l1", "sum_square"],
    *["var", "var", "log_sum_exp", "any"],
]
NORMALIZATIONS = {
    "softmax": "",
    "log_softmax": "",
    "layer_norm": " weight=1 bias=1",
    "rms_norm": " weight=1",
    "l2_normalize": "",
}
GRADIENTS = ["avg_pool_grad", "max_pool_grad", "max_unpool"]
SELECTING = ("top_k", "quantile", "cumsum")
MOST_IMAGE_ELEMENTS = 4e6


class Draw(NamedTuple):
    """A layer that lacks only its batch."""

    op: str
    type: str
    shape: list[int]
    keys: str


def image(rng: random.Random) -> tuple[list[int], str]:
    """A shape, and the key for its layout."""
    rank, planar = rng.choice([1, 2, 2, 2, 2, 2, 3]), rng.choice([False, True])
    channels, side = rng.choice(CHANNELS), rng.choice(SIDES[rank])
    while side**rank * channels > MOST_IMAGE_ELEMENTS:
        channels //= 2
    sides = [side] * rank
    return ([channels, *sides], " layout=nchw") if planar else ([*sides, channels], "")


def pool(rng: random.Random) -> Draw:
    op = rng.choice(POOLS)
    is_common = op in ("max_pool", "avg_pool")
    kind = rng.choice(FLOATS + ["u8", "s8", "s8"] * is_common)
    shape, layout = image(rng)
    form = rng.choice(["window"] * 6 + ["adaptive", "global"])
    if form == "global":
        keys = "kernel=global"
    elif form == "adaptive" and is_common:
        keys = f"adaptive={rng.choice([2, 3, 5, 6, 7])}"
    else:
        keys = rng.choice(WINDOWS)
    if op == "lp_pool":
        keys += f" p={rng.choice([1, 2, 3])}"
    if op == "max_pool" and kind in FLOATS and rng.choice([0, 0, 1]):
        keys += " indices=1"
    if op == "avg_pool" and kind in ("u8", "s8") and rng.choice([0, 1]):
        keys += " quant=0.05,3 out_quant=0.02,5"
    return Draw(op, kind, shape, keys + layout)


def tokens(rng: random.Random) -> list[int]:
    return [rng.choice([77, 128, 197, 1500]), rng.choice([64, 384, 768, 1000])]


def classes(rng: random.Random) -> list[int]:
    return [rng.choice([2, 3, 4, 10, 17, 80, 1000, 32000])]


def reduction(rng: random.Random) -> Draw:
    op = rng.choice(REDUCTIONS)
    takes_integers = op in ("mean", "max", "min", "argmax")
    kind = "bool" if op == "any" else rng.choice(FLOATS + ["u8", "s8", "s32"] * takes_integers)
    sides, channels = [7, 14, 56, 128], [3, 21, 64, 256]
    shapes = [
        tokens(rng),
        classes(rng),
        [rng.choice(sides)] * 2 + [rng.choice(channels)],
        [rng.choice(channels)] + [rng.choice(sides)] * 2,
    ]
    shape = rng.choice(shapes)
    last = len(shape)
    choices = [[last], [1], [0]]
    if op != "argmax":
        choices += [list(range(1, last + 1)), list(range(last))]
        choices += [[1, 2], [2, 3], [0, 2, 3]] * (last == 3)
    return Draw(op, kind, shape, "axes=" + ",".join(map(str, rng.choice(choices))))


def normalization(rng: random.Random) -> Draw:
    op, kind = rng.choice(list(NORMALIZATIONS)), rng.choice(FLOATS)
    shape = rng.choice([tokens, classes] if "softmax" in op else [tokens])(rng)
    return Draw(op, kind, shape, f"axes={len(shape)}{NORMALIZATIONS[op]}")


def gradient(rng: random.Random) -> Draw:
    op, kind = rng.choice(GRADIENTS), rng.choice(FLOATS)
    shape, layout = image(rng)
    return Draw(
        op, kind, shape, ("kernel=2" if op == "max_unpool" else rng.choice(WINDOWS)) + layout
    )


def top_k(rng: random.Random) -> Draw:
    """A router's experts, a classifier's best, a search's nearest or a language model's tokens."""
    length, k = rng.choice([(8, 2), (64, 8), (1000, 5), (8400, 300), (32000, 40), (50257, 50)])
    return Draw("top_k", rng.choice(FLOATS), [length], f"axes=1 k={k} indices=1")


def quantile(rng: random.Random) -> Draw:
    """Through a stack of frames, or of each frame or row."""
    kind, side = rng.choice([*FLOATS, "u8", "u16", "u16"]), rng.choice([128, 256, 512])
    keys = f"axes={rng.choice(['0', '0', '2', '1,2'])} q={rng.choice([0.5, 0.5, 0.01, 0.99])}"
    return Draw("quantile", kind, [side, side], keys + " out_type=f32" * (kind not in FLOATS))


def cumsum(rng: random.Random) -> Draw:
    kind, shape = rng.choice([*FLOATS, "s32"]), rng.choice([tokens, classes])(rng)
    return Draw("cumsum", kind, shape, f"axes={rng.randint(1, len(shape))}")


def attention(rng: random.Random) -> Draw:
    """Scores with a mask for each sequence's padding, or a bias for each head and pair."""
    heads, length = rng.choice([8, 12, 16]), rng.choice([49, 77, 128, 197, 512])
    bias = rng.choice([f"{{batch}}x1x1x{length}", f"1x{heads}x{length}x{length}"])
    keys = f"axes=3 beta=0.125 bias=1 bias_shape={bias}"
    return Draw("softmax", rng.choice(FLOATS), [heads, length, length], keys)


def residual_norm(rng: random.Random) -> Draw:
    op = rng.choice(["layer_norm", "rms_norm"])
    keys = f"axes=2{NORMALIZATIONS[op]} residual=1{rng.choice(['', ' shift=1', ' keep_sum=1'])}"
    return Draw(op, rng.choice(FLOATS), tokens(rng), keys)


def quantized_softmax(rng: random.Random) -> Draw:
    shape = rng.choice([tokens, classes])(rng)
    return Draw("softmax", rng.choice(["u8", "s8"]), shape, f"axes={len(shape)} quant=0.06,3")


def with_batch(draw: Draw, rng: random.Random) -> str:
    """The problem, at the batch that gives its shape 8 to 32 MB."""
    batch = max(2, round(rng.uniform(8e6, 32e6) / (prod(draw.shape) * BYTES[draw.type])))
    shape = "x".join(map(str, [batch, *draw.shape]))
    return f"{draw.op} type={draw.type} shape={shape} {draw.keys.format(batch=batch)}"


def survey(seed: int, count: int) -> list[tuple[str, str]]:
    """Names and problems: pools and reductions in turn."""
    rng = random.Random(seed)
    return [(f"s{n}", with_batch((pool, reduction)[n % 2](rng), rng)) for n in range(count)]


def extras(seed: int, count: int) -> list[tuple[str, str]]:
    """Normalizations and gradients in turn, drawn apart from the survey's own layers."""
    rng = random.Random(f"extras {seed}")
    return [(f"x{n}", with_batch((normalization, gradient)[n % 2](rng), rng)) for n in range(count)]


def selections(seed: int, count: int) -> list[tuple[str, str]]:
    """top_k, quantile and cumsum in turn, drawn apart from the others."""
    rng, kinds = random.Random(f"selections {seed}"), (top_k, quantile, cumsum)
    return [(f"t{n}", with_batch(kinds[n % 3](rng), rng)) for n in range(count)]


def fusions(seed: int, count: int) -> list[tuple[str, str]]:
    """Attention, residual norms and quantized softmaxes in turn, drawn apart from the others."""
    rng, kinds = random.Random(f"fusions {seed}"), (attention, residual_norm, quantized_softmax)
    return [(f"f{n}", with_batch(kinds[n % 3](rng), rng)) for n in range(count)]
