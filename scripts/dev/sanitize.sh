# Run the host tests under AddressSanitizer with UBSan, then ThreadSanitizer; or `address` or `thread`.
(($#)) || set -- address thread
need_build_packages

# sanitized SANITIZERS TEST...
sanitized() {
    local folder=build-${1%%,*}
    configure "$folder" -Db_sanitize="$1" -Db_lundef=false -Doptimization=1 -Donnxruntime=disabled
    # Programs that the default tests have cached need not be compiled again.
    mkdir -p build/tests/cache "$folder/tests"
    ln -sfn ../../build/tests/cache "$folder/tests/cache"
    # Older sanitizers cannot start under a newer kernel's address randomisation.
    local fixed=(setarch --addr-no-randomize)
    "${fixed[@]}" true 2>/dev/null || fixed=()
    "${fixed[@]}" meson test -C "$folder" --print-errorlogs --timeout-multiplier 3 "${@:2}"
}

export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
# PoCL and its compiler replace the signal stack, and keep memory until the process ends.
export ASAN_OPTIONS=use_sigaltstack=0
export LSAN_OPTIONS=suppressions=$PWD/tests/runtime/driver_leaks.txt:print_suppressions=0
export TSAN_OPTIONS=suppressions=$PWD/tests/runtime/driver_races.txt:halt_on_error=1
for kind in "$@"; do
    case $kind in
    address) sanitized address,undefined --suite problem --suite reference --suite compat --suite runtime ;;
    thread) sanitized thread threads events ;;
    *) die "unknown sanitizer '$kind': choose address or thread" ;;
    esac
done
