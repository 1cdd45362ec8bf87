"""PyTorch's tensors, and xarray's reductions."""

import clpool
import numpy as np
import pytest
import xarray as xr
from arrays import assert_same

X = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
CUBE = xr.DataArray(np.where(X % 5 == 0, np.nan, X), dims=("time", "y", "x"))


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="./dev python --torch installs it")


def test_tensors_come_out(torch):
    x = torch.from_numpy(X)
    for dtype in (torch.float32, torch.bfloat16, torch.uint8):
        given = x.to(dtype).permute(2, 0, 1)
        torch.testing.assert_close(clpool.sum(given, 0), given.sum(0), rtol=0, atol=0)
    torch.testing.assert_close(clpool.max(x), x.max())
    torch.testing.assert_close(clpool.mean(x, 1, dtype=torch.float64), x.double().mean(1))
    expected = torch.nn.functional.max_pool2d(x[None], 2, return_indices=True)
    torch.testing.assert_close(clpool.max_pool(x[None], 2, return_indices=True), expected)


def test_tensors_are_operands_and_outs(torch):
    x = torch.from_numpy(X)
    assert_same(clpool.sum(X, mask=x > 20), np.float32(66))
    for dtype in (torch.float32, torch.bfloat16):
        out = torch.zeros(4, 3, dtype=dtype).T
        assert clpool.max(x.to(dtype), 0, out=out, mask=X < 99) is out
        torch.testing.assert_close(out, x[1].to(dtype))


def test_a_gradient_is_never_dropped_in_silence(torch):
    x = torch.ones(4, requires_grad=True)
    with pytest.raises(BufferError, match="detach"):
        clpool.max(x)
    with torch.no_grad():
        assert clpool.max(x) == 1
    with pytest.raises(BufferError, match="on meta"):
        clpool.max(torch.ones(4, device="meta"))


@pytest.mark.parametrize("dim", [None, "time", ("y", "x")])
def test_xarray_reduces(dim):
    xr.testing.assert_identical(CUBE.reduce(clpool.nansum, dim), CUBE.sum(dim))
    xr.testing.assert_identical(CUBE.reduce(clpool.nanmedian, dim), CUBE.median(dim))


def test_xarray_coarsens():
    blocks = CUBE.coarsen(y=2, x=2, boundary="pad")
    xr.testing.assert_allclose(blocks.reduce(clpool.nanmean), blocks.mean())
    xr.testing.assert_allclose(blocks.reduce(clpool.nanmax), blocks.max())
