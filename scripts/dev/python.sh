# Test the Python package; --cases N draws more cases, --torch adds PyTorch, --install checks pip, the rest goes to pytest.
source integrations/python/setup.sh
if [[ ${1:-} == --install ]]; then
    source integrations/python/install-check.sh
    exit
fi
if [[ ${1:-} == --torch ]]; then
    need_python torch
    shift
fi
need_python pytest pytest-xdist ml_dtypes pillow scipy scikit-image xarray zarr 'dask[array,distributed]'
build_package
XDG_CACHE_HOME=$PWD/build/tests/cache "$python" -m pytest -q -p no:cacheprovider --numprocesses auto \
    --maxprocesses 8 tests/python "$@"
