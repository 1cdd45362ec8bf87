"""Builds an image pyramid from Zarr to Zarr, on a Dask cluster. Needs zarr and dask[distributed].

python examples/zarr_pyramid.py IMAGE.zarr PYRAMID.zarr
"""

import argparse
from pathlib import Path

import clpool
import dask.array as da
import numpy as np
from dask.distributed import Client


def halve(chunk: np.ndarray) -> np.ndarray:
    """The mean of each 2 x 2 block of the last two axes, in the chunk's own type."""
    block = (1,) * (chunk.ndim - 2) + (2, 2)
    if chunk.dtype.kind in "iu" and chunk.itemsize <= 2:
        return clpool.block_reduce(chunk, block, "mean", dtype=chunk.dtype)
    means = clpool.block_reduce(chunk, block, "nanmean")
    return (means if chunk.dtype.kind == "f" else means.round()).astype(chunk.dtype, copy=False)


def next_level(image: da.Array) -> da.Array:
    """Four chunks make one, so no block is split and every level has chunks of one size."""
    *outer, height, width = image.chunksize
    image = image.rechunk((*outer, 2 * height, 2 * width))
    halves = (tuple(-(-size // 2) for size in sizes) for sizes in image.chunks[-2:])
    chunks = (*image.chunks[:-2], *halves)
    return image.map_blocks(halve, chunks=chunks, meta=np.empty((0,) * image.ndim, image.dtype))


def main() -> None:
    parser = argparse.ArgumentParser(description="Build an image pyramid from Zarr to Zarr.")
    parser.add_argument("image", type=Path, help="an array whose last two axes are y and x")
    parser.add_argument("pyramid", type=Path, help="a new folder, for the arrays 1, 2 and so on")
    parser.add_argument("--levels", type=int, default=3)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    if options.pyramid.exists():
        parser.error(f"{options.pyramid} already exists")
    image = da.from_zarr(options.image)
    if image.ndim < 2:
        parser.error(f"{options.image} needs two axes or more, and has {image.ndim}")

    # Dask spawns its workers, so each starts OpenCL for itself. For a cluster of several
    # machines, give Client the scheduler's address.
    with Client(n_workers=options.workers, threads_per_worker=1, dashboard_address=None):
        for level in map(str, range(1, options.levels + 1)):
            next_level(image).to_zarr(options.pyramid, component=level)
            image = da.from_zarr(options.pyramid, component=level)
            print(f"{options.pyramid / level}: {image.shape}")


if __name__ == "__main__":
    main()
