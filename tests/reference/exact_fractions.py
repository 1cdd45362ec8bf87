"""The reference's windows and quantized arithmetic against the definitions, in exact fractions.

Usage: exact_fractions.py LIBCLPOOL
"""

import ctypes
import math
import random
import struct
import sys
from array import array
from fractions import Fraction

PROBLEMS = 6000
TYPES = {
    "u8": ("B", 0, 255),
    "s8": ("b", -128, 127),
    "u16": ("H", 0, 65535),
    "s16": ("h", -32768, 32767),
}
ACTIVATIONS = {"none": (None, None), "relu": (0, None), "relu1": (-1, 1), "relu6": (0, 6)}
AVERAGES = ["mean", "avg_pool"]
HALF = Fraction(1, 2)
TWO = Fraction(2)


def binary32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def rounded(value, rule):
    if rule == "away":
        return math.trunc(value + (HALF if value > 0 else -HALF))
    return math.trunc(value) if rule == "zero" else round(value)


def litert_mean(x, n, ratio):
    f, e = math.frexp(ratio)
    m = rounded(Fraction(f) * 2**31, "away")
    if m == 2**31:
        m, e = m // 2, e + 1
    t = min(n.bit_length() - 1, 32, 31 + e)
    m, e = math.floor(m * TWO**t / n), e - t
    h = (x * 2 ** max(e, 0) * m + 2**30) // 2**31
    return rounded(Fraction(h, 2 ** max(-e, 0)), "away")


def result_of(op, codes, n, quant, out_quant, rule):
    (si, zi), (so, zo) = quant, out_quant
    centred = sum(codes) - len(codes) * zi
    if rule == "litert":
        return litert_mean(centred, n, si / so) + zo
    if op in AVERAGES and quant == out_quant and rule != "even_centered":
        return rounded(Fraction(centred, n) + zi, rule)
    if op in AVERAGES:
        centred = Fraction(centred, n)
    elif not op.startswith("sum"):
        centred = (min if op.startswith("min") else max)(codes) - zi
    return rounded(centred * Fraction(binary32(si / so)), rule) + zo


def activated(code, act, out_quant, lowest, highest):
    scale, zero_point = out_quant
    for bound, limit in zip(ACTIVATIONS[act], (max, min), strict=True):
        if bound is not None:
            code = limit(code, zero_point + rounded(Fraction(binary32(bound / scale)), "away"))
    return max(lowest, min(code, highest))


