# Building for other systems: what ./dev wheel and ./dev ports share.
source scripts/unpack.sh
cross=$tools/cross

# Afterwards `meson` is a recent one, and finds the sources that subprojects/ names without a download.
need_cross_tools() {
    need_packages ninja-build opencl-headers pkg-config
    need_python 'meson>=1.5' meson-python
    unpack sources bookworm source --download-only jansson xxhash check
    mkdir -p "$cross/include"
    ln -sfn /usr/include/CL "$cross/include/CL"
    export PATH=$tools/venv/bin:$PATH MESON_PACKAGE_CACHE_DIR=$tools/sources
}

# replace_if_changed FILE: from standard input. A newer cross file would configure its build again.
replace_if_changed() {
    local text
    text=$(cat)
    [[ -f $1 && $(<"$1") == "$text" ]] || printf '%s\n' "$text" >"$1"
}

# write_cross_file NAME SYSTEM CPU BINARIES LINK_ARGUMENTS [PROPERTIES]: makes $cross/NAME.ini.
write_cross_file() {
    replace_if_changed "$cross/$1.ini" <<INI
[host_machine]
system = '$2'
cpu_family = '$3'
cpu = '$3'
endian = 'little'

[binaries]
pkg-config = 'pkg-config'
$4

[built-in options]
c_args = ['-isystem', '$cross/include']
c_link_args = [$5]

[properties]
pkg_config_libdir = '$cross/$1/lib/pkgconfig'
${6:-}
INI
}

# need_zig NAME SYSTEM TARGET: Zig brings Clang, and the C library of every target.
need_zig() {
    need_python ziglang
    local zig
    zig=$("$python" -c 'import ziglang; print(ziglang.__path__[0])')/zig
    write_cross_file "$1" "$2" "${3%%-*}" "c = ['$zig', 'cc', '-target', '$3']
ar = ['$zig', 'ar']" '' 'needs_exe_wrapper = true'
}

# Building needs no Wine, so Meson must not try to run what the compiler makes.
need_mingw() {
    need_packages gcc-mingw-w64-x86-64-posix
    local cached=
    ! command -v ccache >/dev/null || cached="'ccache', "
    write_cross_file windows windows x86_64 "c = [$cached'x86_64-w64-mingw32-gcc-posix']
ar = 'x86_64-w64-mingw32-ar'
strip = 'x86_64-w64-mingw32-strip'
exe_wrapper = '$cross/wine'" "'-static'" "windows_python = '$tools/python'
runner = '$cross/wine'
skip_sanity_check = true"
    replace_if_changed "$cross/wine" <<WRAPPER
#!/bin/sh
export WINEPREFIX='$tools/wine' WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml=' LC_ALL=C.UTF-8
# Meson puts the folder of MinGW's ld first, where PoCL would find it.
export PATH=/usr/bin:\$PATH
exec wine "\$@"
WRAPPER
    chmod +x "$cross/wine"
}

# Afterwards $tools/python is a Python for Windows, of the oldest release that the wheel serves.
need_windows_python() { CONDA_SUBDIR=win-64 need_conda python --platform win-64 python=3.11 pip; }
