"""The examples and the manual run as they are written."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import zarr
from arrays import run_script
from PIL import Image

ROOT = Path(__file__).parents[2]


def test_the_stack_example_saves_its_pictures(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples/project_stack.py", tmp_path], check=True)
    brightest, average, binned = (
        np.asarray(Image.open(tmp_path / f"{name}.png"), float)
        for name in ("brightest", "average", "binned")
    )
    assert (brightest.shape, average.shape, binned.shape) == ((256, 256), (256, 256), (64, 64))
    assert np.corrcoef(brightest.ravel(), average.ravel())[0, 1] > 0.9
    assert np.corrcoef(brightest.reshape(64, 4, 64, 4).mean((1, 3)).flat, binned.flat)[0, 1] > 0.999


def test_the_pyramid_example_halves_each_level(tmp_path):
    image = np.random.default_rng(0).integers(0, 60000, (2, 101, 150), np.uint16)
    zarr.create_array(tmp_path / "image", data=image, chunks=(1, 33, 40))
    script = ROOT / "examples/zarr_pyramid.py"
    subprocess.run([sys.executable, script, tmp_path / "image", tmp_path / "pyramid"], check=True)
    for level in "123":
        odd = [(0, 0), *((0, size % 2) for size in image.shape[1:])]
        even = np.pad(image, odd, "edge")
        means = even.reshape(2, even.shape[1] // 2, 2, -1, 2).mean((2, 4))
        image = zarr.open_array(tmp_path / "pyramid" / level)[...]
        np.testing.assert_array_equal(image, np.floor(means + 0.5).astype(np.uint16), strict=True)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual_prints_what_its_comments_say(page):
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    promised = re.findall(r"^print\(.*\) +# (.*)", code, re.MULTILINE)
    assert promised
    assert run_script(code).splitlines() == promised