def draw_windows(rng, size, may_count):
    """The keys, and each window as its positions in the input with its divisor."""
    if rng.random() < 0.15:
        count = rng.randint(1, 2 * size)
        spans = [range(o * size // count, -(-(o + 1) * size // count)) for o in range(count)]
        return f"adaptive={count}", [(span, len(span)) for span in spans]
    k, s, d = rng.randint(1, 6), rng.randint(1, 4), rng.choice([1, 1, 2, 5])
    span = d * (k - 1) + 1
    pad = rng.choice(["same", "same_lower", "floor", "ceil"])
    if pad.startswith("same"):
        count = -(-size // s)
        total = max(0, (count - 1) * s + span - size)
        before = (total + (pad == "same_lower")) // 2
        after = total - before
    else:
        before, after = rng.randint(0, span), rng.randint(0, span)
        count = getattr(math, pad)(Fraction(size + before + after - span, s)) + 1
        count -= pad == "ceil" and (count - 1) * s >= size + before
        pad = f"{before},{after} ceil={int(pad == 'ceil')}"
    count_pad = may_count and rng.random() < 0.5
    windows = []
    for o in range(count):
        taps = [o * s - before + j * d for j in range(k)]
        inside = [tap for tap in taps if 0 <= tap < size]
        windows.append((inside, sum(t < size + after for t in taps) if count_pad else len(inside)))
    return f"kernel={k} stride={s} dilation={d} pad={pad} count_pad={int(count_pad)}", windows


def draw_scale(rng):
    simple = rng.randint(1, 8) / rng.choice([1, 4, 10, 256])
    return binary32(rng.choice([simple, simple, rng.uniform(0.01, 0.1), 2 ** rng.uniform(-40, 40)]))


def draw_problem(rng):
    """The text, the input, and the output; no output if the problem must be refused."""
    op = rng.choice(AVERAGES * 2 + ["max_pool", "min_pool", "sum_pool", "sum", "max", "min"])
    name = rng.choice(list(TYPES))
    letter, lowest, highest = TYPES[name]
    quant = draw_scale(rng), rng.randint(lowest, highest)
    out_quant = rng.choice([quant, *[(draw_scale(rng), rng.randint(lowest, highest) // 2)] * 2])
    rules = ["away", "zero", "even"] + ["even_centered"] * (op in AVERAGES)
    rule = rng.choice(rules + ["litert"] * 3 * (op == "mean"))
    act = rng.choice(["none"] * 6 + list(ACTIVATIONS))
    if op.endswith("pool"):
        size = rng.randint(1, 12)
        keys, windows = draw_windows(rng, size, op == "avg_pool")
        keys += f" shape=1x{size}x1"
    else:
        n = rng.choice([1, 2, 3, 4, 6, 7, 16, 49])
        size, keys = 8 * n, f"shape=8x{n} axes=1"
        windows = [(range(row * n, row * n + n), n) for row in range(8)]
    reach = rng.choice([3, 40, 70000])
    low, high = max(lowest, quant[1] - reach), min(highest, quant[1] + reach)
    codes = array(letter, [rng.randint(low, high) for _ in range(size)])
    text = (
        f"{op} type={name} {keys} act={act} round={rule} "
        f"quant={quant[0]!r},{quant[1]} out_quant={out_quant[0]!r},{out_quant[1]}"
    )
    if not all(inside for inside, _ in windows):
        return text, codes, []
    results = [result_of(op, [codes[i] for i in w], n, quant, out_quant, rule) for w, n in windows]
    return text, codes, [activated(code, act, out_quant, lowest, highest) for code in results]


def draw_gradient(rng):
    """The same for going back through an average, in values that its divisors divide."""
    size = rng.randint(1, 12)
    keys, windows = draw_windows(rng, size, may_count=True)
    text = f"avg_pool_grad type=f64 shape=1x{size}x1 {keys}"
    shares = [rng.randint(1, 1000) for _ in windows]
    pairs = list(zip(shares, windows, strict=True))
    values = array("d", [share * divisor for share, (_, divisor) in pairs])
    if not windows or not all(inside for inside, _ in windows):
        return text, values, []
    return text, values, [sum(s for s, (inside, _) in pairs if at in inside) for at in range(size)]


def reference(library, text, codes, letter=None):
    """The output, or nothing if the problem is refused. What it leaves unwritten is cut off."""
    problem = (ctypes.c_size_t * 128)(128 * ctypes.sizeof(ctypes.c_size_t))
    if library.clpool_problem_parse(text.encode(), problem, None) != 0:
        return []
    runs = [array(letter or codes.typecode, [fill] * 128) for fill in (0, 1)]
    for output in runs:
        tensors = [ctypes.c_void_p(tensor.buffer_info()[0]) for tensor in (codes, output)]
        assert library.clpool_reference(problem, *tensors, None, None) == 0
    return [first for first, second in zip(*runs, strict=True) if first == second]


def variance(x):
    return sum((value - sum(x) / len(x)) ** 2 for value in x) / len(x)


# Each operator's result, raised to a power that keeps it a fraction.
POWERS = {
    "sum": (sum, 1),
    "mean": (lambda x: sum(x) / len(x), 1),
    "prod": (math.prod, 1),
    "l2": (lambda x: sum(value**2 for value in x), 2),
    "var": (variance, 1),
    "std": (variance, 2),
}


def check_extremes(library, rng):
    """Values whose sums, squares or last digits a double cannot hold. Returns if it could tell."""
    op, n = rng.choice(list(POWERS)), rng.randint(2, 9)
    name, letter = rng.choice([("f64", "d"), ("f64", "d"), ("s64", "q"), ("u64", "Q")])
    if name == "f64":
        exponent, spread = rng.choice([1023, 600, 0, -600, -1000]), rng.choice([1, 2**-50])
        values = [math.ldexp(1 - spread * rng.uniform(0, 2), exponent) for _ in range(n)]
        if op == "prod":
            values = [*values, *(1 / value for value in values)]
    else:
        values = [2**62 + rng.randint(0, rng.choice([9, 2**61])) for _ in range(n)]
    function, power = POWERS[op]
    want = function([Fraction(value) for value in values])
    if not TWO ** (-1020 * power) < abs(want) < TWO ** (1023 * power):
        return False
    text = f"{op} type={name} out_type=f64 shape={len(values)}"
    [got] = reference(library, text, array(letter, values), "d")
    assert abs(Fraction(got) ** power / want - 1) < power * 2**-51, f"{text}\n {values}\n {got}"
    return True


def main():
    library = ctypes.CDLL(sys.argv[1])
    rng = random.Random(1)
    refused = 0
    for number in range(PROBLEMS):
        text, codes, want = draw_problem(rng) if number % 6 else draw_gradient(rng)
        got = reference(library, text, codes)
        assert got == want, f"{text}\n input {list(codes)}\n gives {got}\n not   {want}"
        refused += not want
    assert 0 < refused < PROBLEMS / 4
    assert sum(check_extremes(library, rng) for _ in range(1000)) > 500
    print(f"{PROBLEMS - refused} problems match, and {refused} are rightly refused")


if __name__ == "__main__":
    main()
