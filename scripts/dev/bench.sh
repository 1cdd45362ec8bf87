# Time clpool beside its peers and check the speed targets; see --help, and --python --help.
if [[ ${1:-} == --python ]]; then
    shift
    # shellcheck source=/dev/null
    source integrations/python/bench.sh
    exit
elif [[ ${1:-} == --test ]]; then
    need_python matplotlib
    PYTHONPATH=tuning "$python" -B tests/measure/test_charts.py "${@:2}"
    exit
fi
need_build_packages
need_conda onednn 'onednn=3.*=omp*'
need_python numpy matplotlib ai-edge-litert
if [[ " $* " =~ \ (--survey|PyTorch) ]]; then need_python torch; fi
configure build
ninja -C build tuning/peers/libclpool_bridge.so >&2
# oneDNN needs its own, newer C++ library, which has to load before the system's does.
LD_LIBRARY_PATH=$tools/onednn/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} PYTHONPATH=tuning \
    "$python" -m peers --onednn "$tools/onednn" "$@"
