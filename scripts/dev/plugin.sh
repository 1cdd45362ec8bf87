# Test the ONNX Runtime plug-in and clpool-layers; --quick runs a subset, the rest goes to pytest.
source integrations/setup.sh
arguments=()
for argument in "$@"; do
    if [[ $argument == --quick ]]; then arguments+=(-m quick); else arguments+=("$argument"); fi
done
XDG_CACHE_HOME=$PWD/build/tests/cache "$python" -m pytest -q -p no:cacheprovider --numprocesses auto \
    --maxprocesses 8 tests/plugin "${arguments[@]}"
