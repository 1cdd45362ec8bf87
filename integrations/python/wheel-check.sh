# ./dev ports wheels: each wheel, in a new environment outside the checkout.
need_packages python3-venv binutils
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
./dev wheel "$scratch"
awk '/^```python/ { inside = 1; next } inside && /^```/ { exit } inside' README.md >"$scratch/readme.py"
promised=$(sed -n 's/^print(.*) *# //p' "$scratch/readme.py")
need_python abi3audit
quietly "$python" -m abi3audit --strict "$scratch"/*.whl

# run_readme COMMAND...
run_readme() {
    local printed
    printed=$("$@" readme.py </dev/null 2>&1 | tr -d '\r')
    [[ $printed == "$promised" ]] || die "the README's example printed: $printed"
}

check_linux_wheel() {
    python3 -m venv linux
    quietly linux/bin/pip install clpool-*-manylinux*.whl
    if readelf --dynamic linux/bin/clpool linux/lib/*/site-packages/clpool/*.so |
        grep -iE 'NEEDED.*(opencl|jansson|xxhash)'; then
        die "the Linux wheel links a library that users may lack"
    fi
    run_readme linux/bin/python
    quietly linux/bin/clpool devices
    linux/bin/python -m clpool check
    echo "Linux wheel: the README's example and clpool check pass"
}

check_windows_wheel() {
    quietly "$python" -m pip download --dest needs --platform win_amd64 --python-version 3.11 \
        --only-binary :all: 'numpy<2.2' pip # later ones call what Wine 8 lacks
    local wine=("$cross/wine" "$tools/python/python.exe")
    quietly "${wine[@]}" -m venv --without-pip windows </dev/null
    wine[1]=windows/Scripts/python.exe
    quietly "${wine[@]}" "$(echo needs/pip-*.whl)/pip" install --no-index --no-compile --find-links needs clpool-*-win_amd64.whl </dev/null
    run_readme "${wine[@]}"
    quietly "${wine[@]}" -m clpool check --variant cpu_pixels </dev/null
    echo "Windows wheel: the README's example and a part of clpool check pass under Wine"
}

(
    cd "$scratch" || exit
    unset PYTHONPATH
    export XDG_CACHE_HOME=$scratch/cache XDG_DATA_HOME=$scratch/data
    check_windows_wheel
    check_linux_wheel
)
