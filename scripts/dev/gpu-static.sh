# Check the GPU kernels without a GPU: AMD spills and load widths, and bytes loaded.
need_build_packages
need_packages clang-15 rocm-device-libs
configure build
ninja -C build tuning/gpu/gpu_probe >&2
bitcode=$(dpkg -L rocm-device-libs | grep '/opencl\.bc$')
PYTHONPATH=tuning python3 -m gpu.static_checks --probe build/tuning/gpu/gpu_probe \
    --device-libraries "$(dirname "$bitcode")" "$@"
