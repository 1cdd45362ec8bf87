# Build wheels for Linux and Windows on x86-64 into FOLDER; add `linux` or `windows` for just one.
source packaging/cross.sh
if (($# < 1)); then
    say "usage: ./dev wheel FOLDER [linux|windows]"
    exit 2
fi
folder=$(cd "$caller_dir" && mkdir -p -- "$1" && realpath -- "$1")
shift
(($#)) || set -- linux windows
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
need_cross_tools
need_python build

# build_wheel NAME PLATFORM: from $cross/NAME.ini, into $scratch/NAME.
build_wheel() {
    _PYTHON_HOST_PLATFORM=$2 quietly "$python" -m build --wheel --no-isolation --skip-dependency-check \
        --outdir "$scratch/$1" -Cbuild-dir="build-wheel-$1" -Csetup-args=--cross-file="$cross/$1.ini" \
        -Csetup-args=-Dpython.allow_limited_api=true -Csetup-args=-Dclblast=disabled
}

# The build takes its tag from the Python that runs it, though it serves every one from 3.11.
deliver() {
    need_python wheel
    local name
    name=$("$python" -m wheel tags --python-tag cp311 --remove "$1")
    mv "$(dirname "$1")/$name" "$folder"
    echo "$folder/$name"
}

for system in "$@"; do
    case $system in
    linux)
        need_packages python3-dev binutils
        need_python auditwheel patchelf
        need_zig manylinux linux x86_64-linux-gnu.2.28
        build_wheel manylinux linux-x86_64
        quietly "$python" -m auditwheel repair --plat manylinux_2_28_x86_64 --only-plat --strip \
            --wheel-dir "$scratch/audited" "$scratch"/manylinux/*.whl
        deliver "$scratch"/audited/*.whl
        ;;
    windows)
        need_mingw
        need_windows_python
        build_wheel windows win-amd64
        deliver "$scratch"/windows/*.whl
        ;;
    *) die "unknown system '$system': choose linux or windows" ;;
    esac
done
