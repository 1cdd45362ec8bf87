"""What the drawn cases of NaNs and masked arrays do not reach."""

import pickle

import clpool
import numpy as np
import pytest
from arrays import KINDS, assert_same

GAPPED = np.array([[1.5, np.nan, 4], [np.nan] * 3, [2, 6, np.nan]], np.float32)
RASTER = np.ma.masked_equal(np.array([[1, -99, -99, -99], [3, 8, -99, -99]], np.int16), -99)


def assert_same_masked(result, expected):
    assert isinstance(result, np.ma.MaskedArray)
    assert_same(np.ma.getmaskarray(result), np.ma.getmaskarray(expected))
    assert_same(result.filled(0), expected.filled(0))


@pytest.mark.parametrize("place", KINDS[:2])
def test_nans_are_left_out_before_a_cast(place):
    for name, dtype in (("nansum", "i4"), ("nanprod", "i4"), ("nansum", "?")):
        expected = getattr(np, name)(GAPPED, 1, dtype=dtype)
        assert_same(getattr(clpool, name)(place(GAPPED), 1, dtype=dtype), expected)


def test_nans_and_a_mask_go_together():
    assert_same(clpool.nanmean(GAPPED, 1, mask=[1, 0, 1]), np.float32([2.75, np.nan, 2]))
    assert_same(clpool.nanargmax(GAPPED, 1, mask=[1, 0, 1]), np.int64([2, -1, 0]))
    assert_same(clpool.mean(GAPPED, 1), np.float32([np.nan] * 3))


@pytest.mark.parametrize("place", KINDS[:2])
def test_a_masked_variance_takes_a_negative_correction(place):
    result = clpool.var(place(GAPPED), 1, mask=GAPPED > 0, ddof=-2)
    assert_same(result, np.float32([0.78125, 0, 2]))


def test_an_infinite_sum_is_no_gap():
    x = np.ones((2, 2, 2, 2), np.float32)
    x[0, 0, 0] = np.inf, -np.inf
    assert np.isnan(clpool.block_reduce(x, 2, np.nansum)).all()


def test_nan_functions_can_go_to_other_processes():
    assert pickle.loads(pickle.dumps(clpool.nanstd)) is clpool.nanstd


def test_a_raster_keeps_its_fill_value():
    binned = clpool.block_reduce(RASTER, 2, "max")
    assert_same(binned.filled(), np.int16([[8, -99]]))


def test_scalars_of_masked_arrays():
    assert_same(clpool.sum(RASTER), RASTER.sum())
    assert clpool.mean(RASTER[:, 2:]) is np.ma.masked
    assert_same(clpool.sum(RASTER, mask=RASTER > 1), np.int64(11))


def test_results_for_each_element_keep_their_mask():
    for axis in (None, 1):
        assert_same_masked(clpool.cumsum(RASTER, axis), RASTER.cumsum(axis))
    own = RASTER.copy()
    assert_same_masked(clpool.cumsum(own, 1, out=own), RASTER.cumsum(1, dtype=np.int16))
    weights = clpool.softmax(np.ma.zeros_like(RASTER, np.float32))
    assert_same_masked(weights, np.ma.array(np.float32([[1] * 4, [0.5] * 4]), mask=RASTER.mask))


def test_pools_and_quantiles_of_masked_arrays():
    pooled, indices = clpool.max_pool(RASTER[None, None], 2, return_indices=True)
    assert_same_masked(pooled, np.ma.array([[[[8, 0]]]], np.int16, mask=[0, 1]))
    assert_same_masked(indices, np.ma.array([[[[5, 0]]]], np.int64, mask=[0, 1]))
    expected = np.ma.masked_invalid([[1, 8, np.nan, np.nan], [3, 8, np.nan, np.nan]])
    assert_same_masked(clpool.quantile(RASTER, [0, 1], 0), expected)


def test_out_takes_the_mask():
    out = np.ma.masked_all(4, np.int16)
    assert clpool.max(RASTER, 0, out=out) is out
    assert_same_masked(out, RASTER.max(0))
    assert_same_masked(clpool.max(RASTER.data, 0, out=out), np.ma.array(RASTER.data.max(0)))


def test_any_function_takes_an_array_with_nothing_masked():
    values, _ = clpool.topk(np.ma.array(RASTER.data), 1)
    assert_same_masked(values, np.ma.array([[1], [8]], np.int16))
