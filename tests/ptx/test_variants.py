"""Every GPU variant, as NVIDIA's compiler makes it, against the reference."""

import json
import os
import re
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from gpu.compilers import output_of
from gpu.plans import Planner
from gpu.server import TRACE_VARIABLE
from on_ptx import CLPOOL, ROOT, on_ptx
from peers.workload import MODELS, read_workload

CASES = read_workload(Path(__file__).with_name("cases.txt"))
# Floats that can, run again near the end of their range, and with indices far from their windows.
RUNS = [(*case, 1) for case in CASES] + [
    (*case, 2.0**125) for case in CASES if re.search(r" type=(f32|bf16)", case[1])
]
PLANNER = Planner(CLPOOL)


def random_tensor(random, shape, kind, scale):
    if kind == "bool":
        return random.random(shape) < 0.7
    if kind[0] in "su":
        limits = np.iinfo(f"{'i' if kind[0] == 's' else 'u'}{int(kind[1:]) // 8}")
        return random.integers(limits.min, limits.max, shape, limits.dtype, endpoint=True)
    numbers = random.standard_normal(shape) * scale
    if kind == "bf16":
        return (numbers.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16).view("V2")
    return numbers.astype(f"f{int(kind[1:]) // 8}")


def write_inputs(problem, folder, scale):
    """Gives the arguments that name them. Indices come from the pool that is being undone."""
    explained = output_of(CLPOOL, "explain", "--for", "h100", problem)
    random, words = np.random.default_rng(list(problem.encode())), []
    listed = re.findall(r"^(\w+): +([\dx]+) (\w+), \d+ bytes", explained, re.MULTILINE)
    tensors = {
        name: random_tensor(
            random, [int(size) for size in shape.split("x")], kind, scale if name == "input" else 1
        )
        for name, shape, kind in listed
    }
    for name, tensor in tensors.items():
        path = f"{folder}/{name}.npy"
        np.save(path, tensor)
        if name == "input":
            words += ["-i", path]
        elif name == "indices" and "indices=1" in problem:
            words += ["--indices", path]
        elif name == "sum":
            words += ["--save", f"sum={path}"]
        elif name != "output":
            words += ["--operand", f"{name}={path}"]
    if "indices" in tensors and "indices=1" not in problem:
        pool = f"max_pool indices=1 {problem.partition(' ')[2]}"
        files = ["-i", "output.npy", "-o", "pooled.npy", "--indices", "indices.npy"]
        output_of(CLPOOL, "run", "--device", "reference", pool, *files, folder=folder)
        if scale != 1:
            indices = np.load(f"{folder}/indices.npy")
            np.save(
                f"{folder}/indices.npy", random.permutation(indices.ravel()).reshape(indices.shape)
            )
    return words


def run_case(cache, variant, problem, scale):
    """What the command did, and the instructions that ran."""
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "trace")
        trace.touch()
        words = [
            problem,
            "--variant",
            variant,
            *write_inputs(problem, folder, scale),
            "-o",
            "result.npy",
        ]
        traced = {TRACE_VARIABLE: str(trace)}
        done = on_ptx("run", "--verify", *cache, *words, folder=folder, **traced)
        return done, set(trace.read_text().splitlines())


def inline_assembly():
    """A pattern for each line of PTX in the kernels."""
    text = "".join(path.read_text() for path in (ROOT / "kernels_cl").rglob("*.cl"))
    lines = re.findall(r'__asm__[^(]*\(\s*"(\w+\.[^";]*);', text)
    return {line: re.sub(r"%\d+", r"\\S+", re.escape(line)) for line in lines}


class Variants(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        """The check of the driver runs here, once, so that its instructions count for no case."""
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.cache = ["--cache-dir", folder.name]
        on_ptx("explain", *cls.cache, "max type=f32 shape=8").check_returncode()

    def test_results_agree_with_the_reference_and_all_inline_assembly_runs(self):
        ran = set()
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            outcomes = pool.map(lambda case: run_case(self.cache, *case), RUNS)
            for (variant, problem, scale), (done, instructions) in zip(RUNS, outcomes, strict=True):
                with self.subTest(f"{variant} | {problem}", scale=scale):
                    self.assertEqual(done.returncode, 0, done.stderr.decode())
                    self.assertIn(b"verified: ", done.stderr)
                    self.assertTrue(instructions)
                ran |= instructions
        patterns = inline_assembly()
        self.assertTrue(patterns)
        for line, pattern in patterns.items():
            self.assertTrue(any(re.fullmatch(pattern, it) for it in ran), f"no case runs {line}")

    def test_every_variant_has_a_case(self):
        self.assertEqual(
            {variant.partition(":")[0] for variant, _ in CASES}, set(PLANNER.variants())
        )

    def test_plans_are_those_for_an_h100(self):
        # Large problems and default knobs are what depend on the device's size.
        for _, problem in read_workload(MODELS)[::4]:
            with self.subTest(problem):
                plan = json.loads(on_ptx("explain", "--json", *self.cache, problem).stdout)
                wanted = json.loads(output_of(CLPOOL, "explain", "--json", "--for=h100", problem))
                self.assertEqual(plan | {"device": "h100"}, wanted)
