# Installing and building, for the commands of ./dev.

# Python and conda packages live here, outside the checkout, shared by every clone.
tools=${CLPOOL_DEV_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/clpool-dev}

say() { echo "dev: $*" >&2; }
die() { say "$@" && exit 1; }

# need_packages DEBIAN_PACKAGE...
need_packages() {
    if ! command -v apt-get >/dev/null; then
        say "no apt-get here, so assuming that these are installed: $*"
        return
    fi
    local package missing=() root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    ((EUID == 0)) || root=(sudo)
    "${root[@]}" apt-get update -qq || say "some package lists are stale; trying with them"
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_build_packages() {
    need_packages gcc g++ libc6-dev meson ninja-build pkg-config python3 ocl-icd-opencl-dev \
        opencl-headers pocl-opencl-icd libjansson-dev libxxhash-dev libclblast-dev check oclgrind
}

# need_python REQUIREMENT...: afterwards $python has them.
need_python() {
    python=$tools/venv/bin/python
    if [[ ! -x $tools/venv/bin/pip ]]; then
        need_packages python3-venv
        python3 -m venv "$tools/venv"
    fi
    "$python" -m pip install -q --no-index "$@" 2>/dev/null && return
    say "installing $* from PyPI into $tools/venv"
    "$python" -m pip install -q "$@"
}

# need_conda NAME [SPEC...]: afterwards $tools/NAME is a prefix with conda-forge's NAME, or the SPECs.
need_conda() {
    local name=$1 conda
    (($# > 1)) && shift
    compgen -G "$tools/$name/conda-meta/$name-*.json" >/dev/null && return
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
        die "$name comes from conda-forge: install micromamba, mamba or conda first"
    say "installing $* from conda-forge into $tools/$name"
    "$conda" create -q -y -p "$tools/$name" --override-channels -c conda-forge "$@" >/dev/null
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    local log
    log=$("$@" 2>&1) || die "$log"$'\n'"failed: $*"
}

# configure FOLDER [MESON_OPTION...]
configure() {
    local folder=$1 log
    shift
    if [[ ! -f $folder/build.ninja ]]; then
        log=$(meson setup "$folder" "$@" 2>&1) || die "$log"
    elif (($#)); then
        log=$(meson configure "$folder" "$@" 2>&1) || die "$log"
    fi
}

# build [FOLDER [MESON_OPTION...]]
build() {
    local folder=${1:-build}
    need_build_packages
    configure "$folder" "${@:2}"
    ninja -C "$folder" >&2
}
