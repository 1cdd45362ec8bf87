# Check formatting, layering, clang-tidy, ruff, mypy and shellcheck; with FILE..., clang-tidy only those.
need_packages clang-format clang-tidy shellcheck git python3-dev mingw-w64-x86-64-dev
need_python ruff mypy numpy
need_build_packages
need_conda onnxruntime-cpp
configure build-lint -Dpython=true \
    -Donnxruntime_include="$tools/onnxruntime-cpp/include/onnxruntime/core/session"

tracked() { git ls-files --cached --others --exclude-standard -- "$@"; }

tracked '*.c' '*.h' '*.cl' | xargs clang-format --dry-run --Werror
"$python" scripts/check_layers.py
"$python" -m ruff check --quiet .
"$python" -m ruff format --quiet --check .
tracked '*.py' ':!tests/' | xargs "$python" -m mypy --no-error-summary
tracked dev .ci/run '*.sh' | xargs shellcheck --shell=bash --external-sources --exclude=SC2154

# tidy FILE: Windows' files are read with its headers. Those of macOS are not here.
tidy() {
    case $1 in
    host/base/systems/macos.c) ;;
    host/base/windows/*)
        clang-tidy --quiet "$1" -- --target=x86_64-w64-mingw32 -std=c11 -Ihost -Iinclude
        ;;
    *) clang-tidy -p build-lint --quiet "$1" ;;
    esac
}
export -f tidy
# shellcheck disable=SC2016 # the inner shell expands it
if (($#)); then printf '%s\n' "$@"; else tracked '*.c'; fi |
    xargs -P "$(nproc)" -n 1 bash -c 'tidy "$1"' tidy 2> >(grep -v 'warnings\? generated' >&2)
