# Fuzz each parser for SECONDS (default 600): ./dev fuzz [SECONDS [problem|npy|tuning]...]
seconds=${1:-600}
[[ $seconds =~ ^[1-9][0-9]*$ ]] || die "SECONDS is '$seconds', not a positive whole number"
targets=("${@:2}")
((${#targets[@]})) || targets=(problem npy tuning)
for target in "${targets[@]}"; do
    [[ -f tests/fuzz/$target.c ]] || die "there is no fuzzer named '$target'"
done

need_build_packages
need_packages clang libclang-rt-dev
CC=clang configure build-fuzz -Dfuzzers=true -Doptimization=1 -Db_sanitize=address,undefined \
    -Db_lundef=false -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all' \
    -Dtests=disabled -Dclblast=disabled -Donnxruntime=disabled
ninja -C build-fuzz "${targets[@]/#/tests/fuzz/fuzz-}" >&2

# The corpus stays in the build folder, so each run goes on from the last.
for target in "${targets[@]}"; do
    corpus=build-fuzz/corpus/$target
    python3 tests/fuzz/seeds.py "$target" "$corpus"
    if ! "build-fuzz/tests/fuzz/fuzz-$target" "$corpus" -dict="$corpus.dict" -seed=1 \
        -max_total_time="$seconds" -max_len=8192 -timeout=20 -rss_limit_mb=1024 \
        -artifact_prefix="$corpus-" 2>"$corpus.log"; then
        tail -n 60 "$corpus.log" >&2
        die "the $target fuzzer found a fault; its log is $corpus.log"
    fi
    echo "$target: $(grep '^Done ' "$corpus.log"), no fault"
done
