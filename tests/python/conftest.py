import os

import clpool
import pytest

pytest.register_assert_rewrite("arrays")
# OpenCV passes over a CPU device unless it is told otherwise.
os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":CPU:0")

# A program takes a second to compile, so each drawn problem is posed in this many ways.
WAYS = 20
# Each test draws the cases divided by its number.
SHARES = {
    "reduction_seed": 1,
    "pool_seed": 4,
    "normalization_seed": 7,
    "gap_seed": 2,
    "window_seed": 2,
}


def pytest_addoption(parser):
    parser.addoption("--cases", type=int, default=780, help="how many reductions to draw")
    parser.addoption("--seed", type=int, default=0, help="the first problem's seed")


def pytest_generate_tests(metafunc):
    count, first = -(-metafunc.config.option.cases // WAYS), metafunc.config.option.seed
    for name, share in SHARES.items():
        if name in metafunc.fixturenames:
            metafunc.parametrize(name, range(first, first + -(-count // share)))


@pytest.fixture
def ways():
    return range(WAYS)


@pytest.fixture
def limit_slabs():
    """Sets the most bytes in a slab, for one test."""
    yield lambda most: clpool.set_device(None, max_slab_bytes=most)
    clpool.set_device(None)
